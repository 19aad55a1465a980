"""How a test such as `tf.__version__ >= "2"` or `hasattr(tf, "log")` comes out today."""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any

from codemods.api.aliases import is_tensorflow, plain
from codemods.api.snapshot import TODAY, TODAYS_VERSIONS
from codemods.project.names import meanings, qualified
from codemods.project.queries import memoized
from codemods.syntax.assignments import assigned
from codemods.syntax.tree import last_name, module_of

SIGNS = re.compile(
    r"(?i)version|hasattr|theano|cntk|dir\(|tf_?[12]|keras_?[23]|v[12]\b|(?-i:\b[A-Z_]{2,}\b)"
)
VERSION_NAME = re.compile(r"(\w+)\.(__version__|version\.VERSION|VERSION)$")
PARSERS = ("LooseVersion", "StrictVersion", "Version", "parse", "parse_version")
BUILTINS: dict[str, Callable[..., Any]] = {"int": int, "float": float, "str": str, "tuple": tuple}
COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, group: item in group,
    ast.NotIn: lambda item, group: item not in group,
}


MAX_NAMES = 20


class Undecided(Exception):
    """The test depends on more than the version."""


@memoized
def outcome_today(test: ast.expr) -> bool | None:
    """None unless the version of TensorFlow alone decides the test."""
    match test:
        case ast.BoolOp(op=op, values=operands):
            outcomes, decisive = [outcome_today(o) for o in operands], isinstance(op, ast.Or)
            return decisive if decisive in outcomes else None if None in outcomes else not decisive
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return None if (outcome := outcome_today(operand)) is None else not outcome
    if not SIGNS.search(module_of(test).file.line(test.lineno)):
        return None
    evaluation = Evaluation()
    try:
        outcome = bool(evaluation.of(test))
    except (Undecided, ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return None
    return outcome if evaluation.asked_tensorflow else None


def version_today(node: ast.expr) -> str | None:
    """What `tf.__version__` and the like hold today, also through a variable."""
    match = VERSION_NAME.match(plain(qualified(_assigned_once(node) or node) or ""))
    return TODAYS_VERSIONS.get(match[1]) if match else None


def _assigned_once(name: ast.AST) -> ast.expr | None:
    bindings = meanings(name)
    is_variable = len(bindings) == 1 and isinstance(bindings[0], ast.Name)
    return assigned(bindings[0]) if is_variable else None  # type: ignore[arg-type]


class Evaluation:
    def __init__(self) -> None:
        self.asked_tensorflow = False
        self._followed = 0

    def of(self, expression: ast.AST | None) -> Any:
        # A version is held in a global or a local, so what callers pass need not be looked at.
        is_name = isinstance(expression, ast.Name | ast.Attribute)
        found = _assigned_once(expression) if expression and is_name else None
        if found and self._followed < MAX_NAMES:
            self._followed += 1
            return self.of(found)
        match expression:
            case None:
                return None
            case ast.Constant(value=literal):
                return literal
            case ast.Tuple(elts=items) | ast.List(elts=items):
                return tuple(map(self.of, items))
            case ast.Slice(lower=lower, upper=upper, step=None):
                return slice(self.of(lower), self.of(upper))
            case ast.Subscript(value=whole, slice=index):
                return self.of(whole)[self.of(index)]
            case ast.Compare(
                left=left, ops=[ast.In()], comparators=[ast.Call(ast.Name("dir"), [owner])]
            ):
                return self._has(owner, left)
            case ast.Compare(left, [op], [ast.Constant("theano" | "cntk" as lost)]):
                return COMPARISONS[type(op)](self._backend(left), lost)
            case ast.Compare(left=left, ops=[op], comparators=[right]):
                return COMPARISONS[type(op)](self.of(left), self.of(right))
            case ast.Call() as call:
                return self._called(call)
            case ast.Name() | ast.Attribute() as name:
                return self._version(name)
        raise Undecided

    def _called(self, call: ast.Call) -> Any:
        match call.func, call.args:
            case ast.Name("hasattr"), [owner, name]:
                return self._has(owner, name)
            case ast.Name("map"), [ast.Name("int"), items]:
                return tuple(map(int, self.of(items)))
            case ast.Name(name), [argument] if name in BUILTINS:
                return BUILTINS[name](self.of(argument))
            case ast.Attribute(text, "startswith" | "split" as method), arguments:
                result = getattr(self.of(text), method)(*map(self.of, arguments))
                return tuple(result) if isinstance(result, list) else result
            case parser, [text] if last_name(parser) in PARSERS:
                return tuple(map(int, re.findall(r"\d+", self.of(text))))
        raise Undecided

    def _has(self, owner: ast.expr, attribute: ast.expr) -> bool:
        name = qualified(owner)
        if name is None or not is_tensorflow(name):
            raise Undecided
        self.asked_tensorflow = True
        return TODAY.missing_part(f"{name}.{self.of(attribute)}") is None

    def _backend(self, node: ast.expr) -> str:
        """Code may still choose among today's backends, so this serves only for the lost ones."""
        asked = _assigned_once(node) or node
        name = qualified(asked.func if isinstance(asked, ast.Call) else asked)
        if plain(name or "") not in ("keras.backend.backend", "keras.backend._BACKEND"):
            raise Undecided
        self.asked_tensorflow = True
        return "tensorflow"

    def _version(self, node: ast.expr) -> str:
        if (version := version_today(node)) is None:
            raise Undecided
        self.asked_tensorflow = True
        return version
