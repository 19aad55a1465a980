"""Makes every random draw a constant, so that both runtimes compute the same thing."""

from __future__ import annotations

import importlib
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Iterator

import tensorflow as tf

from codemods.verify.probe.patching import bound, wrap

UNIFORM, NORMAL = 0.95, 0.5
DRAWS = {
    "gen_random_ops": {
        "random_uniform": UNIFORM,
        "random_standard_normal": NORMAL,
        "truncated_normal": NORMAL,
    },
    "gen_stateless_random_ops_v2": {
        "stateless_random_uniform_v2": UNIFORM,
        "stateless_random_normal_v2": NORMAL,
        "stateless_truncated_normal_v2": NORMAL,
    },
}
OPS = {"RandomUniform": UNIFORM, "RandomStandardNormal": NORMAL, "TruncatedNormal": NORMAL}
_is_real = [False]


def silence(layers: Any) -> None:
    """Layers that only disturb training do nothing, since each version draws for them otherwise."""
    for module, draws in DRAWS.items():
        with suppress(ImportError):
            for name, value in draws.items():
                home = importlib.import_module(f"tensorflow.python.ops.{module}")
                wrap(home, name, partial(_constant, value))
    for name in dir(layers):
        if name.startswith("Random") or "Dropout" in name:
            wrap(getattr(layers, name), "call", _as_in_inference)


def _constant(value: float, draw: Any, *args: Any, **kwargs: Any) -> Any:
    call = bound(draw, *args, **kwargs)
    if call is None or _is_real[0]:
        return draw(*args, **kwargs)
    call.apply_defaults()
    return tf.fill(call.arguments["shape"], tf.constant(value, call.arguments["dtype"]))


def _as_in_inference(call: Any, layer: Any, inputs: Any, *_: Any, **__: Any) -> Any:
    return call(layer, inputs, training=False)


@contextmanager
def real_draws() -> Iterator[None]:
    _is_real[0] = True
    try:
        yield
    finally:
        _is_real[0] = False


def without_draws(import_graph: Any, graph: Any, *args: Any, **kwargs: Any) -> Any:
    """Imports a stored graph with the same constants in it."""
    quiet = type(graph)()
    quiet.CopyFrom(graph)
    for node in [node for node in quiet.node if node.op in OPS]:
        dtype, index_type = node.attr["dtype"].type, node.attr["T"].type
        value = quiet.node.add(name=f"{node.name}/drawn", op="Const")
        value.attr["dtype"].type = dtype
        value.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(OPS[node.op], tf.as_dtype(dtype)))
        node.op = "Fill"
        node.input.insert(1, value.name)
        node.ClearField("attr")
        node.attr["T"].type, node.attr["index_type"].type = dtype, index_type
    return import_graph(quiet, *args, **kwargs)
