"""A recurrent layer with several results now returns a tuple, where it returned a list.

So `[output] + result[1:]` and `result.pop(0)` raise. The fix makes a list of the result.
"""

import ast
from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer.calls import Call, calls_making
from codemods.infer.constants import constants
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import parent

rule = Rule("recurrent-result", __doc__)

BIDIRECTIONAL = "keras.layers.Bidirectional"
RECURRENT = [f"keras.layers.{name}" for name in ("RNN", "SimpleRNN", "GRU", "LSTM", "ConvLSTM2D")]
OF_LISTS = ("append", "extend", "insert", "pop", "reverse")


@rule.on_application("keras.layers.RNN", BIDIRECTIONAL)
def used_as_list(node: ast.Call) -> Iterator[Finding]:
    is_unpacked = isinstance(above := parent(node), ast.Assign) and not any(
        isinstance(target, ast.Name | ast.Attribute) for target in above.targets
    )
    several = [] if is_unpacked else has_several(Value(node.func))
    if any(several) and needs_list(node) and not era_of(node).is_current:
        fix = Fix(replace(node, code("list({result})", result=node))) if all(several) else None
        yield Finding(node, "this layer now returns a tuple; make a list of it", fix)


def has_several(layer: Value) -> list[bool]:
    """For each way in which the layer may be made, whether it has more than one result."""
    found = []
    for made in calls_making(layer, BIDIRECTIONAL, *RECURRENT):
        inner = made.argument("layer") if made.calls(BIDIRECTIONAL) else None
        if inner and None in constants(made.argument("merge_mode")):
            found.append(True)
        else:
            found += has_several(inner) if inner else returns_state(made)
    return found


def returns_state(layer: Call) -> list[bool]:
    return list(map(bool, constants(layer.argument("return_state")))) or [False]


def needs_list(result: ast.expr) -> bool:
    for use in uses(result):
        match above := parent(use):
            case ast.Subscript(whole, index, context) if whole is use:
                is_part = isinstance(index, ast.Slice) and is_added(above)
                if is_part or not isinstance(context, ast.Load):
                    return True
            case ast.Attribute(attr=name) if name in OF_LISTS:
                return True
            case _ if is_added_here(use):
                return True
    return False


def is_added(part: ast.expr) -> bool:
    return any(map(is_added_here, [part, *uses(part)]))


def is_added_here(use: ast.expr) -> bool:
    match parent(use):
        case ast.BinOp(left, ast.Add(), right):
            return must_be(right if left is use else left, Kind.LIST)
    return False
