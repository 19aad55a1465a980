"""Rules out the literals that an `if` keeps from a read, as in `if name == "auto": name = ...`."""

import ast
from collections.abc import Iterator
from typing import Any

from codemods.project.names import qualified
from codemods.syntax.reaching import definitions
from codemods.syntax.scopes import Scope
from codemods.syntax.tree import block_of, contains, dotted, kept_on_node, position, scope_of

Condition = tuple[ast.expr, bool]
"""A test, and how it came out."""
DISPLAYS: dict[type, type] = {
    ast.List: list,
    ast.ListComp: list,
    ast.Tuple: tuple,
    ast.Dict: dict,
    ast.DictComp: dict,
    ast.JoinedStr: str,
}
TYPES: dict[str | None, type] = {
    **{kind.__name__: kind for kind in (str, bytes, int, float, bool, list, tuple, dict, set)},
    **dict.fromkeys(("six.string_types", "six.text_type", "basestring"), str),
}
OBJECT_LIBRARIES = ("numpy.ndarray", "tensorflow.", "keras.", "pandas.", "pathlib.")


def conditions(read: ast.Name, binding: ast.AST) -> list[Condition]:
    """The tests of this variable that lie on every way from the binding to the read."""
    return [
        condition
        for branch, condition in tests_before(read)
        if scope_of(binding) is not scope_of(read) or position(binding) < position(branch)
    ]


@kept_on_node
def tests_before(read: ast.Name) -> list[tuple[ast.If | ast.IfExp, Condition]]:
    branches = _branches(scope_of(read)).get(read.id, [])
    return [(branch, condition) for branch in branches for condition in _passed(branch, read)]


def _branches(scope: Scope) -> dict[str, list[ast.If | ast.IfExp]]:
    known: dict[str, Any] = vars(scope)
    if "branches" not in known:
        known["branches"] = {}
        for kind in ast.If, ast.IfExp:
            for branch in scope.nodes(kind):
                for name in set(_subjects(branch.test)):  # type: ignore[attr-defined]
                    known["branches"].setdefault(name, []).append(branch)
    found: dict[str, list[ast.If | ast.IfExp]] = known["branches"]
    return found


def _subjects(test: ast.expr) -> Iterator[str]:
    """The variables that `outcome` can judge this test by."""
    match test:
        case ast.Name(name):
            yield name
        case ast.UnaryOp(ast.Not(), inner) | ast.Compare(inner):
            yield from _subjects(inner)
        case ast.Call(ast.Name("callable" | "isinstance" | "type"), [inner, *_]):
            yield from _subjects(inner)
        case ast.BoolOp(values=parts):
            yield from (name for part in parts for name in _subjects(part))


def _passed(branch: ast.If | ast.IfExp, read: ast.Name) -> Iterator[Condition]:
    for outcome, arm in (True, branch.body), (False, branch.orelse):
        parts: list[Any] = arm if isinstance(arm, list) else [arm]
        if any(contains(part, read) for part in parts):
            yield branch.test, outcome
        elif isinstance(branch, ast.If) and _turns_away(parts, read.id) and _follows(read, branch):
            yield branch.test, not outcome


def _turns_away(block: list[ast.stmt], name: str) -> bool:
    """Whether the variable's value cannot get past the block."""
    assigned = (t for s in block if isinstance(s, ast.Assign) for t in s.targets)
    leaves = bool(block) and isinstance(block[-1], ast.Return | ast.Raise)
    return leaves or name in map(dotted, assigned)


def _follows(read: ast.Name, branch: ast.If) -> bool:
    block = block_of(branch)
    return position(block[-1]) > position(branch) and _end(branch) <= position(read) < _end(
        block[-1]
    )


def _end(statement: ast.stmt) -> tuple[int, int]:
    return statement.end_lineno or 0, statement.end_col_offset or 0


def outcome(test: ast.expr, name: str, origin: ast.AST) -> bool | None:
    """How a test comes out where the variable is this origin, if that can be told."""
    is_constant = isinstance(origin, ast.Constant)
    value = getattr(origin, "value", None)
    kind = type(value) if is_constant else DISPLAYS.get(type(origin))
    if kind is None:
        return None
    match test:
        case ast.UnaryOp(ast.Not(), inner):
            return _negated(outcome(inner, name, origin), True)
        case ast.BoolOp(op, parts):
            found, decisive = (
                [outcome(part, name, origin) for part in parts],
                isinstance(op, ast.Or),
            )
            return decisive if decisive in found else None if None in found else not decisive
        case ast.Name(same) if same == name and is_constant:
            return bool(value)
        case ast.Call(ast.Name("callable"), [ast.Name(same)]) if same == name:
            return False
        case ast.Call(ast.Name("isinstance"), [ast.Name(same), types]) if same == name:
            return _is_one_of(kind, types)
        case ast.Compare(left, [op], [right]):
            is_negated = isinstance(op, ast.IsNot | ast.NotEq | ast.NotIn)
            if is_negated or isinstance(op, ast.Is | ast.Eq | ast.In):
                return _negated(_matches(left, op, right, name, origin, kind), is_negated)
    return None


def _matches(
    left: ast.expr, op: ast.cmpop, right: ast.expr, name: str, origin: ast.AST, kind: type
) -> bool | None:
    match left:
        case ast.Call(ast.Name("type"), [ast.Name(same)]) if same == name and kind is not bool:
            return _is_one_of(kind, right)
        case ast.Name(same) if same == name:
            options: list[Any] = (
                getattr(right, "elts", [None]) if isinstance(op, ast.In | ast.NotIn) else [right]
            )
            if not all(isinstance(option, ast.Constant) for option in options):
                return None
            if isinstance(origin, ast.Constant):
                is_identity = isinstance(op, ast.Is | ast.IsNot)
                same_type = (o.value for o in options if not is_identity or type(o.value) is kind)
                return origin.value in same_type
            return None if kind is str and any(type(o.value) is str for o in options) else False
    return None


def _is_one_of(kind: type, types: ast.expr) -> bool | None:
    found: list[bool | None] = []
    for node in getattr(types, "elts", [types]):
        is_shadowed = isinstance(node, ast.Name) and definitions(node)
        name = qualified(node) or (None if is_shadowed else dotted(node))
        if name in TYPES:
            found.append(issubclass(kind, TYPES[name]))
        else:
            found.append(False if name and name.startswith(OBJECT_LIBRARIES) else None)
    return True if True in found else None if None in found else False


def _negated(known: bool | None, is_negated: bool) -> bool | None:
    return None if known is None else known != is_negated
