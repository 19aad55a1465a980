"""Which layers act differently in training."""

import ast
import re

from codemods.api.aliases import plain
from codemods.infer.callees import project_class
from codemods.infer.calls import as_call
from codemods.infer.constants import may_be_true
from codemods.infer.values import Value
from codemods.project.classes import find_method
from codemods.syntax.tree import walk

AUGMENTING = re.compile(r"keras\.layers\..*Random[A-Z]")
MODAL = re.compile(r"keras\.(layers\..*(Dropout|Noise|Batch|Spectral)|applications\.|.*load_model)")


def has_modes(layer: Value) -> bool:
    return is_modal(layer) or is_named(layer, AUGMENTING)


def is_named(layer: Value, pattern: re.Pattern[str]) -> bool:
    call = as_call(layer)
    return bool(call and pattern.match(plain(call.name or "")))


def is_modal(layer: Value) -> bool:
    call = as_call(layer)
    if call is None:
        return False
    if (cls := project_class(call)) and (method := find_method(cls, "call")):
        return any(name.id == "training" for name in walk(method, ast.Name))
    drops = any(may_be_true(call.arguments[n]) for n in call.arguments if n.endswith("dropout"))
    return drops or is_named(call, MODAL) or "KerasLayer" in str(call.name)
