"""Notes what each layer gives while a model is called."""

from __future__ import annotations

from contextlib import contextmanager
from functools import partial
from typing import Any, Iterator

import tensorflow as tf

from codemods.convert.inside.anatomy import is_a, is_graph, is_layer, parts_of
from codemods.verify.probe.patching import wrap

KEPT_VALUES = 1024


def observed_layers(model: Any) -> dict[str, Any]:
    """By path. The versions of Keras run the insides of these layers in different ways."""
    found: dict[int, tuple[str, Any]] = {}
    closed: tuple[str, ...] = ()
    for path, part in parts_of(model):
        if path and is_layer(part) and not path.startswith(closed):
            found.setdefault(id(part), (path, part))
            if is_a(part, "RNN", "Wrapper", "Bidirectional", "MultiHeadAttention"):
                closed += (f"{path}/",)
    return dict(found.values())


@contextmanager
def layer_outputs(model: Any) -> Iterator[dict[str, Any]]:
    """Fills with a sample of each layer's first result, in the order in which they come."""
    samples: dict[str, Any] = {}
    graph = None if tf.executing_eagerly() else tf.compat.v1.get_default_graph()

    def noting(path: str, call: Any, *args: Any, **kwargs: Any) -> Any:
        result = call(*args, **kwargs)
        first = next(iter(tf.nest.flatten(result)), None)
        if isinstance(first, tf.Tensor) and path not in samples:
            if tf.executing_eagerly() or (graph and first.op._control_flow_context is None):
                flat = tf.reshape(first, [-1])
                # An odd stride does not keep to the same few channels.
                samples[path] = flat[:: tf.size(flat) // (2 * KEPT_VALUES) * 2 + 1]
        return result

    layers = observed_layers(model)
    own = {path: vars(layer).get("call") for path, layer in layers.items()}
    for path, layer in layers.items():
        wrap(layer, "call", partial(noting, path))
    try:
        yield samples
    finally:
        for path, layer in layers.items():
            del vars(layer)["call"]
            vars(layer).update({"call": own[path]} if own[path] else {})


def reset_states(model: Any) -> None:
    for _, part in parts_of(model):
        if is_layer(part) and not is_graph(part) and getattr(part, "stateful", False):
            getattr(part, "reset_states", bool)()
