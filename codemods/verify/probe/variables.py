"""Finds the variables of a model, and reads and writes them on any version."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Any, Iterator, Mapping

import tensorflow as tf

from .arrays import to_numpy
from .frames import is_support
from .seeds import LIBRARIES
from .trace import Array, Origin

OWN_LISTS = re.compile(r"_(non_)?trainable_(weights|variables)|_states")
NOT_PARTS = ("Metric", "SeedGenerator", "Optimizer", "OptimizerV2", "Loss")
RECURRENT = ("RNN", "NestedRNN")
"""The second is support code, in place of the first."""
LONGEST_LIST = 2000
MADE = "_tfmod_made"


@dataclass(frozen=True)
class Made:
    """When a layer was made, and on which line. The layer holds it under `MADE`."""

    serial: int = 0
    line: str = ""


@dataclass
class Variable:
    variable: Any
    name: str
    layer: Origin = field(default_factory=Origin)
    owner: Any = None
    session: Any = None

    @property
    def identity(self) -> tuple[int, int]:
        return id(underlying(self.variable)), id(self.session)

    def read(self) -> Array | None:
        """None while it has no value."""
        try:
            if self.session:
                return to_numpy(self.session.run(self.variable))
            value = to_numpy(underlying(self.variable))
            # One that was made while tracing reads as empty until it is initialized.
            return value if value.size else None
        except (tf.errors.OpError, RuntimeError, NotImplementedError, TypeError, ValueError):
            return None

    def write(self, value: Array) -> None:
        if self.session:
            initializer = self.variable.initializer
            self.session.run(initializer, {initializer.inputs[1]: value})
        else:
            variable = underlying(self.variable)
            variable.assign(tf.cast(value, variable.dtype))


def underlying(variable: Any) -> Any:
    """The TensorFlow variable inside one of Keras 3, or inside one that casts itself."""
    if is_a(variable, "KerasVariable") or is_keras3_variable(variable):
        return variable if variable._value is None else variable._value
    return variable._variable if is_a(variable, "AutoCastVariable") else variable


def is_keras3_variable(value: Any) -> bool:
    return is_a(value, "Variable") and hasattr(value, "path") and hasattr(value, "_value")


def is_variable(value: Any) -> bool:
    return isinstance(value, tf.Variable) or is_keras3_variable(value)


def is_a(value: Any, *class_names: str) -> bool:
    """Up to three Keras libraries are loaded at once, so their classes are known by name."""
    return any(cls.__name__ in class_names for cls in type(value).__mro__)


def is_library(value: Any) -> bool:
    return type(value).__module__.partition(".")[0] in LIBRARIES


def class_behind(layer: Any) -> type:
    """Its class, or that of Keras which support code varies and is named after."""
    own = type(layer)
    base = next(cls for cls in own.__mro__ if not is_support(cls.__module__))
    return base if own.__name__.endswith(base.__name__) and base.__name__ != "Layer" else own


def short_name(variable: Any) -> str:
    return str(variable.name).partition(":")[0].rpartition("/")[2]


def origin_of(layer: Any) -> Origin:
    name, kind = str(getattr(layer, "name", "")), type(layer).__name__
    stem = re.sub(r"[_\d]", "", name).lower()
    is_automatic = stem in (re.sub(r"[_\d]", "", kind).lower(), "model", "functional", "")
    return Origin(name, kind, not is_automatic, line=vars(layer).get(MADE, Made()).line)


def variables_of(roots: list[Any], session: Any = None) -> list[Variable]:
    """All that the roots hold, tracked by Keras or not, in the order that their layers were made.

    That order, unlike `model.weights`, does not change when a layer is put round an operation.
    """
    layers: dict[int, tuple[Any, Origin]] = {}
    for root in roots:
        if not is_variable(root):
            _gather(root, "", None, layers)
    in_order = sorted(layers.values(), key=lambda pair: vars(pair[0]).get(MADE, Made()).serial)
    found = [
        Variable(variable, name, origin, layer, session)
        for layer, origin in in_order
        for name, variable in _own_variables(layer)
    ]
    loose = [
        Variable(root, short_name(root), session=session) for root in roots if is_variable(root)
    ]
    distinct: dict[tuple[int, int], Variable] = {}
    for variable in found + loose:
        distinct.setdefault(variable.identity, variable)
    return list(distinct.values())


def _gather(layer: Any, role: str, parent: Origin | None, found: dict[int, Any]) -> None:
    if id(layer) in found:
        return
    origin = replace(origin_of(layer), role=role, within=parent.prefix if parent else "")
    if parent and role == "cell":
        origin = replace(parent, kind=origin.kind)
    found[id(layer)] = layer, origin
    for name, part in _attributes(layer):
        if (is_a(part, "Layer") or isinstance(part, tf.Module)) and not is_a(part, *NOT_PARTS):
            _gather(part, "" if name.startswith("_") else name, origin, found)


def _own_variables(layer: Any) -> list[tuple[str, Any]]:
    held = [(name, part) for name, part in _attributes(layer) if is_variable(part)]
    public = [(name, part) for name, part in held if not name.startswith("_")]
    listed = [(short_name(v), v) for name, v in held if OWN_LISTS.match(name)]
    if is_a(layer, "Normalization"):  # Only Keras 2 keeps its count of the rows adapted to.
        return [(name, part) for name, part in public + listed if name != "count"]
    return public + listed if is_a(layer, "Layer") else held


def _attributes(layer: Any) -> Iterator[tuple[str, Any]]:
    """What it holds, also in containers. Public names come first."""
    for name, value in sorted(vars(layer).items(), key=lambda pair: pair[0].startswith("_")):
        yield from _flattened(name, value, 3)


def _flattened(name: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, (list, tuple, Mapping)):
        yield name, value
    elif depth and len(value) <= LONGEST_LIST:
        for key, part in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _flattened(
                f"{name}.{key if isinstance(key, (str, int)) else ''}", part, depth - 1
            )
