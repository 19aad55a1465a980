"""Restores a model from a checkpoint, wherever in it the model lies, and all of it or nothing."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from codemods.convert.inside.anatomy import shape_of, weights_of
from codemods.convert.inside.building import compile_with
from codemods.convert.inside.failures import Cannot, cause_of
from codemods.convert.inside.old.runtime import value_of

ITSELF = ""


class Place(NamedTuple):
    """The names under which a `tf.train.Checkpoint` held a model and its optimizer."""

    part: str = ITSELF
    optimizer: str = ""


def restore(model: Any, prefix: str, part: str | None, holder: Any, notes: list[str]) -> Place:
    nodes = _nodes(prefix)
    children = {child.local_name: child.node_id for child in nodes[0].children}
    optimizers = [name for name, n in children.items() if _is_optimizer(nodes[n])]
    names = [name for name, n in children.items() if nodes[n].children and name not in optimizers]
    if part is not None and part not in names:
        raise Cannot(f"it has no part named {part}, only {', '.join(children)}")
    make_slots(model)
    faults = {name: _fault(model, prefix, name) for name in ([part] if part else [ITSELF, *names])}
    fitting = [name for name, fault in faults.items() if not fault]
    if not fitting:
        closest = min(faults.values(), key=lambda fault: fault[0] if fault else 0)
        raise Cannot(f"its weights do not suit the model: {closest and closest[1]}")
    if len(fitting) > 1 and ITSELF not in fitting:
        raise Cannot(f"the model suits {' and '.join(fitting)} in it; choose one with --part")
    name = fitting[0]
    start = children.get(name, 0)
    suited = [o for o in optimizers if _trains_only(model, prefix, nodes, start, children[o])]
    suited = [o for o in suited if len(suited) == 1 or name in o]
    own = suited[0] if len(suited) == 1 else ""
    if own and hasattr(holder, own):
        compile_with(model, getattr(holder, own))
        make_slots(model)
        stored = sum(_slot_shapes(prefix, nodes, children[own]).values())
        if stored > sum(len(slot.shape) > 0 for slot in getattr(model.optimizer, "_variables", ())):
            own, model.optimizer = "", None  # It also trains a model with the same shapes.
    if own and not getattr(model, "optimizer", None):
        own = ""
        notes.append("The optimizer's state is left out: the model is not compiled with it.")
    elif optimizers and not own:
        notes.append("The optimizer's state is left out: none in the file is this model's alone.")
    _read(model, prefix, name, {own: model.optimizer} if own else {})
    return Place(name, own)


def restore_optimizer(model: Any, prefix: str) -> None:
    """`load_model` starts the optimizer of a SavedModel afresh, though its state is there."""
    make_slots(model)
    _read(model, prefix, ITSELF, {})


def _nodes(prefix: str) -> Any:
    from tensorflow.core.protobuf.trackable_object_graph_pb2 import TrackableObjectGraph

    stored = tf.train.load_checkpoint(prefix).get_tensor("_CHECKPOINTABLE_OBJECT_GRAPH")
    return TrackableObjectGraph.FromString(stored).nodes


def _is_optimizer(node: Any) -> bool:
    names = {child.local_name for child in node.children}
    return bool(node.slot_variables or names & {"iter", "_iterations"})


def _slot_shapes(prefix: str, nodes: Any, optimizer: int) -> Counter[Any]:
    shapes = dict(tf.train.list_variables(prefix))
    keys = (held.checkpoint_key for n in _below(nodes, optimizer) for held in nodes[n].attributes)
    return Counter(tuple(shapes[key]) for key in keys if shapes.get(key))


def _trains_only(model: Any, prefix: str, nodes: Any, part: int, optimizer: int) -> bool:
    """Since 2.11 an optimizer does not name its weights, so the shapes of its slots must tell."""
    if nodes[optimizer].slot_variables:
        trained = {slot.original_variable_node_id for slot in nodes[optimizer].slot_variables}
        return trained <= _below(nodes, part)
    slots = _slot_shapes(prefix, nodes, optimizer)
    if not slots:
        held = (nodes[child.node_id] for child in nodes[0].children)
        return not part or sum(bool(n.children) and not _is_optimizer(n) for n in held) == 1
    weights = Counter(filter(None, map(shape_of, model.trainable_weights)))
    ratios = {slots[shape] / count for shape, count in weights.items()}
    return slots.keys() <= weights.keys() and len(ratios) == 1


def _below(nodes: Any, start: int) -> set[int]:
    found, waiting = {start}, [start]
    while waiting:
        new = {child.node_id for child in nodes[waiting.pop()].children} - found
        found |= new
        waiting += new
    return found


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
