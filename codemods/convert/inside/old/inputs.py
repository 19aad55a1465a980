"""Makes up inputs that reach what a model does: its vocabularies, its embeddings and its masks."""

from __future__ import annotations

from typing import Any, Iterator, NamedTuple

import numpy as np
import tensorflow as tf

from codemods.convert.inside.anatomy import is_a, is_graph, layers_in, shape_of, weights_of
from codemods.convert.inside.failures import Cannot
from codemods.convert.inside.old.description import LOOKUPS, structure_of
from codemods.convert.inside.old.runtime import nodes_of

OPEN_SIZES = (12, 32, 64, 128, 224, 256, 1)
"""Tried in turn for an axis that takes any size."""
STRANGE_WORDS = ["Zzyzx", "it's,", "ÉTÉ!"]


class Slot(NamedTuple):
    """One input, and the first layers that make something of its values."""

    shape: tuple[int | None, ...]
    dtype: str
    readers: list[Any]

    @property
    def limits(self) -> list[int]:
        """How many tokens it may have. With none, it holds measurements."""
        names = ("input_dim", "num_tokens", "max_tokens")
        tables = (r for r in self.readers if is_a(r, "Embedding", "CategoryEncoding"))
        sizes = {getattr(table, name, None) for table in tables for name in names}
        found = sorted(filter(None, sizes), reverse=True)
        if self.dtype.startswith("float"):
            return found
        return [*found, {"uint8": 256, "bool": 2}.get(self.dtype, 10), 2]


def given(path: str, model: Any) -> tuple[Any, list[Any]]:
    """The inputs and the targets in a `.npz` file, whose targets are named y, y0, y1 and so on."""
    with np.load(path, allow_pickle=False) as file:
        arrays = {name: _as_fed(file[name]) for name in file.files}
    is_target = {name: name.rstrip("0123456789_") == "y" for name in arrays}
    names = list(getattr(model, "input_names", None) or [])
    targets = [arrays.pop(n) for n in sorted(arrays) if is_target[n] and n not in names]
    if names and len(names) != len(arrays):
        raise Cannot(f"--inputs holds {', '.join(arrays)}, but the model takes {', '.join(names)}")
    flat = [arrays[name] for name in names] if set(names) == set(arrays) else [*arrays.values()]
    if names and is_graph(model):
        flat = [x.astype(t.dtype.as_numpy_dtype) for x, t in zip(flat, model.inputs)]
        return tf.nest.pack_sequence_as(structure_of(model), flat), targets
    return flat[0] if len(flat) == 1 else flat, targets


def _as_fed(array: Any) -> Any:
    if array.dtype.kind in "SU":
        return array.astype(str).astype(object)
    return array.astype("float32") if array.dtype == "float64" else array


def attempts(model: Any, called_with: Any) -> Iterator[list[Any]]:
    """Lists of batches. The first that the model takes is the one to use."""
    structure, slots = _slots(model, called_with)
    is_open = any(None in slot.shape[1:] for slot in slots)
    is_masked = any(is_a(layer, "Masking") for layer in layers_in(model))
    is_padded = is_masked or any(slot.limits or slot.dtype == "string" for slot in slots)
    for size in OPEN_SIZES if is_open else OPEN_SIZES[:1]:
        for level in range(max(1, *(len(slot.limits) for slot in slots))):
            shapes = [tuple(size if n is None else n for n in slot.shape[1:]) for slot in slots]
            rows = 8 if max(map(np.prod, shapes)) < 50_000 else 2
            random = np.random.RandomState(0)
            batches = [
                [
                    _values(slot, (slot.shape[0] or rows, *shape), level, kind, random)
                    for slot, shape in zip(slots, shapes)
                ]
                for kind in ["uniform", "normal", "padded"][: 2 + is_padded]
            ]
            yield [tf.nest.pack_sequence_as(structure, batch) for batch in batches]


def _slots(model: Any, called_with: Any) -> tuple[Any, list[Slot]]:
    if getattr(model, "_is_graph_network", False) and model.inputs:
        structure = structure_of(model)
        tensors = tf.nest.flatten(structure)
        return structure, [Slot(shape_of(t), t.dtype.name, _readers(model, t)) for t in tensors]
    structure = called_with if called_with is not None else _saved_spec(model)
    if structure is None:
        raise Cannot("nothing shows what inputs the model takes; pass --inputs")
    if _is_shape(structure):
        structure = tf.TensorSpec(structure)
    elif isinstance(structure, (list, tuple)) and all(map(_is_shape, structure)):
        structure = list(map(tf.TensorSpec, structure))
    readers = layers_in(model)
    dtypes = [tf.as_dtype(t.dtype).name for t in tf.nest.flatten(structure)]
    has_integers = any("int" in dtype for dtype in dtypes)
    return structure, [
        Slot(
            (None, *shape_of(tensor)[1:]) if not model.stateful else shape_of(tensor),
            dtype.replace("float64", "float32"),
            [] if has_integers and "float" in dtype else readers,
        )
        for tensor, dtype in zip(tf.nest.flatten(structure), dtypes)
    ]


def _saved_spec(model: Any) -> Any:
    return model._get_save_spec() if hasattr(model, "_get_save_spec") else None


def _is_shape(thing: Any) -> bool:
    is_list = isinstance(thing, (list, tuple))
    return isinstance(thing, tf.TensorShape) or (
        is_list and all(size is None or isinstance(size, int) for size in thing)
    )


def _readers(model: Any, tensor: Any) -> list[Any]:
    reached, found = {id(tensor)}, []
    for node in nodes_of(model):
        places = [place for place, read in enumerate(node.inputs) if id(read) in reached]
        layer = node.layer.layer if is_a(node.layer, "TimeDistributed") else node.layer
        if not places:
            continue
        if getattr(layer, "_is_graph_network", False) and len(layer.inputs) == len(node.inputs):
            found += [r for place in places for r in _readers(layer, layer.inputs[place])]
        else:
            found += layers_in(layer)
        if not weights_of(layer) and not is_a(layer, *LOOKUPS, "Hashing", "Discretization"):
            reached.update(map(id, tf.nest.flatten(node.outputs)))
    return found


def _values(slot: Slot, shape: tuple[int, ...], level: int, kind: str, random: Any) -> Any:
    lookups = [reader for reader in slot.readers if is_a(reader, *LOOKUPS)]
    words = [word for lookup in lookups for word in lookup.get_vocabulary()]
    padding: Any = next((r.mask_value for r in slot.readers if is_a(r, "Masking")), 0)
    if slot.dtype == "string":
        words = [w.decode() if isinstance(w, bytes) else str(w) for w in words if w]
        longest = 6 if any(is_a(lookup, "TextVectorization") for lookup in lookups) else 1
        pool = [*random.choice(words or ["a", "b"], 24), *STRANGE_WORDS]
        lengths = random.randint(1, longest + 1, int(np.prod(shape)))
        values = np.array([" ".join(random.choice(pool, n)) for n in lengths], object).reshape(
            shape
        )
        padding = ""
    elif words:
        values = random.choice([*words, max(words) + 1], shape).astype(slot.dtype)
    elif slot.limits:
        limit = slot.limits[min(level, len(slot.limits) - 1)]
        values = random.randint(limit > 2, limit, shape).astype(slot.dtype)
    else:
        draw = random.standard_normal if kind == "normal" else random.random_sample
        values = draw(shape).astype(slot.dtype)
    if kind == "padded" and len(shape) > 1:
        steps = shape[1] // 3 or shape[1] // 2
        values[0::4, shape[1] - steps :] = values[1::4, :steps] = padding
        values[2::4, steps : 2 * steps] = padding
    return values
