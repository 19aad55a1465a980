"""Notes all the data of a `fit` that was cut short, and what its whole loop would do with it.

Keras's own `fit` is given the program's arguments, a model that only reads tickets, and a stand-in
for each source of data. So the rehearsal shows how this version steps, restarts and shuffles.
"""

from __future__ import annotations

import hashlib
import math
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tensorflow as tf

from .patching import suspended
from .recorder import Recorder
from .sources import Epoch, Sequence, Source, Stream, is_shuffled
from .sums import merged
from .trace import BETWEEN_EPOCHS_OF_ARRAYS, Feed

KEPT = 40
"""An epoch that goes once through its data is rehearsed with only this many steps."""
MOST_STEPS, MOST_EPOCHS = 3000, 30
FEW_EPOCHS = 5
"""Calls of this length are the epochs of a loop, so they must not all shuffle alike."""
NOT_REHEARSED = "the whole loop of fit was not rehearsed"
PASSED_ON = ("batch_size", "validation_batch_size", "validation_freq", "shuffle", "initial_epoch")


@dataclass
class Role:
    """The training data or the validation data of a call."""

    name: str
    source: Source
    steps: int | None
    """In an epoch, if the program says."""
    draws: str = ""
    epochs: list[Epoch] = field(default_factory=list)

    @property
    def per_epoch(self) -> int | None:
        return self.steps or self.source.length

    @property
    def fewer(self) -> int:
        """The steps that each epoch can do without."""
        steps, length = self.per_epoch or 0, self.source.length
        return max(steps - KEPT, 0) if length is None or abs(length - steps) <= 1 else 0

    @property
    def cost(self) -> float:
        return self.per_epoch - self.fewer if self.per_epoch else math.inf


class Rehearsals:
    def __init__(self, recorder: Recorder, keras: Any) -> None:
        self.recorder, self.keras = recorder, keras
        self._orders: dict[tuple[Any, ...], str] = {}
        self._stages: dict[bool, Stage] = {}

    def note_data(self, role: Role, place: int, epochs: int = 1) -> None:
        recorder, source, name = self.recorder, role.source, f"the {role.name}"
        recorded = recorder.recorded_feeds(place).get(name)
        with recorder.seeds.set_aside():
            recorder.seeds.restart(0)
            before = recorder.seeds.state()
            source.read(role.steps and role.steps * epochs, (recorded and recorded.read) or None)
            role.draws = "" if recorder.seeds.state() == before else recorder.seeds.state()
        if not source.is_whole:
            rows = sum(len(sums) for batch in source.batches for sums in batch[:1])
            extent = f"only the first {rows} rows of {name}"
            recorder.trace.add_gap(f"{recorder.line()}: {extent} were read")
        feed = self._feed(name, place, source.batches, role.draws)
        # One more shows whether it ends there too.
        feed.read = len(source.batches) + source.is_whole if isinstance(source, Stream) else 0
        feed.is_whole = source.is_whole and not role.steps and not source.held_out
        recorder.trace.add_feed(feed)

    def rehearse(
        self, model: Any, method: str, given: dict[str, Any], roles: list[Role], place: int
    ) -> None:
        """`given` are the arguments as the program gave them."""
        recorder, (training, *others) = self.recorder, roles
        epochs = asked = given["epochs"] - (given.get("initial_epoch") or 0)
        for role in roles:
            self.note_data(role, place, max(epochs, 1))
        if epochs < 1 or training.cost > MOST_STEPS:
            recorder.trace.add_gap(f"{recorder.line()}: {NOT_REHEARSED}")
            return
        roles = [training, *(role for role in others if role.cost <= MOST_STEPS)]
        epochs = min(epochs, _epochs_needed(roles))
        with recorder.seeds.set_aside():
            recorder.seeds.restart_as_if_moved_on()
            try:
                with suspended():
                    self._stage().run(method, given, roles, epochs)
            except Exception:
                if self._stage().works():
                    raise
                recorder.trace.add_gap(f"{recorder.line()}: {NOT_REHEARSED}")
                return
            for role in roles:
                self._note_epochs(role, place, bool(given["shuffle"]))
            for role in roles:
                role.source.finish(epochs)
        recorder.trace.add_feed(Feed("the loop", place, order=self._order(model, training, asked)))

    def _stage(self) -> Stage:
        is_eager = tf.executing_eagerly()
        if is_eager not in self._stages:
            self._stages[is_eager] = Stage(self.keras)
        return self._stages[is_eager]

    def _note_epochs(self, role: Role, place: int, may_shuffle: bool) -> None:
        source = role.source
        for number, epoch in enumerate(role.epochs, 1):
            steps = len(epoch) + (role.fewer if len(epoch) > KEPT // 2 else 0)
            # TensorFlow 1 shuffles the validation data too.
            may_be = may_shuffle and (role.name.startswith("training") or not role.steps)
            if source.is_shuffled_by_keras and (may_be or is_shuffled(epoch)):
                epoch = _in_order(epoch, role)
            contents = source.contents(_unfolded(source.as_read(epoch), role))
            shuffled = f"after {source.shuffles}" if source.shuffles else ""
            name = f"epoch {number} of the {role.name}"
            feed = self._feed(name, place, contents, role.draws + shuffled)
            feed.steps = steps
            self.recorder.trace.add_feed(feed)

    def _order(self, model: Any, role: Role, asked: int) -> dict[str, str]:
        """Only where two shuffles could not come out alike by chance."""
        epochs, source = role.epochs, role.source
        orders = [repr([sorted(at for at, _ in step) for step in epoch]) for epoch in epochs]
        is_telling = epochs and len(epochs[0]) > 1 and sum(map(len, epochs[0])) >= 24
        found = {}
        if isinstance(source, Sequence) and asked > 1:
            found["in the Sequence's on_epoch_end"] = "another" if source.shuffles else "the same"
        if not (is_telling and source.is_shuffled_by_keras and is_shuffled(epochs[0])):
            return found
        if len(orders) > 1:
            span = "from epoch to epoch" if isinstance(source, Stream) else BETWEEN_EPOCHS_OF_ARRAYS
            found[span] = "the same" if len(set(orders)) == 1 else "another"
        data = hashlib.sha1(b"".join(sums.tobytes() for sums in source.batches[0])).digest()
        key = id(model), self.recorder.line(), data
        if key in self._orders and asked <= FEW_EPOCHS:
            found["from call to call"] = "the same" if self._orders[key] == orders[0] else "another"
        self._orders[key] = orders[0]
        return found

    def _feed(self, name: str, place: int, batches: list[Any], draws: str) -> Feed:
        feed = Feed(name, place, draws=draws)
        for parts in zip(*batches):
            sums, feed.width = merged(np.concatenate(parts))
            feed.sums.append(self.recorder.trace.store(sums))
        feed.batches = len(batches) if len(batches) > 1 else 0
        return feed


class Stage:
    """A model that notes the tickets that it is given. In graph mode it has a graph of its own."""

    def __init__(self, keras: Any) -> None:
        self.keras, self._model = keras, None
        self._session = None if tf.executing_eagerly() else tf.compat.v1.Session(graph=tf.Graph())
        self._is_training = False
        self._epochs: list[tuple[Epoch, Epoch]] = []

    def run(self, method: str, given: dict[str, Any], roles: list[Role], epochs: int) -> None:
        with ExitStack() as stack:
            if self._session:
                stack.enter_context(self._session.graph.as_default())
                stack.enter_context(self._session.as_default())
            self._model = self._model or self._made()
            self._epochs = []
            data, options = self._arguments(given, roles)
            options["epochs"] = (given.get("initial_epoch") or 0) + epochs
            fit = getattr(self._model, method)
            fit(*data, verbose=0, callbacks=[self._watcher()], **options)
        for side, role in enumerate(roles):
            role.epochs = [epoch[side] for epoch in self._epochs]

    def works(self) -> bool:
        """Whether the plainest `fit` does, so that a failure is the arguments' doing."""
        role = Role("", Source(np.zeros(1), 1), None)
        try:
            with suspended():
                role.source.read(None, None)
                self.run("fit", {}, [role], 1)
        except Exception:
            return False
        return True

    def _arguments(self, given: dict[str, Any], roles: list[Role]) -> tuple[Any, dict[str, Any]]:
        options = {name: given[name] for name in PASSED_ON if name in given}
        stand_ins = [role.source.stand_in(role.fewer, self.keras) for role in roles]
        for role, name in zip(roles, ("steps_per_epoch", "validation_steps")):
            options[name] = role.steps and given[name] - role.fewer
        if stand_ins[1:]:
            options["validation_data"] = stand_ins[1]
        elif roles[0].source.held_out:
            options["validation_split"] = roles[0].source.held_out
        if not isinstance(roles[0].source, Stream):
            return stand_ins[0], options
        if given.get("class_weight"):
            options["class_weight"] = {0: 1.0}
        return stand_ins[:1], options

    def _made(self) -> Any:
        def note(tickets: Any) -> Any:
            if self._epochs:
                self._epochs[-1][not self._is_training].append(tickets[:, 0].tolist())
            return np.zeros((len(tickets), 1), "float32")

        def read(tickets: Any) -> Any:
            zeros = tf.numpy_function(note, [tf.cast(tickets, "int32")], "float32")
            return tf.reshape(zeros, [-1, 1])

        layers, read = self.keras.layers, tf.autograph.experimental.do_not_convert()(read)
        tickets = layers.Input((None, 2), dtype="int32", name="tfmod_tickets")
        zeros = layers.Lambda(read, output_shape=(1,), name="tfmod_reader")(tickets)
        output = layers.Dense(1, kernel_initializer="zeros", name="tfmod_output")(zeros)
        model = self.keras.models.Model(tickets, output, name="tfmod_rehearsal")
        model.compile("sgd", "mse")
        return model

    def _watcher(self) -> Any:
        hooks = {
            "on_epoch_begin": lambda *_, **__: self._epochs.append(([], [])),
            "on_batch_begin": lambda *_, **__: setattr(self, "_is_training", True),
            "on_batch_end": lambda *_, **__: setattr(self, "_is_training", False),
            "on_test_begin": lambda *_, **__: setattr(self, "_is_training", False),
        }
        return type("Watcher", (self.keras.callbacks.Callback,), hooks)()


def _epochs_needed(roles: list[Role]) -> int:
    """Enough to get to the end of the data, and beyond."""
    to_the_end = max(-(-(role.source.length or 0) // (role.per_epoch or 1)) for role in roles)
    affordable = int(MOST_STEPS // 2 // sum(role.cost for role in roles))
    return max(min(max(to_the_end, 1) + 2, affordable, MOST_EPOCHS), 2)


def _in_order(epoch: Epoch, role: Role) -> Epoch:
    """A shuffled epoch as it would be unshuffled, or nothing if chance picked what it holds."""
    ordered = sorted(ticket for step in epoch for ticket in step)
    is_one_pass = len(epoch) + role.fewer == role.source.length
    if not (is_one_pass and [at for at, _ in ordered] == list(range(len(ordered)))):
        return []
    tickets = iter(ordered)
    return [[next(tickets) for _ in step] for step in epoch]


def _unfolded(epoch: Epoch, role: Role) -> Epoch:
    """Where steps were left out, the first few, with the places that they have in the real data."""
    if not role.fewer:
        return epoch
    size = role.source.size

    def real(at: int) -> int:
        return at + (at // size + KEPT // 2) // KEPT * role.fewer * size

    return [[(real(at), ends) for at, ends in step] for step in epoch[: KEPT // 8]]
