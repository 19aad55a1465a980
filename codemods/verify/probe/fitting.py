"""Watches `fit`, `evaluate`, `predict` and their one-batch forms, on one Keras library."""

from __future__ import annotations

import itertools
import math
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Callable, Iterator

import numpy as np
import tensorflow as tf

from .arrays import arrays_in, eager_value, first_rows, map_arrays, numbered
from .batches import (
    DEFAULT_BATCH_SIZE,
    Batches,
    cut_arrays,
    cut_stream,
    has_length,
    is_stream,
    rebatched,
    session_of,
    with_head,
)
from .callbacks import own_settings
from .fit_call import ARRAYS, FitCall
from .patching import bound, wrap
from .rates import Course, KerasRate
from .recorder import MOST_ROWS, Recorder
from .rehearsal import Rehearsals, Role
from .scores import logged, scores_of
from .sources import source_of
from .trace import CUT, FORWARD, Feed, Form
from .variables import is_a, variables_of

BATCHES_PER_EPOCH = 3
OPTIMIZERS = ("Optimizer", "OptimizerV2")


class FitHooks:
    def __init__(self, recorder: Recorder, keras: Any) -> None:
        self.recorder, self.keras = recorder, keras
        self._rehearsals = Rehearsals(recorder, keras)
        self._steps_asked: dict[Any, float] = {}
        """For each optimizer, the steps of all its calls of `fit`, had none been cut."""

    def install_in(self, model_class: Any) -> None:
        watchers = {"fit": self._fit, "evaluate": self._evaluate, "predict": self._predict}
        for name, watcher in watchers.items():
            wrap(model_class, name, self._hook(name, watcher))
            wrap(model_class, f"{name}_generator", self._hook(name, watcher))
        wrap(model_class, "predict_on_batch", self._hook("predict", self._predict))
        for name in ("train_on_batch", "test_on_batch"):
            wrap(model_class, name, self._hook(name, self._on_batch))

    def _hook(self, name: str, watcher: Callable[..., Any]) -> Callable[..., Any]:
        kind = f"{FORWARD} model" if name == "predict" else name

        def around(original: Any, model: Any, *args: Any, **kwargs: Any) -> Any:
            if not self.recorder.is_free:
                return original(model, *args, **kwargs)
            call = bound(original, model, *args, **_modern(kwargs, self.keras))
            if call is None:
                return original(model, *args, **kwargs)
            call.apply_defaults()
            if name != "predict":
                self.recorder.metrics.clear()
            with self.recorder.call(kind, model) as is_recorded:
                return watcher(FitCall(original, call, name, is_recorded), model)

        return around

    def _fit(self, call: FitCall, model: Any) -> Any:
        given, steps = call.arguments, self.recorder.settings.steps
        if given.get("validation_split") and _prefers_the_split(model):
            given["validation_data"] = None
        first = given.get("initial_epoch") or 0
        epochs = given["epochs"] - first
        count = max(min(BATCHES_PER_EPOCH, steps), -(-steps // max(epochs, 1)))
        plan = {"epochs": np.array(epochs), **call.batching}
        whole = call.batches_per_epoch
        callbacks, shuffle = call.callbacks, call.shuffle
        is_sequence = self.recorder.is_thorough and is_a(call.source, "PyDataset", "Sequence")
        would_shuffle = bool(
            given["shuffle"] and (shuffle or (is_sequence and has_length(call.source)))
        )
        training = self._cut(call, "steps_per_epoch", count)
        validation = self._cut_validation(call)
        as_given, roles = dict(given), self._roles(call, training, validation)
        settings = {**shuffle, **call.class_weights, **own_settings(callbacks)}
        data = (training.data, validation.data)
        if call.is_recorded:
            data = self._begin(call, [training, validation])
            self.recorder.end(plan)
        place = self.recorder.last_place
        call.put(training, data[0], "steps_per_epoch")
        given["validation_data"] = validation.feed(data[1]) if validation.feed else data[1]
        call.put_steps(validation, "validation_steps")
        given["epochs"] = first + min(epochs, -(-steps // max(training.count, 1)))
        self.recorder.noise.would_shuffle |= would_shuffle
        given["shuffle"] = False
        done = given["epochs"] - first
        is_whole = (done, training.count) == (epochs, whole)
        if call.is_recorded:
            watcher = self._callback(model, training, data[0], call)
            given["callbacks"] = [*callbacks, watcher]
            if not is_whole:
                self.recorder.trace.add_gap(
                    f"{self.recorder.trace.steps[-1].line}: {CUT} to {done} of {epochs} "
                    f"epochs, each with {training.count} of {whole or 'its'} batches"
                )
        history = call.run()
        if call.is_recorded:
            asked = self._steps_asked.get(model.optimizer, 0) + epochs * (whole or math.inf)
            self._steps_asked[model.optimizer] = asked
            course = Course(callbacks, range(given["epochs"], first + epochs), whole, asked)
            self._plan(model, course, settings, is_whole)
            if roles and place is not None:
                with self._reading(place):
                    self._rehearsals.rehearse(model, call.original.__name__, as_given, roles, place)
        else:
            self._follow(model)
        if len(history.epoch) == done:
            _pad(history, epochs)
        return history

    def _begin(self, call: FitCall, parts: list[Batches]) -> Any:
        """Where a port has made a stream of arrays, it gets the recorded rows in its batches."""
        recorder, has_classes = self.recorder, bool(call.arguments.get("class_weight"))
        forms = [
            Form(len(arrays_in(part.data)), not (part.feed or call.held_out), has_classes)
            for part in parts
        ]
        data = list(recorder.begin(call.name, call.name, [p.data for p in parts], forms=forms))
        step, recording = recorder.step, recorder.recording
        assert step
        recorded = recording.steps[step.replays] if recording and step.replays is not None else step
        if recording and recorded.has_other_form(step):
            inputs = iter(recorded.inputs)
            for place, form in enumerate(recorded.forms):
                arrays = list(map(recording.load, itertools.islice(inputs, form.inputs)))
                if form.is_arrays and parts[place].feed and data[place]:
                    data[place] = rebatched(arrays, data[place])
        return data

    def _roles(self, call: FitCall, training: Batches, validation: Batches) -> list[Role]:
        given = call.arguments
        size = given.get("validation_batch_size") or given.get("batch_size")
        first = self._role("training data", call, training, "steps_per_epoch")
        source = source_of(
            given["validation_data"], validation, size, 0, self.recorder.seeds, self.keras
        )
        steps = math.ceil(given.get("validation_steps") or 0) or None
        return [*first, Role("validation data", source, steps)] if first and source else first

    def _role(self, name: str, call: FitCall, taken: Batches, steps_name: str) -> list[Role]:
        """Ask before the call's data is exchanged."""
        given, recorder = call.arguments, self.recorder
        if not (call.is_recorded and recorder.is_thorough):
            return []
        source = source_of(
            call.data, taken, given.get("batch_size"), call.held_out, recorder.seeds, self.keras
        )
        return [Role(name, source, math.ceil(given.get(steps_name) or 0) or None)] if source else []

    def _note_data(self, roles: list[Role]) -> None:
        place = self.recorder.last_place
        if roles and place is not None:
            with self._reading(place):
                self._rehearsals.note_data(roles[0], place)
                self.recorder.trace.add_feed(Feed("the loop", place))

    @contextmanager
    def _reading(self, place: int) -> Iterator[None]:
        """The later batches or the real loop may fail, where the first steps did not."""
        try:
            yield
        except Exception as error:
            message = f"{type(error).__name__}: {str(error).strip()[:2000]}"
            self.recorder.trace.add_feed(Feed("the loop", place, error=message))

    def _plan(self, model: Any, course: Course, settings: dict[str, Any], is_whole: bool) -> None:
        """A model with its own `train_step` may hold several optimizers."""
        planner = self.recorder.planner
        held = (part for part in vars(model).values() if is_a(part, *OPTIMIZERS))
        trained = {part: planner.trained[part] for part in held if part in planner.trained}
        for optimizer, variables in (trained or {model.optimizer: model.trainable_weights}).items():
            plan = replace(self.recorder.new_plan(), settings=dict(settings), is_whole=is_whole)
            planner.add_fit(plan, KerasRate(optimizer, self._value), variables, course)

    def _follow(self, model: Any) -> None:
        rate, plan = KerasRate(model.optimizer, self._value), self.recorder.new_plan()
        key = id(model), id(model.optimizer)
        self.recorder.planner.follow(key, rate, model.trainable_weights, plan)

    def _value(self, value: Any) -> Any:
        if tf.executing_eagerly() or isinstance(value, (int, float)):
            return eager_value(value)
        return session_of(self.keras).run(value)

    def _evaluate(self, call: FitCall, model: Any) -> Any:
        batching = call.batching
        batches = self._cut(call, "steps", BATCHES_PER_EPOCH)
        if not call.is_recorded:
            call.put(batches, batches.data, "steps")
            return call.run()
        roles = self._role("data", call, batches, "steps")
        data = self._begin(call, [batches])[0]
        call.put(batches, data, "steps")
        self._prepare(model, _first_inputs(batches, data, call), training=False)
        result = call.run()
        self.recorder.end({**scores_of(result, _first_labels(batches, data)), **batching})
        self._note_data(roles)
        return result

    def _predict(self, call: FitCall, model: Any) -> Any:
        if not call.is_recorded:
            return call.run()
        if is_stream(call.source) and not is_a(call.source, "DatasetV2"):
            return self._predict_on_stream(call, model)
        data, batching = None if is_stream(call.source) else call.source, call.batching
        roles = [] if data is None else self._role("data", call, Batches(data, 0), "steps")
        data = self.recorder.begin(f"{FORWARD} model", "predict", data, MOST_ROWS)
        if data is not None:
            call.arguments["x"] = data
        size = call.arguments.get("batch_size") or DEFAULT_BATCH_SIZE
        self._prepare(model, map_arrays(lambda a: first_rows(a, size), data), training=False)
        result = self._run_whole(call, MOST_ROWS, batching)
        self._note_data(roles)
        return result

    def _predict_on_stream(self, call: FitCall, model: Any) -> Any:
        """Each version peeks at other batches, which shows where making one draws numbers."""
        source, batching = call.source, call.batching
        head = self._cut(call, "steps", BATCHES_PER_EPOCH).data
        inputs = [batch[0] if isinstance(batch, tuple) else batch for batch in head]
        inputs = self.recorder.begin(f"{FORWARD} model", "predict", inputs, MOST_ROWS)
        head = [(x, *b[1:]) if isinstance(b, tuple) else x for x, b in zip(inputs, head)]
        call.put_source(with_head(source, head, self.keras))
        self._prepare(model, None, training=False)
        rows = sum(len(array) for x in inputs for array in arrays_in(x)[:1])
        with self.recorder.seeds.set_aside():
            return self._run_whole(call, rows, batching)

    def _run_whole(self, call: FitCall, rows: int, batching: dict[str, Any]) -> Any:
        """The program goes on with the recorded outputs, so that no near tie falls otherwise."""
        recorder, before = self.recorder, self.recorder.seeds.state()
        result = call.run()
        outputs = numbered("output", map_arrays(lambda a: first_rows(a, rows), result))
        if recorder.step:
            recorder.step.is_random = recorder.seeds.state() != before
            recorder.exchange([a for a in arrays_in(result) if isinstance(a, np.ndarray)])
        recorder.end({**outputs, **batching})
        return result

    def _on_batch(self, call: FitCall, model: Any) -> Any:
        if not call.is_recorded:
            return call.run()
        data = self.recorder.begin(call.name, call.name, [call.arguments[n] for n in ARRAYS])
        call.arguments.update(zip(ARRAYS, data))
        self._prepare(model, data[0], training=call.name == "train_on_batch")
        result = call.run()
        if call.name == "train_on_batch":
            self._follow(model)
        self.recorder.end(scores_of(result, data[1]))
        return result

    def _cut(self, call: FitCall, steps_name: str, count: int) -> Batches:
        given = call.arguments
        count = min(count, math.ceil(given.get(steps_name) or count))
        if is_stream(call.source):
            return cut_stream(call.source, count, self.keras)
        return cut_arrays([given[n] for n in ARRAYS], count, given.get("batch_size"), call.held_out)

    def _cut_validation(self, call: FitCall) -> Batches:
        given, source = call.arguments, call.arguments["validation_data"]
        if is_stream(source):
            return cut_stream(
                source, min(2, math.ceil(given.get("validation_steps") or 2)), self.keras
            )
        return cut_arrays(source, 2, given.get("validation_batch_size") or given.get("batch_size"))

    def _callback(self, model: Any, batches: Batches, data: Any, call: FitCall) -> Any:
        recorder, state = self.recorder, {"epoch": 0, "batch": 0}
        validates = call.held_out or call.arguments["validation_data"] is not None
        is_unannounced = validates and not hasattr(self.keras.callbacks.Callback, "on_test_begin")

        def on_epoch_begin(_: Any, epoch: int, logs: Any = None) -> None:
            state.update(epoch=epoch + 1, batch=0)

        def on_batch_begin(_: Any, batch: int, logs: Any = None) -> None:
            state["batch"] += 1
            recorder.begin("batch", "fit, epoch {epoch}, batch {batch}".format(**state))
            inputs = _first_inputs(batches, data, call) if state["batch"] == 1 else None
            self._prepare(model, inputs, training=True)

        def on_batch_end(callback: Any, batch: int, logs: Any = None) -> None:
            # Some versions log each batch alone, and some the mean so far.
            recorder.end(logged(logs) if state["batch"] == 1 else {})
            if is_unannounced and state["batch"] == batches.count:
                on_test_begin(callback)  # Validation moves the states of recurrent layers.

        def on_test_begin(_: Any, logs: Any = None) -> None:
            if recorder.step is None:
                recorder.begin("epoch", "fit, end of epoch {epoch}".format(**state))

        def on_epoch_end(callback: Any, epoch: int, logs: Any = None) -> None:
            if recorder.step and recorder.step.kind != "epoch":
                recorder.step = None
            on_test_begin(callback)
            recorder.end(logged(logs))

        hooks = (on_epoch_begin, on_batch_begin, on_batch_end, on_test_begin, on_epoch_end)
        return type("Watcher", (self.keras.callbacks.Callback,), {f.__name__: f for f in hooks})()

    def _prepare(self, model: Any, inputs: Any, training: bool) -> None:
        """Meet the model's weights. In a graph, also fetch what its layers give for the inputs."""
        if tf.executing_eagerly():
            self.recorder.meet()
            return
        session = session_of(self.keras)
        self.recorder.meet(variables_of([model], session))
        arrays, graph = arrays_in(inputs), getattr(model, "_nodes_by_depth", None)
        if not graph or len(arrays) != len(model.inputs):
            return
        if any(getattr(layer, "stateful", False) for layer in model.layers):
            return
        nodes = [
            n for depth in sorted(graph, reverse=True) for n in graph[depth] if n.inbound_layers
        ]
        if isinstance(inputs, dict):
            arrays = [inputs.get(name) for name in model.input_names]
        feed, phase = dict(zip(model.inputs, arrays)), self.keras.backend.learning_phase()
        if isinstance(phase, tf.Tensor):
            feed[phase] = training
        try:
            outputs = session.run([tf.nest.flatten(node.output_tensors) for node in nodes], feed)
        except (tf.errors.OpError, TypeError, ValueError):
            return  # Keras adapts its inputs first. The layers only serve to say where runs part.
        for node, output in zip(nodes, outputs):
            self.recorder.note_output(node.outbound_layer, output)


def _modern(kwargs: dict[str, Any], keras: Any) -> dict[str, Any]:
    """Standalone Keras 2.2 still takes the keywords of Keras 1."""
    if not getattr(keras, "__version__", "").startswith(("2.1.", "2.2.")):
        return kwargs
    return {"epochs" if name == "nb_epoch" else name: value for name, value in kwargs.items()}


def _prefers_the_split(model: Any) -> bool:
    """Whether `validation_split` overrules `validation_data`, and not the other way round."""
    release = tuple(map(int, tf.__version__.split(".")[:2]))
    return (2, 2) <= release < (2, 7) and tf.executing_eagerly() and hasattr(model, "train_step")


def _first_inputs(batches: Batches, data: Any, call: FitCall) -> Any:
    if batches.feed:
        return data[0][0] if data and isinstance(data[0], (tuple, list)) else None
    size = call.arguments.get("batch_size") or DEFAULT_BATCH_SIZE
    return map_arrays(lambda array: first_rows(array, size), data[0])


def _first_labels(batches: Batches, data: Any) -> Any:
    parts = (data[0] if data else None) if batches.feed else data
    return parts[1:2] if isinstance(parts, (tuple, list)) else None


def _pad(history: Any, epochs: int) -> None:
    """The program may count on a value for every epoch that it asked for."""
    if history.epoch and epochs <= 10**6:
        for values in history.history.values():
            values += values[-1:] * (epochs - len(history.epoch))
        history.epoch = list(range(history.epoch[0], history.epoch[0] + epochs))
