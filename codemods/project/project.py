"""The project's modules, parsed on demand."""

import ast
import string
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from codemods.project.layout import Layout, connected_groups
from codemods.project.queries import Answer, current_query, query, without
from codemods.sources.parsing import parse
from codemods.sources.source import Source, Unreadable
from codemods.syntax.scopes import Index, Scope, bound_name, inner_scope
from codemods.syntax.tree import IN_SOURCE_ORDER, N, dotted, scope_of

if TYPE_CHECKING:
    from codemods.project.era import Era

MARKER = "# tfmod: converted from Python 2, where / rounded integers down"
TO_WORDS = str.maketrans(dict.fromkeys(string.punctuation.replace("_", ""), " "))


class Module:
    def __init__(self, source: Source, project: "Project") -> None:
        self.source, self.path, self.project = source, source.path, project
        self.tree = parse(source)
        self._index = Index(self.tree, self)
        self.scope: Scope = scope_of(self.tree)
        self.readers: dict[str, dict[ast.AST, list[ast.Name]]] = {}
        """What `reaching` has worked out about who reads each binding of a name."""
        self._by_scope: dict[type, dict[Scope, list[Any]]] = {}

    def nodes(self, kind: type[N]) -> list[N]:
        """Every node of one type, outer ones first."""
        return self._index.by_type.get(kind, [])

    def nodes_by_scope(self, kind: type[N]) -> dict[Scope, list[N]]:
        if kind not in self._by_scope:
            groups = self._by_scope[kind] = {}
            for node in sorted(self.nodes(kind), key=IN_SOURCE_ORDER):
                groups.setdefault(scope_of(node), []).append(node)
        return self._by_scope[kind]

    def reads(self, name: str) -> list[ast.Name]:
        return self._index.reads.get(name, [])

    def attributes(self, name: str) -> list[ast.Attribute]:
        """Every `something.name`, read or written."""
        return self._index.attributes.get(name, [])

    @property
    def attribute_names(self) -> Iterable[str]:
        return self._index.attributes.keys()

    @cached_property
    def identifiers(self) -> set[str]:
        """Every name that the file reads or binds, in any scope."""
        return {*self._index.reads, *(name for name, _ in self._index.bound_names())}

    @cached_property
    def imported_names(self) -> set[str]:
        """What imports bind in any scope, be it through aliases like `layers = keras.layers`."""
        names = set(map(bound_name, self.nodes(ast.alias)))
        pairs = [(s.targets, s.value) for s in self.nodes(ast.Assign)]
        pairs += [([s.target], s.value) for s in self.nodes(ast.AnnAssign) if s.value]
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
    def renamed(self) -> dict[str, list[str]]:
        """The other names that `import ... as` gives to each name."""
        found: dict[str, list[str]] = {}
        for alias in self.nodes(ast.alias):
            if alias.asname:
                found.setdefault(alias.name, []).append(alias.asname)
        return found

    @cached_property
    def members(self) -> set[str]:
        """The names that its classes bind, and the attributes that it sets on anything."""
        scopes = map(inner_scope, self.nodes(ast.ClassDef))
        return self.data_members.union(*(scope.bindings for scope in scopes))

    @cached_property
    def data_members(self) -> set[str]:
        """The `members` that may be something other than a plain method."""
        stored = (node.attr for node in self._index.targets if isinstance(node, ast.Attribute))
        fields = (getattr(s.target, "id", "") for s in self.nodes(ast.AnnAssign))
        bound = (
            name
            for cls in self.nodes(ast.ClassDef)
            for name, bindings in inner_scope(cls).bindings.items()
            if any(getattr(binding, "decorator_list", True) for binding in bindings)
        )
        return {*stored, *fields, *bound}

    @cached_property
    def strings(self) -> dict[str, list[ast.Constant]]:
        """The string literals, by their text."""
        found = defaultdict(list)
        for node in self.nodes(ast.Constant):
            if type(node.value) is str:
                found[node.value].append(node)
        return dict(found)

    @cached_property
    def was_python_2(self) -> bool:
        return MARKER in self.source.text

    def release(self) -> None:
        """Free an outdated tree. It is full of cycles, and the garbage collector is off."""
        node: object
        for node in chain(*self._index.by_type.values()):
            vars(node).clear()
        del self._index, self._by_scope, self.scope, self.readers

    @property
    def group(self) -> frozenset[Path]:
        """The files that imports join to this one."""
        return self.project.groups[self.path]


Near = Module | frozenset[Path] | None
"""Where to search: among the files joined to a module, in a group, or anywhere."""


class Project:
    """Reach other files only through `module` and `mentioning`, which note what was looked at."""

    def __init__(
        self, root: Path, sources: dict[Path, Source], manifests: dict[Path, Source] | None = None
    ) -> None:
        self.root, self.sources, self.manifests = root, dict(sources), dict(manifests or {})
        self.layout = Layout(root, sources)
        self.unreadable: dict[Path, Unreadable] = {}
        self.eras: dict[Path, Era] = {}
        """Judged once, since fixes erase the evidence."""
        self.answers: dict[Hashable, Answer] = {}
        self._modules: dict[Path, Module] = {}
        self._parses: set[Path] = set()

    def module(self, path: Path | None) -> Module | None:
        if path is None:
            return None
        module = self._modules.get(path)
        if module is None and path not in self.unreadable:
            try:
                module = self._modules[path] = Module(self.sources[path], self)
            except Unreadable as error:
                self.unreadable[path] = error
        current_query().looked_at.append(module or path)
        return module

    def syntax_error(self, path: Path) -> Unreadable | None:
        """Why a file cannot be read. One that nothing has asked about is parsed, but not kept."""
        if path not in self._modules and path not in self.unreadable and path not in self._parses:
            try:
                parse(self.sources[path])
                self._parses.add(path)
            except Unreadable as error:
                self.unreadable[path] = error
        return self.unreadable.get(path)

    def mentioning(self, word: str, near: Near = None) -> list[Module]:
        """The modules whose text holds an identifier; with `near`, those joined to it."""
        return self._mentioning(word, near.group if isinstance(near, Module) else near)[:]

    @query
    def _mentioning(self, word: str, group: frozenset[Path] | None) -> list[Module]:
        current_query().looked_at.append(word)
        paths = (p for p in self._files_by_word.get(word, []) if group is None or p in group)
        return list(filter(None, map(self.module, paths)))

    def dependency_files(self) -> list[Source]:
        setups = (
            s for path, s in self.sources.items() if path.name == "setup.py" and self.text(path)
        )
        files = [*self.manifests.values(), *setups]
        current_query().looked_at += (file.path for file in files)
        return files

    def text(self, path: Path) -> str:
        try:
            return self.sources[path].text
        except Unreadable:
            return ""

    @cached_property
    def imports(self) -> dict[Path, set[Path]]:
        return {path: self.layout.imported_files(path, self.text(path)) for path in self.sources}

    def importers_of(self, path: Path) -> set[Path]:
        """The files that import this one, directly or through others."""
        found, frontier = set[Path](), {path}
        while frontier := {i for file in frontier for i in self._importers[file]} - found:
            found |= frontier
        return found

    @cached_property
    def _importers(self) -> dict[Path, set[Path]]:
        importers = defaultdict(set)
        for path, imported in self.imports.items():
            for other in imported:
                importers[other].add(path)
        return importers

    @cached_property
    def groups(self) -> dict[Path, frozenset[Path]]:
        return connected_groups(self.imports)

    @cached_property
    def _files_by_word(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for path in self.sources:
            for word in self._words(path):
                files[word].append(path)
        return files

    def _words(self, path: Path) -> set[str]:
        return set(self.text(path).translate(TO_WORDS).split())

    def update(self, changed: Iterable[Source]) -> None:
        """Take new contents for some files, and forget what rested on the old ones."""
        sources = {source.path: source for source in changed}
        if manifests := sources.keys() & self.manifests:
            self.manifests |= {path: sources.pop(path) for path in manifests}
            self.forget(manifests)
        if not sources:
            return
        if not sources.keys() <= self.sources.keys():
            self.layout = Layout(self.root, self.sources | sources)
        self.sources |= sources
        changes: set[object] = {*sources}
        for path in sources:
            changes |= self._words(path)
            if old := self._modules.pop(path, None):
                changes.add(old)
                old.release()
            self.unreadable.pop(path, None)
            self._parses.discard(path)
        for stale in ("imports", "_importers", "groups", "_files_by_word"):
            vars(self).pop(stale, None)
        self.forget(changes)

    def forget(self, changes: Iterable[object]) -> None:
        self.answers = without(self.answers, changes)
