"""What a rule is made of: triggers, findings and fixes. `edits.py` has the edits."""

import ast
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from codemods.edits import Edit
from codemods.infer.calls import Call
from codemods.infer.values import Value
from codemods.project.project import Module
from codemods.project.references import Reference

T = TypeVar("T")


class Fix:
    """Edits that are applied together or not at all. An assumption makes the fix unsafe."""

    def __init__(self, *edits: Edit, assumes: str | None = None) -> None:
        self.edits, self.assumes = edits, assumes


@dataclass(frozen=True)
class Finding:
    """Code that fails or computes other numbers today: the cause, a semicolon, the next step."""

    at: Value | ast.AST
    message: str
    fix: Fix | None = None
    covers: Sequence[ast.AST] = ()
    """Names and keywords besides `at` that this accounts for, so generic rules stay quiet."""
    unless_covered: Sequence[ast.AST] = ()
    """Drop this finding if others account for all of these, as an import's uses do for it."""
    silent: bool = False
    """The code runs, so the only symptom is other numbers."""
    training_only: bool = False
    """As for a whole `Rule`, where its other findings do change predictions."""

    @property
    def node(self) -> ast.AST:
        return self.at.node if isinstance(self.at, Value) else self.at


class Note(Finding):
    """Advice on code that works. It never changes the exit status."""


class Undecided(Finding):
    """A value that a rule depends on and the code does not show. The message is the reason.

    These are counted, and listed on request. The engine makes one for each argument that a check
    asks about in vain, so a rule needs its own only for other kinds of value.
    """


Check = Callable[[T], Iterable[Finding]]
Register = Callable[[Check[T]], Check[T]]
NameTest = Callable[[str], object]
"""Picks names that are too many to list. It is asked once for each, so must see nothing else."""
TriggerKind = Literal[
    "call",
    "method",
    "application",
    "builtin",
    "keyword",
    "reference",
    "attribute",
    "subclass",
    "node",
    "module",
]


@dataclass(frozen=True)
class Trigger:
    rule: "Rule"
    kind: TriggerKind
    keys: tuple[Any, ...]
    check: Check[Any]
    when: NameTest | None = None


class Rule:
    """A named group of checks. A generic rule yields to any other that covers the same node.

    With `training_only`, its silent findings and its notes leave alone what a model computes from
    given weights, so `--keep predictions` passes over them. Code that raises is always a finding.
    """

    def __init__(
        self, name: str, doc: str | None, generic: bool = False, training_only: bool = False
    ) -> None:
        self.name, self.doc, self.generic = name, (doc or "").strip(), generic
        self.training_only = training_only
        self.triggers: list[Trigger] = []

    @property
    def summary(self) -> str:
        return " ".join(self.doc.partition("\n\n")[0].split())

    def on_call(self, *names: str, when: NameTest | None = None) -> Register[Call]:
        """Check calls to these library functions or classes, under any alias; with none, to all.

        A subclass's `super().__init__(...)` counts as a call to the class.
        """
        return self._on("call", names, when)

    def on_method(self, *names: str) -> Register[Call]:
        """Check method calls, given as `keras.Model.fit`; with no name, those of any library class.

        A name that starts with a dot, like `.fit`, matches whatever the receiver is.
        """
        return self._on("method", names)

    def on_application(self, *names: str) -> Register[ast.Call]:
        """Check calls like `layer(x)`, to what may be an instance of these library classes."""
        return self._on("application", names)

    def on_builtin(self, *names: str) -> Register[ast.Call]:
        """Check calls that are spelt like these functions of Python's, such as `isinstance`."""
        return self._on("builtin", names)

    def on_keyword(self, *names: str, when: NameTest | None = None) -> Register[ast.keyword]:
        """Check each `name=` in any call, and those that a known `**options` gives."""
        return self._on("keyword", names, when)

    def on_reference(self, *names: str, when: NameTest | None = None) -> Register[Reference]:
        """Check each mention of these library objects, imports included; with none, of all."""
        return self._on("reference", names, when)

    def on_attribute(self, *names: str, when: NameTest | None = None) -> Register[ast.Attribute]:
        """Check each `something.name`, read or written."""
        return self._on("attribute", names, when)

    def on_subclass(self, *names: str) -> Register[ast.ClassDef]:
        """Check the project's classes that descend from these library classes."""
        return self._on("subclass", names)

    def on_node(self, kind: type[T]) -> Register[T]:
        """Check every node of one type."""
        return self._on("node", (kind,))

    def on_module(self, check: Check[Module]) -> Check[Module]:
        """Check each file once."""
        register: Register[Module] = self._on("module", ())
        return register(check)

    def _on(
        self, kind: TriggerKind, keys: tuple[Any, ...], when: NameTest | None = None
    ) -> Register[T]:
        def register(check: Check[T]) -> Check[T]:
            self.triggers.append(Trigger(self, kind, keys, check, when))
            return check

        return register
