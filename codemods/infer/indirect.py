"""Calls that reach a library's function or class by a variable, a table, `getattr` or `partial`."""

import ast
from collections.abc import Iterator
from functools import cached_property

from codemods.api.aliases import canonical, is_class, is_keras, is_module, plain, symbols
from codemods.infer.callees import is_partial
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import UNKNOWN, constant, constants
from codemods.infer.models.python import builtin
from codemods.infer.solver import infer, search
from codemods.infer.uses import uses_where
from codemods.infer.values import Unknown, Value
from codemods.project.guards import is_bypassed
from codemods.project.names import is_choice, qualified
from codemods.project.references import Reference
from codemods.syntax.tree import call_given, call_of, implied, module_of, parent

MAX_PARTIALS = 3
MAX_MODULE_STEPS = 20_000
"""A module that is handed round, as `backend` often is, may serve a whole project."""
ANY_OF = {"keras.optimizers": "Adam"}
"""The class that stands for all of a module's, where `getattr` picks one at run time."""


class Partial(Call):
    """A call to `functools.partial`, as one to the function that it wraps."""

    @cached_property
    def positional(self) -> list[ast.expr]:
        return self.node.args[1:]

    @property
    def written(self) -> list[Argument]:
        return super().written[1:]


class IndirectCall(Call):
    """Its arguments include those that any `partials` gave ahead of it, the innermost first."""

    def __init__(
        self, node: ast.Call, name: str, source: ast.expr, partials: tuple[ast.Call, ...] = ()
    ) -> None:
        super().__init__(node, name=name)
        self.source, self.partials = source, [Partial(made, name=name) for made in partials]

    def bound_arguments(self) -> dict[str, Argument]:
        found: dict[str, Argument] = {}
        taken = 0
        for partial in self.partials:
            found |= partial.bind(partial.positional, skip=taken)
            taken += len(partial.positional)
        return found | self.bind(self.positional, skip=taken)

    def argument(self, *names: str, position: int | None = None) -> Argument | None:
        given = super().argument(*names)
        return given or (None if position is None else next(iter(self.placed[position:]), None))

    @property
    def placed(self) -> list[Argument]:
        found: list[Argument] = []
        for partial in self.partials:
            found += partial.placed
            if len(partial.placed) < len(partial.positional):
                return found
        return found + super().placed

    @property
    def written(self) -> list[Argument]:
        return [*(a for partial in self.partials for a in partial.written), *super().written]

    @cached_property
    def hiding(self) -> list[ast.expr]:
        return [node for call in [*self.partials, Call(self.node)] for node in call.hiding]

    @cached_property
    def other_callees(self) -> set[str | None]:
        names = callee_names(Value(self.node.func))
        return {name for name in names if not name or canonical(name) != canonical(self.name or "")}


class BoundCall(IndirectCall):
    """A call to a method that was taken from its object earlier, as in `partial(model.fit, x)`."""

    source: ast.Attribute

    @property
    def method(self) -> str:
        return self.source.attr

    @property
    def receiver(self) -> Value:
        return Value(self.source.value)


def bound_calls(method: ast.Attribute) -> Iterator[BoundCall]:
    """The later calls to a method of a library's class that is not called here."""
    if call_of(method) or not isinstance(method.ctx, ast.Load) or qualified(method):
        return
    if name := Call(implied(ast.Call(method, [], []), method)).name:
        for call, partials in _calls_to(method, ()):
            yield BoundCall(call, name, method, partials)


def indirect_calls(reference: Reference) -> Iterator[IndirectCall]:
    """The later calls to what is named here, as in `{"adam": Adam}[name](lr=0.1)`."""
    node = reference.node
    if isinstance(node, ast.alias) or isinstance(parent(node), ast.ClassDef):
        return
    if not is_choice(node) and not is_bypassed(node):
        yield from _calls_through(node, reference.name)


def callee_names(callee: Value) -> list[str | None]:
    """All that a call may run: a library's object by its name, and anything else as None."""
    return [name for origin in search(callee, _wrapped) for name in _names(origin)]


def _picked_by(call: ast.AST) -> list[str]:
    """The library's objects that `getattr(module, name)` is seen to give."""
    match call:
        case ast.Call(func, [module, member, *_]) if builtin(func) == "getattr":
            owners = filter(None, (qualified(origin.node) for origin in infer(module)))
            return [name for owner in owners for name in _members(owner, member)]
    return []


def _members(module: str, member: ast.expr) -> list[str]:
    """An unknown name may be that of any of Keras's classes that the file spells."""
    names = [f"{module}.{name}" for name in constants(member) if str(name).isidentifier()]
    if _is_listed(member) or not is_keras(module):
        return names
    if plain(module) in ANY_OF:
        return [*names, f"{module}.{ANY_OF[plain(module)]}"]
    words = filter(str.isidentifier, module_of(member).strings)
    spelt = (f"{module}.{name}" for word in words for name in (word, word.upper()))
    return list(dict.fromkeys([*names, *filter(is_class, spelt)]))


def _is_listed(member: ast.expr) -> bool:
    return infer(member).must(lambda origin: constant(origin) is not UNKNOWN)


def _calls_through(source: ast.expr, name: str) -> Iterator[IndirectCall]:
    if is_module(name):
        for member, inner in members_read(source, name):
            yield from _calls_through(member, inner)
    elif any(symbol.kind in ("class", "function") for symbol in symbols(name)):
        for call, partials in _calls_to(source, ()):
            yield IndirectCall(call, name, source, partials)


def members_read(module: ast.expr, name: str) -> Iterator[tuple[ast.expr, str]]:
    """What is taken from a module by `getattr`, or after it has been handed on."""
    for use in uses_where(module, _is_looked_into, MAX_MODULE_STEPS):
        above = parent(use)
        if isinstance(above, ast.Attribute) and not qualified(above):
            yield above, f"{name}.{above.attr}"
        elif isinstance(above, ast.Call) and above.args[:1] == [use]:
            yield from ((above, picked) for picked in _picked_by(above))


def _is_looked_into(use: ast.expr) -> bool:
    return isinstance(parent(use), ast.Attribute | ast.Call)


def _calls_to(
    callee: ast.expr, partials: tuple[ast.Call, ...]
) -> Iterator[tuple[ast.Call, tuple[ast.Call, ...]]]:
    for use in uses_where(callee, _may_be_called):
        taker = call_given(use)
        if (call := call_of(use)) and (not qualified(use) or is_choice(use)):
            yield call, partials
        elif taker and is_partial(taker) and taker.args[0] is use:
            if taker not in partials and len(partials) < MAX_PARTIALS:
                yield from _calls_to(taker, (*partials, taker))


def _may_be_called(use: ast.expr) -> bool:
    taker = call_given(use)
    return bool(call_of(use) or (taker and is_partial(taker)))


def _wrapped(origin: Value) -> list[Value]:
    node = origin.node
    return [origin.at(node.args[0])] if isinstance(node, ast.Call) and is_partial(node) else []


def _names(callee: Value) -> list[str | None]:
    match node := callee.node:
        case _ if isinstance(callee, Unknown):
            return [None]
        case ast.Constant():
            return []
        case ast.Call() if is_partial(node):
            return []
        case ast.Call(args=[_, member, *_]) if picked := _picked_by(node):
            stands_for_all = plain(picked[0]).rpartition(".")[0] in ANY_OF
            return [*picked] if _is_listed(member) or stands_for_all else [*picked, None]
        case ast.Attribute(owner, attr) if not qualified(node):
            modules = (qualified(origin.node) for origin in infer(callee.at(owner)))
            return [module and f"{module}.{attr}" for module in modules]
    return [qualified(node)]
