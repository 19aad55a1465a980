"""Calls that reach one of Keras's classes by way of a variable, a table or a `partial`."""

import ast
from collections.abc import Iterator
from functools import cached_property

from codemods.api.aliases import KERAS, canonical, is_class, plain
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.solver import infer
from codemods.infer.uses import uses
from codemods.project.names import qualified
from codemods.project.references import Reference
from codemods.syntax.tree import call_of, dotted, module_of, parent

ANY_OF = {"keras.optimizers": "Adam"}
"""The class that stands for all of a module's, where `getattr` picks one at run time."""


class IndirectCall(Call):
    """Its arguments include those that a `partial` gave ahead of it."""

    def __init__(
        self, node: ast.Call, name: str, source: ast.expr, partial: ast.Call | None = None
    ) -> None:
        super().__init__(node, name=name)
        self.source, self.partial = source, partial

    @cached_property
    def arguments(self) -> dict[str, Argument]:
        if self.partial is None:
            return super().arguments
        ahead = Call(self.partial, name=self.name).bind(self.partial.args[1:])
        return ahead | self.bind(self.positional, skip=len(self.partial.args) - 1)

    @property
    def written(self) -> list[Argument]:
        ahead = Call(self.partial, name=self.name).written[1:] if self.partial else []
        return [*ahead, *super().written]

    @property
    def unpacks(self) -> bool:
        return super().unpacks or bool(self.partial and Call(self.partial).unpacks)

    @property
    def has_other_callees(self) -> bool:
        is_picked = isinstance(self.source, ast.Call) and constant(self.source.args[1]) is UNKNOWN
        stands_for_all = self.calls(*(f"{module}.{name}" for module, name in ANY_OF.items()))
        return (is_picked and not stands_for_all) or len(infer(self.node.func)) > 1


def indirect_calls(reference: Reference) -> Iterator[IndirectCall]:
    """The later calls to what is named here, as in `{"adam": Adam}[name](lr=0.1)`."""
    node, above = reference.node, parent(reference.node)
    if isinstance(node, ast.alias) or isinstance(above, ast.ClassDef):
        return
    if not KERAS.match(canonical(reference.name)):
        return
    if isinstance(above, ast.Call) and dotted(above.func) == "getattr" and len(above.args) > 1:
        for name in _picked(reference.name, above.args[1]):
            yield from _calls_to(above, name)
    elif is_class(reference.name) or ".regularizers." in reference.name:
        yield from _calls_to(node, reference.name)


def _picked(module: str, member: ast.expr) -> list[str]:
    """The members that `getattr` may pick. An unknown one may be any that the file spells."""
    names = [constant(found) for found in infer(member)]
    if UNKNOWN in names and plain(module) in ANY_OF:
        names.append(ANY_OF[plain(module)])
    elif UNKNOWN in names:
        words = (c.value for c in module_of(member).nodes(ast.Constant) if type(c.value) is str)
        names += [name for word in words for name in (word, word.upper())]
    members = dict.fromkeys(f"{module}.{name}" for name in names if str(name).isidentifier())
    return [name for name in members if is_class(name)]


def _calls_to(source: ast.expr, name: str) -> Iterator[IndirectCall]:
    for use in uses(source):
        taker = parent(use)
        if (call := call_of(use)) and not qualified(use):
            yield IndirectCall(call, name, source)
        elif isinstance(taker, ast.Call) and qualified(taker.func) == "functools.partial":
            if taker.args[0] is use:
                later = filter(None, map(call_of, uses(taker)))
                yield from (IndirectCall(call, name, source, taker) for call in later)
