"""Names the layers and weights of a model so that the names agree between versions of Keras."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any, Iterator, Mapping

import tensorflow as tf

BOOKKEEPING = re.compile(
    r"_(self_.*|.*(trainable|regularization).*|.*_nodes|layers|flattened_layers|operations.*"
    r"|(unconditional_|layer_)?checkpoint_dependencies|unconditional_dependency_names|metrics"
    r"|.*losses|updates|functional|tracker|serialized_attributes)|optimizer|keras_api|variables"
    r"|trainable_variables|compiled_.*|checkpointed_contents"
)
MODEL_NAMES = ("model", "functional", "sequential")


def is_layer(thing: Any) -> bool:
    kinds = {cls.__name__ for cls in type(thing).__mro__}
    return "Layer" in kinds and "Metric" not in kinds


def is_a(thing: Any, *names: str) -> bool:
    """Whether it derives from a class of Keras with one of these names."""
    return any(cls.__name__ in names and is_of_keras(cls) for cls in type(thing).__mro__)


def is_of_keras(definition: Any) -> bool:
    return bool(re.match(r"(tf_)?keras\.|tensorflow(_core)?\.", str(definition.__module__)))


def is_graph(layer: Any) -> bool:
    """Whether it is a model that is wired from layers, with no `call` of the project's."""
    is_wired = is_a(layer, "Sequential", "Functional") or getattr(layer, "_is_graph_network", False)
    return bool(is_wired) and is_of_keras(type(layer).call)


def weights_of(layer: Any) -> list[Any]:
    """Each once, and without the counters of metrics and the tables of lookups."""
    metrics = getattr(layer, "metrics", None) or []
    counters = {id(w) for metric in metrics for w in getattr(metric, "variables", [])}
    found = {id(w): w for w in layer.weights if hasattr(w, "assign") and id(w) not in counters}
    return list(found.values())


def parts_of(holder: Any, path: str = "", above: tuple[int, ...] = ()) -> Iterator[tuple[str, Any]]:
    """All that a layer holds, each under every path of attributes that leads to it."""
    yield path, holder
    for name, part in _children(holder):
        if id(part) not in above:
            yield from parts_of(part, f"{path}/{name}", (*above, id(holder)))


def layers_in(holder: Any) -> list[Any]:
    return list({id(part): part for _, part in parts_of(holder) if is_layer(part)}.values())


def _children(holder: Any) -> Iterator[tuple[str, Any]]:
    if is_layer(holder) and is_graph(holder):
        yield from _ranked([layer for layer in holder.layers if not is_a(layer, "InputLayer")])
    elif is_layer(holder) or isinstance(holder, tf.Module):
        held = ((name, part) for name, part in vars(holder).items() if _may_hold_weights(part))
        yield from ((n.lstrip("_"), part) for n, part in held if not BOOKKEEPING.fullmatch(n))
    elif isinstance(holder, (Mapping, list, tuple)):
        items = holder.items() if isinstance(holder, Mapping) else enumerate(holder)
        yield from ((str(key), part) for key, part in items if _may_hold_weights(part))


def _may_hold_weights(part: Any) -> bool:
    return (
        isinstance(part, (Mapping, list, tuple, tf.Module)) or is_layer(part) or _is_variable(part)
    )


def _is_variable(part: Any) -> bool:
    return isinstance(part, tf.Variable) or is_a(part, "Variable")


def _ranked(layers: list[Any]) -> Iterator[tuple[str, Any]]:
    """Keras numbers its default names in the order of creation, but from different starts."""

    def split(layer: Any) -> tuple[str, int]:
        stem, number = re.findall(r"(?s)^(.*?)(?:_(\d+))?$", layer.name)[0]
        stem = re.sub(r"[\W_]", "", stem)
        return "model" if stem in MODEL_NAMES else stem, int(number or 0)

    ranks: Counter[str] = Counter()
    keys = {}
    for layer in sorted(layers, key=split):
        stem = split(layer)[0]
        keys[id(layer)] = f"{stem}.{ranks[stem]}"
        ranks[stem] += 1
    return ((keys[id(layer)], layer) for layer in layers)


def weight_paths(layer: Any) -> list[tuple[Any, list[str]]]:
    paths: dict[int, list[str]] = {}
    for path, part in parts_of(layer):
        paths.setdefault(id(part), []).append(path)
    return [(weight, paths.get(id(weight), [])) for weight in weights_of(layer)]


def shape_of(tensor: Any) -> tuple[int | None, ...]:
    shape = tensor.shape
    return tuple(shape.as_list() if hasattr(shape, "as_list") else shape)
