"""Watches direct calls of layers, gradient tapes and the program's own `tf.function`s."""

from __future__ import annotations

import inspect
import itertools
import weakref
from typing import Any, Callable

import tensorflow as tf

from .arrays import arrays_in, eager_value, is_concrete, numbered, to_numpy
from .augmenting import Augmentations, is_augmentation
from .frames import is_support, is_users, stack, users_lines
from .jitter import NUDGE
from .patching import wrap
from .rates import KerasRate
from .recorder import Recorder
from .seeds import LIBRARIES
from .trace import FORWARD
from .variables import (
    MADE,
    NOT_PARTS,
    RECURRENT,
    Made,
    class_behind,
    is_a,
    is_keras3_variable,
    is_library,
    is_variable,
    underlying,
    variables_of,
)

LOOPING = (*RECURRENT, "TimeDistributed", "Bidirectional")


class EagerHooks:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self._augmentations = Augmentations(recorder)
        self._serials = itertools.count(1)
        self._loose: list[Any] = []
        self._has_unmet = False
        """Keras 2 builds a Sequential in a graph, where weights cannot be read, then runs it."""

    def install(self) -> None:
        from tensorflow.python.eager import def_function, function
        from tensorflow.python.ops import resource_variable_ops

        wrap(def_function.Function, "__call__", self._function)
        wrap(function.ConcreteFunction, "_call_flat", self._traced_function)
        wrap(tf.GradientTape, "gradient", self._gradient)
        wrap(tf.GradientTape, "__enter__", self._tape_entered)
        wrap(resource_variable_ops.ResourceVariable, "__init__", self._variable_made)

    def install_in(self, layer_class: Any, metric_class: Any) -> None:
        wrap(layer_class, "__init__", self._layer_made)
        wrap(layer_class, "__call__", self._layer_called)
        wrap(layer_class, "_maybe_build", self._layer_built)
        wrap(metric_class, "__init__", self._metric_made)

    def install_in_optimizers(self, optimizers: Any) -> None:
        for module in (optimizers, getattr(optimizers, "legacy", None)):
            base = getattr(module, "Optimizer", None)
            if hasattr(base, "apply"):
                wrap(base, "apply", self._applied)
            else:
                wrap(base, "apply_gradients", self._pairs_applied)

    def _applied(
        self, original: Any, optimizer: Any, grads: Any, trainable_variables: Any = None
    ) -> Any:
        given = None if trainable_variables is None else list(trainable_variables)
        result = original(
            optimizer, _nudged(grads) if self.recorder.settings.nudge else grads, given
        )
        self._follow(optimizer, given or optimizer._trainable_variables)
        return result

    def _pairs_applied(
        self, original: Any, optimizer: Any, grads_and_vars: Any, *args: Any, **kwargs: Any
    ) -> Any:
        pairs = list(grads_and_vars)
        result = original(optimizer, pairs, *args, **kwargs)
        self._follow(optimizer, [variable for _, variable in pairs])
        return result

    def _follow(self, optimizer: Any, variables: list[Any]) -> None:
        recorder, is_eager = self.recorder, tf.executing_eagerly()
        recorder.planner.trained[optimizer] = variables
        if recorder.kind == "function" or (is_eager and recorder.is_free):
            key = id(optimizer), *(id(underlying(variable)) for variable in variables)
            if key not in recorder.planner.followed:
                rate = KerasRate(optimizer, eager_value)
                recorder.planner.follow(key, rate, variables, recorder.new_plan())
            if is_eager:
                recorder.look_at_rates()

    def _layer_made(self, original: Any, layer: Any, *args: Any, **kwargs: Any) -> None:
        lines = users_lines(self.recorder.settings.scratch, inside=layer)
        vars(layer).setdefault(MADE, Made(next(self._serials), next(iter(lines), "")))
        if is_augmentation(layer):
            self._augmentations.switch_off(layer)
        original(layer, *args, **kwargs)

    def _variable_made(self, original: Any, variable: Any, *args: Any, **kwargs: Any) -> None:
        original(variable, *args, **kwargs)
        is_weight = tf.executing_eagerly() and variable.trainable and variable.dtype.is_floating
        if is_weight and not self.recorder.is_busy:
            holders = (frame.f_locals.get("self") for frame in stack())
            if not any(is_a(h, "Layer", *NOT_PARTS) or is_keras3_variable(h) for h in holders):
                self._loose.append(weakref.ref(variable))

    def _tape_entered(self, original: Any, tape: Any) -> Any:
        """Variables that no layer holds are met before the loss is computed from them."""
        if self._loose and tf.executing_eagerly() and self.recorder.is_free:
            alive = [
                variable for variable in (ref() for ref in self._loose) if variable is not None
            ]
            self._loose = []
            with self.recorder.between_steps():
                self.recorder.meet(variables_of(alive))
        return original(tape)

    def _metric_made(self, original: Any, metric: Any, *args: Any, **kwargs: Any) -> None:
        original(metric, *args, **kwargs)
        callers = itertools.takewhile(lambda f: not is_users(f.f_code.co_filename), stack())
        is_keras_own = any(is_a(frame.f_locals.get("self"), "Model") for frame in callers)
        if not is_keras_own and not self.recorder.is_busy:
            self.recorder.metrics.append(metric)

    def _layer_built(self, original: Any, layer: Any, *args: Any, **kwargs: Any) -> Any:
        was_built = layer.built
        result = original(layer, *args, **kwargs)
        if self.recorder.step and not was_built:
            self._has_unmet = not tf.executing_eagerly()
            self.recorder.meet()
        return result

    def _layer_called(self, original: Any, layer: Any, *args: Any, **kwargs: Any) -> Any:
        recorder, given = self.recorder, arrays_in((args, kwargs))
        is_direct = given and tf.executing_eagerly() and all(map(is_concrete, given))
        if not (is_direct and not recorder.layers and recorder.is_free):
            return self._tapped(original, layer, args, kwargs)
        kind = f"{FORWARD} {family(layer)}"
        with recorder.call(kind, layer) as is_recorded:
            if is_recorded:
                args, kwargs = recorder.begin(kind, f"call of {layer.name}", (args, kwargs))
                recorder.meet()
            result = self._tapped(original, layer, args, kwargs)
            if is_recorded:
                penalty = sum(float(to_numpy(loss).sum()) for loss in layer.losses)
                recorder.end({**numbered("output", result), **numbered("penalty", penalty)})
        return result

    def _tapped(self, original: Any, layer: Any, args: Any, kwargs: Any) -> Any:
        recorder, layers = self.recorder, self.recorder.layers
        is_watched = recorder.is_busy and not any(is_a(outer, *LOOPING) for outer in layers)
        if is_watched and not layers and not any(root is layer for root in recorder.roots):
            recorder.roots.append(layer)
        if self._has_unmet and recorder.step and tf.executing_eagerly():
            self._has_unmet = False
            recorder.meet()
        layers.append(layer)
        try:
            result = original(layer, *args, **kwargs)
        finally:
            layers.pop()
        if is_watched:
            outer = list(layers)
            _tap(lambda arrays: recorder.note_output(layer, arrays, outer), result)
        return result

    def _gradient(
        self, original: Any, tape: Any, target: Any, sources: Any, *args: Any, **kwargs: Any
    ) -> Any:
        recorder = self.recorder
        if not (tf.executing_eagerly() and not recorder.layers and recorder.is_free):
            if recorder.step and recorder.step.kind == "function":
                _tap(lambda arrays: recorder.note_value("loss", arrays[0]), target)
            return original(tape, target, sources, *args, **kwargs)
        wanted = tf.nest.flatten(sources)
        with recorder.call("gradient", *filter(is_variable, wanted)) as is_recorded:
            result = original(tape, target, sources, *args, **kwargs)
            if is_recorded:
                # The gradients of weights show in their updates.
                slopes = [g for g, s in zip(tf.nest.flatten(result), wanted) if not is_variable(s)]
                recorder.begin("gradient", "gradient")
                recorder.end({**numbered("loss", target), **numbered("gradient", slopes)})
        return result

    def _function(self, original: Any, function: Any, *args: Any, **kwargs: Any) -> Any:
        recorder = self.recorder
        is_direct = tf.executing_eagerly() and not recorder.layers and not recorder.settings.eager
        if not (is_direct and _is_users_function(function) and recorder.is_free):
            return original(function, *args, **kwargs)
        title = f"call of {getattr(function, '__name__', 'a tf.function')}"
        return recorder.observe(
            "function", title, (args, kwargs), lambda data: original(function, *data[0], **data[1])
        )

    def _traced_function(self, original: Any, function: Any, *args: Any, **kwargs: Any) -> Any:
        """Weights made while tracing are met here, before they are first used."""
        recorder = self.recorder
        if recorder.step and tf.executing_eagerly():
            used = function.graph.variables if recorder.step.kind == "function" else ()
            loose = [v for v in used if v.trainable and v.dtype.is_floating]
            recorder.meet(variables_of(recorder.roots + loose))
        return original(function, *args, **kwargs)


def _nudged(gradients: Any) -> list[Any]:
    """A zero stays, since no rounding has gone into it."""
    gradients = list(gradients)
    parts = [getattr(g, "values", g) for g in gradients if g is not None]
    nudge = NUDGE * tf.reduce_max([tf.cast(tf.reduce_max(tf.abs(p)), "float32") for p in parts])

    def moved(gradient: Any) -> Any:
        if isinstance(gradient, tf.IndexedSlices):
            return tf.IndexedSlices(moved(gradient.values), gradient.indices, gradient.dense_shape)
        return gradient + tf.cast(nudge, gradient.dtype) * tf.abs(tf.sign(gradient))

    return [None if gradient is None else moved(gradient) for gradient in gradients]


def family(layer: Any) -> str:
    """What a port cannot change about a layer that is called directly."""
    kind = class_behind(layer)
    if is_a(layer, *RECURRENT) and (is_library(layer) or is_support(type(layer).__module__)):
        return "RNN"
    is_plain = kind.__module__.partition(".")[0] in LIBRARIES and not is_a(layer, "Model")
    return kind.__name__ if is_plain else "model"


def _is_users_function(function: Any) -> bool:
    inner = inspect.unwrap(function.python_function)
    code = getattr(inner, "__code__", None)
    return (
        code is not None
        and is_users(code.co_filename)
        and not any(is_a(frame.f_locals.get("self"), "Metric") for frame in stack())
    )


def _tap(note: Callable[[list[Any]], None], data: Any) -> None:
    """Hand the values of some tensors to `note`: now, or each time that their graph runs."""
    tensors = [
        t for t in arrays_in(data) if isinstance(t, tf.Tensor) and t.dtype.is_numpy_compatible
    ]
    if not tensors or is_variable(tensors[0]):
        return
    if all(map(is_concrete, tensors)):
        note(tensors)
    elif _can_call_python(tf.compat.v1.get_default_graph()):
        tf.numpy_function(
            lambda *arrays: note(list(arrays)), [tf.stop_gradient(t) for t in tensors], []
        )


def _can_call_python(graph: Any) -> bool:
    from tensorflow.python.ops.control_flow_util import GraphOrParentsInXlaContext

    is_run = graph.building_function and getattr(graph, "name", "keras_graph") != "keras_graph"
    return bool(is_run and not GraphOrParentsInXlaContext(graph))
