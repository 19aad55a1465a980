"""Cuts the data of `fit` and `evaluate` down to its first few batches."""

from __future__ import annotations

import itertools
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Callable, Iterable, Iterator, Sequence

import numpy as np
import tensorflow as tf

from .arrays import arrays_in, first_rows, map_arrays, to_numpy
from .variables import is_a

DEFAULT_BATCH_SIZE = 32


@dataclass
class Batches:
    data: Any
    """Arrays, which are recorded, and which replay may exchange."""
    count: int
    feed: Callable[[Any], Any] | None = None
    """Turns the arrays back into a stream of the kind that they came from."""
    head: Sequence[Any] = ()
    rest: Iterable[Any] = ()
    """The batches that were taken from a stream, and those that are still to come."""


def is_stream(source: Any) -> bool:
    return is_a(source, "DatasetV2", "PyDataset", "Sequence") or isinstance(source, Iterator)


def batch_count(source: Any, size: int | None, held_out: float) -> int | None:
    """How many batches a whole epoch has, if that can be told without reading them."""
    if is_stream(source):
        return len(source) if has_length(source) else None
    arrays = arrays_in(source)
    if not arrays or not has_length(arrays[0]):
        return None
    return -(-int(len(arrays[0]) * (1 - held_out)) // (size or DEFAULT_BATCH_SIZE))


def cut_arrays(data: Any, count: int, size: int | None, held_out: float = 0.0) -> Batches:
    size = size or DEFAULT_BATCH_SIZE
    arrays = arrays_in(data)
    if not arrays or not all(isinstance(a, list) or len(getattr(a, "shape", ())) for a in arrays):
        return Batches(data, count)
    lengths = {len(a) if isinstance(a, list) else a.shape[0] for a in arrays}
    if len(lengths) > 1 or None in lengths:  # Keras is about to refuse them.
        return Batches(data, count)
    total = int(lengths.pop())
    # A short last batch stays short, since it is weighed differently.
    rows = (count - 1) * size + (total % size or size)
    rows = min(total, int(count * size / (1 - held_out)) if held_out else rows)
    cut = map_arrays(lambda array: first_rows(array, rows), data) if rows < total else data
    return Batches(cut, max(1, -(-int(rows * (1 - held_out)) // size)))


def cut_stream(source: Any, count: int, keras: Any) -> Batches:
    if is_a(source, "DatasetV2"):
        return _cut_dataset(source, count, keras)
    if (
        is_a(source, "PyDataset", "Sequence")
        and not is_a(source, "Iterator")
        and has_length(source)
    ):
        batches = [source[index] for index in range(min(count, len(source)))]
    elif isinstance(source, Iterator):
        # A generator may fill the same arrays again for its next batch.
        batches = [map_arrays(_copied, batch) for batch in itertools.islice(source, count)]
    else:
        batches = [source[index] for index in range(count)]
    return Batches(batches, len(batches), lambda data: _sequence(data, keras), batches, source)


def rebatched(arrays: list[Any], batches: list[Any]) -> list[Any]:
    """The rows of the arrays, in batches of the form and sizes of these, if they fit."""
    made, start = [], 0
    for batch in batches:
        own = arrays_in(batch)
        if [tuple(a.shape[1:]) for a in own] != [a.shape[1:] for a in arrays]:
            return batches
        end = start + int(own[0].shape[0])
        rows = [array[start:end].astype(to_numpy(like).dtype) for array, like in zip(arrays, own)]
        if not len(rows[0]):
            return batches
        made.append(map_arrays(partial(next, iter(rows)), batch))
        start = end
    return made


def with_head(source: Any, head: list[Any], keras: Any) -> Any:
    """The whole stream again, after its first batches have been taken."""
    if not is_a(source, "PyDataset", "Sequence"):
        return (batch for batch in itertools.chain(head, source))
    methods = {
        "__len__": lambda _: len(source),
        "__getitem__": lambda _, index: head[index] if index < len(head) else source[index],
    }
    return type("Batches", (keras.utils.Sequence,), methods)()


def has_length(source: Any) -> bool:
    try:
        return len(source) >= 0
    except (TypeError, NotImplementedError):
        return False


def _copied(array: Any) -> Any:
    return array.copy() if isinstance(array, np.ndarray) else array


def _sequence(batches: list[Any], keras: Any) -> Any:
    methods = {"__len__": lambda _: len(batches), "__getitem__": lambda _, index: batches[index]}
    return type("FirstBatches", (keras.utils.Sequence,), methods)()


def _cut_dataset(dataset: Any, count: int, keras: Any) -> Batches:
    v1, rest = tf.compat.v1.data, elements(dataset, keras)
    batches = list(itertools.islice(rest, count))
    if any(kind is not tf.Tensor for kind in tf.nest.flatten(v1.get_output_classes(dataset))):
        return Batches(None, len(batches), lambda _: dataset.take(count).repeat(), batches, rest)
    types, shapes = v1.get_output_types(dataset), v1.get_output_shapes(dataset)
    # The static shapes stay as they were, because some programs fail on them.
    return Batches(
        batches,
        len(batches),
        lambda data: tf.data.Dataset.from_generator(lambda: iter(data), types, shapes).repeat(),
        batches,
        rest,
    )


def elements(dataset: Any, keras: Any) -> Iterator[Any]:
    if tf.executing_eagerly():
        yield from dataset
        return
    iterator = tf.compat.v1.data.make_initializable_iterator(dataset)
    session, element = session_of(keras), iterator.get_next()
    session.run(iterator.initializer)
    with suppress(tf.errors.OutOfRangeError):
        while True:
            yield session.run(element)


def session_of(keras: Any) -> Any:
    backend = keras.backend if hasattr(keras.backend, "get_session") else tf.compat.v1.keras.backend
    return backend.get_session()
