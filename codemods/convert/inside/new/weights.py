"""Gives each of today's weights the value of its old counterpart."""

from __future__ import annotations

from typing import Any

from codemods.convert.inside.anatomy import is_a, layers_in, shape_of, weight_paths
from codemods.convert.inside.failures import Cannot
from codemods.convert.inside.store import Store


def assign(layer: Any, old_weights: list[dict[str, Any]], store: Store) -> dict[str, Any]:
    """The weights by the file of each. They pair by their attributes, and failing that in order."""
    is_lookup = is_a(layer, "TextVectorization", "IndexLookup")
    free = {id(w): (w, paths) for w, paths in ([] if is_lookup else weight_paths(layer))}
    by_path = {path: weight for weight, paths in free.values() for path in paths}
    paired = {}
    for old in old_weights:
        found = (by_path[path] for path in old["paths"] if path in by_path)
        weight = next((w for w in found if id(w) in free and shape_of(w) == old["shape"]), None)
        if weight is not None:
            paired[old["file"]] = free.pop(id(weight))[0]
    for old in (old for old in old_weights if old["file"] not in paired):
        alike = [weight for weight, _ in free.values() if shape_of(weight) == old["shape"]]
        if not alike:
            raise Cannot(f"{layer.name} has no place today for {old['name']}, of {old['shape']}")
        paired[old["file"]] = free.pop(id(alike[0]))[0]
    for weight, _ in free.values():
        raise Cannot(f"the file has nothing for {weight.path}, of {shape_of(weight)}")
    for file, weight in paired.items():
        weight.assign(store.get(file))
    for inner in layers_in(layer):
        if is_a(inner, "Normalization"):
            inner.finalize_state()
    return paired
