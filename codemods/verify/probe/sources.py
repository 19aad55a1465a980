"""Each kind of data that Keras takes: how to read it all, and a stand-in made of tickets.

A ticket is two numbers: the place of a row or batch, and how often Keras had called the data's
hooks by then. Keras's own loop is run on the stand-in, and the tickets say what it would read.
"""

from __future__ import annotations

import itertools
import time
from contextlib import suppress
from typing import Any, Iterable, Iterator, List, Tuple

import numpy as np
import tensorflow as tf

from .arrays import arrays_in
from .batches import DEFAULT_BATCH_SIZE, Batches, elements, has_length, is_stream
from .seeds import Seeds
from .sums import MOST_SUMS, sums_of
from .trace import Array
from .variables import is_a

ENDLESS = 1 << 30
READING, SLOW_READING = 3.0, 15.0
"""Seconds of work, and by the clock, for which a stream is read."""
MOST_NUMBERS = 1 << 30
"""Arrays on disk may be of any size."""
LATER_BATCHES = 8
"""How many are read again after each `on_epoch_end`."""
Sums = List[Array]
"""Those of each array in a batch."""
Epoch = List[List[Tuple[int, int]]]
"""The tickets of each step."""
HOOKS = ("on_epoch_begin", "on_epoch_end")


class Source:
    """Arrays. Their tickets stand for rows, and those of all other kinds for batches."""

    is_shuffled_by_keras = True

    def __init__(self, data: Any, size: int | None, held_out: float = 0.0) -> None:
        self.data, self.size = data, size or DEFAULT_BATCH_SIZE
        self.held_out = held_out
        self.batches: list[Sums] = []
        self.length: int | None = None
        """In batches."""
        self.is_whole = True
        self.shuffles = 0
        """How often it has shuffled itself."""

    def read(self, wanted: int | None, limit: int | None) -> None:
        """Read what the program wants; at most `limit` batches, or else for a while."""
        arrays = arrays_in(self.data)
        self.rows = len(arrays[0])
        width = sum(int(np.prod(getattr(array, "shape", ())[1:])) for array in arrays)
        most = max(MOST_NUMBERS // max(width, 1), 1)
        self.batches, self.is_whole = [[sums_of(a, most) for a in arrays]], self.rows <= most
        self.length = -(-int(self.rows * (1 - self.held_out)) // self.size)

    def stand_in(self, fewer: int, keras: Any) -> Any:
        """One with `fewer` batches less."""
        rows = self.rows - int(fewer * self.size / (1 - self.held_out))
        return tickets(np.arange(rows))

    def as_read(self, epoch: Epoch) -> Epoch:
        """Its tickets, as they name the data that has been read."""
        return epoch

    def contents(self, steps: Epoch) -> list[Sums]:
        """What the tickets of some steps stand for, as far as that has been read."""
        rows = np.array([place for step in steps for place, _ in step], "int64")
        is_known = all(len(sums) == self.rows for sums in self.batches[0])
        return [[sums[rows] for sums in self.batches[0]]] if is_known else []

    def finish(self, epochs: int) -> None:
        pass


class Stream(Source):
    """A generator. Its first batches have been taken already."""

    is_shuffled_by_keras = False

    def __init__(self, data: Any, taken: Batches | None) -> None:
        super().__init__(data, 1)
        self.taken = taken
        self._shapes: list[Any] = []
        self._places: dict[int, int] = {}

    def read(self, wanted: int | None, limit: int | None) -> None:
        count = min(wanted or ENDLESS, ENDLESS if limit is None else limit)
        began, worked, rows = time.monotonic(), time.process_time(), 0
        for batch in itertools.islice(self._all(), count):
            arrays = arrays_in(batch)
            self.batches.append([sums_of(array) for array in arrays])
            self._shapes.append([tuple(getattr(array, "shape", ()))[1:] for array in arrays])
            rows += sum(map(len, self.batches[-1][:1]))
            is_late = time.process_time() - worked > READING
            if limit is None and (
                is_late or time.monotonic() - began > SLOW_READING or rows > MOST_SUMS
            ):
                break
        else:
            self.length = len(self.batches) if len(self.batches) < count else self.length
        self.is_whole = len(self.batches) in (wanted, self.length)

    def stand_in(self, fewer: int, keras: Any) -> Any:
        """Keras 3 takes the shape of the first batches for that of all."""
        kinds = [self._shapes.index(shape) for shape in self._shapes]
        places = range(self.length - fewer) if self.length else itertools.count()
        return (tickets([at], 0, kinds[at] if at < len(kinds) else 0) for at in places)

    def as_read(self, epoch: Epoch) -> Epoch:
        """Reading ahead loses a batch here and there by chance, so places close up."""
        places = self._places
        return [[(places.setdefault(at, len(places)), 0) for at, _ in step] for step in epoch]

    def contents(self, steps: Epoch) -> list[Sums]:
        found = (self._batch(*ticket) for step in steps for ticket in step)
        return list(itertools.takewhile(bool, found))

    def _all(self) -> Iterable[Any]:
        assert self.taken
        return itertools.chain(self.taken.head, self.taken.rest)

    def _batch(self, place: int, calls: int) -> Sums:
        return self.batches[place] if place < len(self.batches) else []


class Dataset(Stream):
    """The probe switches its shuffling off, so most give the same at every pass."""

    def __init__(self, data: Any, taken: Batches, keras: Any) -> None:
        super().__init__(data, taken)
        self.keras, self._count = keras, tf.data.experimental.UNKNOWN_CARDINALITY
        if tf.executing_eagerly():
            self._count = int(tf.data.experimental.cardinality(data))
        self.length = self._count if self._count > 0 else None
        self._restarts: bool | None = None
        self._given = 0

    def read(self, wanted: int | None, limit: int | None) -> None:
        super().read(wanted and wanted + 1, limit)  # One more shows whether it ends there.

    def stand_in(self, fewer: int, keras: Any) -> Any:
        places = tf.data.Dataset.range(self.length - fewer if self.length else ENDLESS)
        if self._count == tf.data.experimental.INFINITE_CARDINALITY:
            places = places.repeat()
        elif self._count < 0:
            places = places.filter(_unconverted(lambda _: True))
        row, label = tickets([1])
        return places.map(_unconverted(lambda at: (tf.cast(at, "int32") * row, label)))

    def as_read(self, epoch: Epoch) -> Epoch:
        """One that is made from a running generator goes on with it at its next pass."""
        if self._restarts is None:
            heads = (itertools.islice(elements(self.data, self.keras), 1) for _ in range(2))
            firsts = ([sums_of(array) for array in arrays_in(list(head))] for head in heads)
            self._restarts = all(all(map(np.array_equal, s, self.batches[0])) for s in firsts)
        start, self._given = self._given, self._given + len(epoch)
        if self._restarts or not start:
            return epoch
        return [] if self.length else [[(start + place, 0)] for place in range(len(epoch))]


class Sequence(Stream):
    is_shuffled_by_keras = True

    def __init__(self, data: Any, seeds: Seeds) -> None:
        super().__init__(data, None)
        self.seeds, self.length = seeds, len(data) if has_length(data) else None
        self._hooks = [name for name in HOOKS if _is_overridden(data, name)]
        self._calls: list[str] = []
        """The hooks that Keras has called on the stand-in."""
        self._passed_on = 0

    def read(self, wanted: int | None, limit: int | None) -> None:
        super().read(self.length or wanted, limit)

    def stand_in(self, fewer: int, keras: Any) -> Any:
        calls, length = self._calls, self.length and self.length - fewer
        members: dict[str, Any] = {
            "__getitem__": lambda _, at: tickets([at], len(calls)),
            **({"__len__": lambda _: length} if length else {"num_batches": None}),
            **{name: lambda _, name=name: calls.append(name) for name in self._hooks},
        }
        return type("Tickets", (keras.utils.Sequence,), members)()

    def as_read(self, epoch: Epoch) -> Epoch:
        return epoch[: LATER_BATCHES if self._hooks else None]

    def finish(self, epochs: int) -> None:
        """Versions shuffle it more or less often, which must not show in what follows."""
        with suppress(Exception):
            self._calls += self._hooks * (3 * epochs + 3)
            self._pass_on(max(self._passed_on, len(self._hooks)))
            while 0 < self.shuffles < 3 * epochs + 3 and self._passed_on < len(self._calls):
                self._pass_on(self._passed_on + 1)

    def _all(self) -> Iterator[Any]:
        return map(self._item, range(self.length or ENDLESS))

    def _item(self, place: int) -> Any:
        self.seeds.restart(place)
        return self.data[place]

    def _batch(self, place: int, calls: int) -> Sums:
        if not calls:
            return super()._batch(place, calls)
        self._pass_on(calls)
        is_there = place < min(len(self.data) if self.length else ENDLESS, len(self.batches))
        return [sums_of(array) for array in arrays_in(self._item(place))] if is_there else []

    def _pass_on(self, count: int) -> None:
        for name in self._calls[self._passed_on : count]:
            self._passed_on += 1
            self.seeds.restart(self.shuffles)
            before = self.seeds.state()
            getattr(self.data, name)()
            self.shuffles += self.seeds.state() != before


def source_of(
    data: Any, taken: Batches, size: int | None, held_out: float, seeds: Seeds, keras: Any
) -> Source | None:
    """None where the data cannot be read ahead, as tensors of a graph cannot."""
    if is_a(data, "PyDataset", "Sequence"):
        return Sequence(data, seeds)
    if is_stream(data):
        return Dataset(data, taken, keras) if is_a(data, "DatasetV2") else Stream(data, taken)
    arrays = arrays_in(data)
    return Source(data, size, held_out) if arrays and all(map(has_length, arrays)) else None


def tickets(places: Any, calls: int = 0, shape: int = 0) -> tuple[Array, Array]:
    """With labels to go with them."""
    made = np.zeros((len(places), 1 + min(shape, 99), 2), "int32")
    made[..., 0], made[..., 1] = np.array(places)[:, None], calls
    return made, np.zeros((len(places), 1), "float32")


def is_shuffled(epoch: Epoch) -> bool:
    """Going back to the start is no shuffle."""
    places = [at for step in epoch for at, _ in step]
    return any(after not in (before + 1, 0) for before, after in zip(places, places[1:]))


def _is_overridden(sequence: Any, name: str) -> bool:
    owner = getattr(getattr(sequence, name, None), "__qualname__", "Sequence.")
    return not owner.startswith(("Sequence.", "PyDataset."))


def _unconverted(function: Any) -> Any:
    return tf.autograph.experimental.do_not_convert()(function)
