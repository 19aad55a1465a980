"""One file's syntax, parsed on demand.

Each way in notes what was asked for, so that an edit to another part of the file leaves the answer
standing. `differences.py` works out which of these lookups an edit touches.
"""

import ast
import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from codemods.project.queries import RUNNING
from codemods.sources.parsing import parse
from codemods.sources.source import Source
from codemods.syntax.scopes import Index, Scope, bound_name
from codemods.syntax.tree import N, dotted, scope_of

if TYPE_CHECKING:
    from codemods.project.project import Project

MARKER = "# tfmod: converted from Python 2, where / rounded integers down"
Lookup = tuple[str, ...]
"""A module's file, then a name, a string or a type of node, unless it is for the whole."""


class Module:
    def __init__(self, source: Source, project: "Project") -> None:
        self.path, self.project, self.answers = source.path, project, project.answers
        self.file = source
        """For the text of a node that is already in hand. Anything else reads `source`."""
        self.key = os.fspath(source.path)
        self.whole: Lookup = (self.key,)

    @cached_property
    def index(self) -> Index:
        """Only for `syntax/` and `differences.py`, as it notes nothing."""
        self.project.parsed_size += len(self.file.text)
        return Index(parse(self.file), self)

    @property
    def source(self) -> Source:
        RUNNING[-1].looked_at.append(self.whole)
        return self.file

    @property
    def tree(self) -> ast.Module:
        RUNNING[-1].looked_at.append(self.whole)
        return self.index.tree

    @property
    def scope(self) -> Scope:
        return scope_of(self.tree)

    def nodes(self, kind: type[N]) -> list[N]:
        """Every node of one type, outer ones first."""
        RUNNING[-1].looked_at.append((self.key, f"<{kind.__name__}>"))
        return self.index.by_type.get(kind, [])

    def reads(self, name: str) -> list[ast.Name]:
        RUNNING[-1].looked_at.append((self.key, name))
        return self.index.reads.get(name, [])

    def attributes(self, name: str) -> list[ast.Attribute]:
        """Every `something.name`, read or written."""
        RUNNING[-1].looked_at.append((self.key, name))
        return self.index.attributes.get(name, [])

    def literals(self, text: str) -> list[ast.Constant]:
        RUNNING[-1].looked_at.append((self.key, text))
        return self.index.strings.get(text, [])

    def scope_binding(self, name: str) -> Scope | None:
        """The global scope, if it binds this name."""
        RUNNING[-1].looked_at.append((self.key, name))
        scope = scope_of(self.index.tree)
        return scope if name in scope.bindings else None

    def aliases_of(self, name: str) -> list[str]:
        """The other names that `import ... as` gives to this one."""
        RUNNING[-1].looked_at.append((self.key, name))
        return [bound_name(alias) for alias in self.index.renamed.get(name, ())]

    @property
    def attribute_names(self) -> Iterable[str]:
        RUNNING[-1].looked_at.append(self.whole)
        return self.index.attributes.keys()

    @property
    def identifiers(self) -> set[str]:
        """Every name that the file reads or binds, in any scope."""
        RUNNING[-1].looked_at.append(self.whole)
        return self.index.identifiers

    def bound_names(self) -> Iterable[tuple[str, ast.AST]]:
        """Every binding in any scope, after its name."""
        RUNNING[-1].looked_at.append(self.whole)
        return self.index.bound_names()

    @property
    def strings(self) -> dict[str, list[ast.Constant]]:
        """The string literals, by their text."""
        RUNNING[-1].looked_at.append(self.whole)
        return self.index.strings

    @cached_property
    def imported_names(self) -> set[str]:
        """What imports bind in any scope, be it through aliases like `layers = keras.layers`."""
        by_type = self.index.by_type
        names = set(map(bound_name, by_type[ast.alias]))
        pairs = [(s.targets, s.value) for s in by_type[ast.Assign]]
        pairs += [([s.target], s.value) for s in by_type[ast.AnnAssign] if s.value]
        aliases = [
            (target.id, value.partition(".")[0])
            for targets, node in pairs
            if (value := dotted(node))
            for target in targets
            if isinstance(target, ast.Name)
        ]
        while more := {alias for alias, root in aliases if root in names or "*" in names} - names:
            names |= more
        return names

    @cached_property
    def was_python_2(self) -> bool:
        return MARKER in self.file.text

    @cached_property
    def group(self) -> frozenset[Path]:
        """The files that imports join to this one."""
        return self.project.groups[self.path]

    def reopen(self, source: Source) -> Index | None:
        """Start afresh. The outdated index is for the caller to release."""
        known = vars(self)
        for name in ("imported_names", "was_python_2"):
            known.pop(name, None)
        self.file = source
        outdated: Index | None = known.pop("index", None)
        return outdated
