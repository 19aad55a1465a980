"""Restores a model from a checkpoint, wherever in it the model lies, and all of it or nothing."""

from __future__ import annotations

from typing import Any

import numpy as np
import tensorflow as tf

from codemods.convert.inside.anatomy import weights_of
from codemods.convert.inside.failures import Cannot, cause_of
from codemods.convert.inside.old.runtime import value_of

ITSELF = ""


def restore(model: Any, prefix: str, part: str | None, notes: list[str]) -> str:
    """The name under which the model was found. `save_weights` gives it none."""
    children = _children(prefix)
    optimizers = [name for name, own in children.items() if own & {"iter", "_iterations"}]
    names = [ITSELF, *(name for name, own in children.items() if own and name not in optimizers)]
    if part is not None and part not in names:
        raise Cannot(f"it has no part named {part}, only {', '.join(children)}")
    make_slots(model)
    faults = {name: _fault(model, prefix, name) for name in (names if part is None else [part])}
    fitting = [name for name, fault in faults.items() if not fault]
    if not fitting:
        closest = min(faults.values(), key=lambda fault: fault[0] if fault else 0)
        raise Cannot(f"its weights do not suit the model: {closest and closest[1]}")
    if len(fitting) > 1 and ITSELF not in fitting:
        raise Cannot(f"the model suits {' and '.join(fitting)} in it; choose one with --part")
    name = fitting[0]
    own = [optimizer for optimizer in optimizers if len(optimizers) == 1 or name[:3] in optimizer]
    has_optimizer = bool(getattr(model, "optimizer", None))
    _read(model, prefix, name, {own[0]: model.optimizer} if has_optimizer and own else {})
    if optimizers and not (has_optimizer and own):
        notes.append("The optimizer's state is left out: the model is not compiled with it.")
    return name


def restore_optimizer(model: Any, prefix: str) -> None:
    """`load_model` starts the optimizer of a SavedModel afresh, though its state is there."""
    make_slots(model)
    _read(model, prefix, ITSELF, {})


def _children(prefix: str) -> dict[str, set[str]]:
    """What the root holds, each with the names of what it holds in turn."""
    from tensorflow.core.protobuf.trackable_object_graph_pb2 import TrackableObjectGraph

    stored = tf.train.load_checkpoint(prefix).get_tensor("_CHECKPOINTABLE_OBJECT_GRAPH")
    nodes = TrackableObjectGraph.FromString(stored).nodes
    return {
        child.local_name: {inner.local_name for inner in nodes[child.node_id].children}
        for child in nodes[0].children
    }


def make_slots(model: Any) -> None:
    optimizer: Any = getattr(model, "optimizer", None)
    optimizer = getattr(optimizer, "inner_optimizer", optimizer)
    if hasattr(optimizer, "_create_all_weights"):
        optimizer._create_all_weights(model.trainable_weights)
    elif hasattr(optimizer, "build"):
        optimizer.build(model.trainable_weights)
    elif optimizer and hasattr(model, "_make_train_function"):
        model._make_train_function()


def _fault(model: Any, prefix: str, name: str) -> tuple[int, str] | None:
    """TensorFlow passes over what it does not find, so each weight is marked first."""
    weights = [weight for weight in weights_of(model) if weight.dtype.is_floating]
    for weight in weights:
        tf.keras.backend.set_value(weight, np.full(weight.shape, np.nan, np.float32))
    try:
        _read(model, prefix, name, {})
    except (ValueError, AssertionError) as error:
        return (len(weights) if isinstance(error, AssertionError) else 0), cause_of(error)
    missed = [weight.name for weight in weights if np.isnan(value_of(weight, tf.keras)).all()]
    return (len(missed), f"it has nothing for {missed[0]}") if missed else None


def _read(model: Any, prefix: str, name: str, others: dict[str, Any]) -> None:
    if name == ITSELF:
        model.load_weights(prefix).expect_partial()
        return
    status = tf.train.Checkpoint(**{name: model}, **others).restore(prefix).expect_partial()
    if not tf.executing_eagerly():
        status.run_restore_ops(tf.keras.backend.get_session())
