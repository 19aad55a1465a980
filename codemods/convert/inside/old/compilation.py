"""Describes how a model was compiled, and the state of its optimizer."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from codemods.convert.inside.anatomy import is_a, is_of_keras
from codemods.convert.inside.old.description import Describer, outputs_of, plain
from codemods.convert.inside.old.loading import left_out
from codemods.convert.inside.old.runtime import value_of

SLOTS = {
    "SGD": {"momentums": "momentum"},
    "Adam": {"_momentums": "m", "_velocities": "v", "_velocity_hats": "vhat"},
    "Adamax": {"_m": "m", "_u": "v"},
    "Nadam": {"_momentums": "m", "_velocities": "v"},
    "RMSprop": {"_velocities": "rms", "_momentums": "momentum", "_average_gradients": "mg"},
    "Adagrad": {"_accumulators": "accumulator"},
    "Adadelta": {"_accumulated_grads": "accum_grad", "_accumulated_delta_vars": "accum_var"},
    "Ftrl": {"_accumulators": "accumulator", "_linears": "linear"},
    "Lion": {"_momentums": ""},
    "Adafactor": {"_r": "", "_c": "", "_v": ""},
}
"""Each list of slots in Keras 3, with its name up to 2.10, and in the order of standalone Keras."""
SLOTS["AdamW"] = SLOTS["Adam"]


def optimizer_of(model: Any) -> Any:
    optimizer: Any = getattr(model, "optimizer", None)
    if is_a(optimizer, "LossScaleOptimizer", "BaseLossScaleOptimizer"):
        return getattr(optimizer, "inner_optimizer", None) or optimizer._optimizer
    return optimizer


def kind_of(optimizer: Any) -> str | None:
    is_known = is_of_keras(type(optimizer)) and type(optimizer).__name__ in SLOTS
    return type(optimizer).__name__ if is_known else None


def state_of(optimizer: Any) -> list[Any]:
    held = optimizer._variables if hasattr(optimizer, "_variables") else optimizer.weights
    product = [optimizer.m_schedule] if hasattr(optimizer, "m_schedule") else []
    return list({id(v): v for v in (optimizer.iterations, *held, *product)}.values())


def described_optimizer(model: Any, describer: Describer) -> dict[str, Any]:
    optimizer, keras = optimizer_of(model), describer.keras
    generation = 2 if hasattr(optimizer, "get_slot") else 3 if hasattr(optimizer, "build") else 1
    slots = {
        name: {
            describer.files[id(weight)]: describer.store.put(value_of(slot, keras))
            for weight, slot in pairs
            if slot is not None and id(weight) in describer.files
        }
        for name, pairs in _slots(optimizer, model.trainable_weights, generation).items()
    }
    products = (getattr(optimizer, name, None) for name in ("m_schedule", "_m_cache", "_u_product"))
    return {
        "class_name": kind_of(optimizer),
        "config": plain(optimizer.get_config()),
        "generation": generation,
        "iterations": value_of(optimizer.iterations, keras),
        "product": next((value_of(p, keras) for p in products if p is not None), None),
        "slots": slots,
    }


def _slots(optimizer: Any, weights: list[Any], generation: int) -> dict[str, Any]:
    names = SLOTS[type(optimizer).__name__]
    if generation == 1:
        held = [slot for slot in optimizer.weights if slot is not optimizer.iterations]
        held = [slot for slot in held if slot is not getattr(optimizer, "m_schedule", None)]
        starts = range(0, len(held), len(weights))
        return {n: zip(weights, held[i : i + len(weights)]) for n, i in zip(names, starts)}
    if generation == 2:
        held = [name for name, old in names.items() if old in optimizer.get_slot_names()]
        return {n: [(w, optimizer.get_slot(w, names[n])) for w in weights] for n in held}
    places = getattr(optimizer, "_index_dict", {})
    known = [(w, places[optimizer._var_key(w)]) for w in weights if optimizer._var_key(w) in places]
    lists = {n: getattr(optimizer, n, None) or getattr(optimizer, n[1:], None) for n in names}
    return {n: [(w, slots[place]) for w, place in known] for n, slots in lists.items() if slots}


def described_objectives(model: Any) -> dict[str, Any]:
    """The loss, its weight and the metrics of each output."""
    losses, metrics = (
        getattr(model, "compiled_loss", None),
        getattr(model, "compiled_metrics", None),
    )

    def compiled(name: str) -> Any:
        if hasattr(model, "compiled_loss"):
            return getattr(losses if name == "loss_weights" else metrics, f"_user_{name}", None)
        return getattr(model, f"_compile_{name}", getattr(model, name, None))

    def listed(name: str) -> list[list[Any]]:
        given = compiled(name) or []
        is_flat = isinstance(given, (list, tuple)) and not any(map(tf.nest.is_nested, given))
        groups = [given] * len(names) if is_flat else per_output(given)
        return [list(filter(None, map(_identifier, tf.nest.flatten(group)))) for group in groups]

    def per_output(given: Any) -> list[Any]:
        if hasattr(given, "items"):
            return [given.get(key, given.get(name)) for key, name in zip(keys, names)]
        if isinstance(given, (list, tuple)) and len(given) == len(names):
            return list(given)
        return [next(iter(tf.nest.flatten(given)), None)] * len(names)

    names = list(getattr(model, "output_names", None) or ["output_1"])
    outputs: Any = outputs_of(model) if getattr(model, "outputs", None) else None
    keys = sorted(outputs) if hasattr(outputs, "items") else names
    return {
        "names": names,
        "is_masked": any(
            getattr(t, "_keras_mask", None) is not None for t in tf.nest.flatten(outputs)
        ),
        "losses": list(map(_identifier, per_output(model.loss))),
        "loss_weights": plain(per_output(compiled("loss_weights"))),
        "metrics": listed("metrics"),
        "weighted_metrics": listed("weighted_metrics"),
    }


def _identifier(objective: Any) -> Any:
    function = getattr(objective, "_fn", getattr(objective, "fn", None))
    if left_out in (objective, function):
        return None
    if type(objective).__name__ == "MeanMetricWrapper":
        return {"name": objective.name, "function": _identifier(function)}
    return plain(function if type(objective).__name__ == "LossFunctionWrapper" else objective)
