"""The project's files, and the answers that have been worked out about them."""

import string
from collections import UserDict, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from codemods.project.differences import Outline, touched
from codemods.project.layout import Layout, connected_groups
from codemods.project.module import Module
from codemods.project.queries import RUNNING, Answers, query
from codemods.sources.parsing import parse
from codemods.sources.source import Source, Unreadable

if TYPE_CHECKING:
    from codemods.infer.observed import Observations
    from codemods.project.era import Era

__all__ = ["DISK", "ERAS", "IMPORTS", "OUT_OF_VIEW", "Module", "Near", "Project"]

TO_WORDS = str.maketrans(dict.fromkeys(string.punctuation.replace("_", ""), " "))
# Besides lookups, answers rest on words, on the paths of files, and on these.
DISK, ERAS, IMPORTS, OUT_OF_VIEW = "<disk>", "<eras>", "<imports>", "<out of view>"

Near = Module | frozenset[Path] | None
"""Where to search: among the files joined to a module, in a group, or anywhere."""


class Files(UserDict[Path, Source]):
    def __getitem__(self, path: Path) -> Source:
        RUNNING[-1].looked_at.append(path)
        return self.data[path]


class Project:
    """Each way to a file's contents notes what was looked at."""

    def __init__(
        self, root: Path, sources: dict[Path, Source], manifests: dict[Path, Source] | None = None
    ) -> None:
        self.root, self.sources, self.manifests = root, Files(sources), Files(manifests)
        self.layout, self.answers = Layout(root, sources, self._text_at), Answers()
        self.modules = {path: Module(source, self) for path, source in sources.items()}
        self.unreadable: dict[Path, Unreadable] = {}
        self.readable: set[Path] = set()
        self.parses: set[Path] = set()
        """Files that nothing has asked about are only parsed, and not kept."""
        self.in_view: dict[Path, None] | None = None
        """Where only some groups are being worked on: their files, in order."""
        self.eras: dict[Path, Era] = {}
        """Judged once, since fixes erase the evidence."""
        self.observed: Observations = {}
        """What a run has shown of the values. No answer that rests on it is cached."""
        self.last_edit = 0
        """The revision since which only eras have changed."""
        self.parsed_size = 0
        """How many characters have been parsed so far: a measure of the work done."""
        self.imported_by: dict[Path, set[Path]] = {}
        self._indexes: dict[frozenset[Path], dict[str, list[Path]]] = {}

    def date(self, eras: "dict[Path, Era]") -> None:
        self.eras = eras
        self.answers.revise([ERAS])

    def observe(self, observed: "Observations") -> None:
        self.observed = observed
        self.answers.clear()
        self.answers.revise([])

    def on_disk(self) -> Path:
        """The root, for whatever reads model files and others that are not code."""
        RUNNING[-1].looked_at.append(DISK)
        return self.root

    @contextmanager
    def viewing(self, paths: Iterable[Path]) -> Iterator[None]:
        """Work on whole groups as if there were no others, and then let go of all about them."""
        self.in_view = dict.fromkeys(sorted(paths, key=self._places.__getitem__))
        try:
            yield
        finally:
            self.answers.clear()
            self.let_go()
            self.in_view = None
            self.date({})

    def let_go(self) -> None:
        """Free every tree. The summaries stay."""
        self.answers.keep_only_summaries()
        for module in self.modules.values():
            if outdated := module.reopen(module.file):
                outdated.release()
        self._indexes = {}

    def module(self, path: Path | None) -> Module | None:
        if path is None:
            return None
        module = self.modules[path]
        if self.in_view is not None and path not in self.in_view:
            RUNNING[-1].looked_at.append(OUT_OF_VIEW)
            return None
        RUNNING[-1].looked_at.append(module)
        return module if path in self.readable or self._opens(module) else None

    def _opens(self, module: Module) -> bool:
        if module.path not in self.unreadable:
            try:
                module.index  # noqa: B018
                self.readable.add(module.path)
            except Unreadable as error:
                self.unreadable[module.path] = error
        return module.path in self.readable

    def syntax_error(self, path: Path) -> Unreadable | None:
        """Why a file cannot be read."""
        if path not in self.readable and path not in self.unreadable and path not in self.parses:
            try:
                parse(self.sources[path])
                self.parses.add(path)
            except Unreadable as error:
                self.unreadable[path] = error
        return self.unreadable.get(path)

    @query
    def modules_in(self, group: frozenset[Path]) -> list[Module]:
        return list(filter(None, map(self.module, sorted(group, key=self._places.__getitem__))))

    def mentioning(self, word: str, near: Near = None) -> list[Module]:
        """The modules whose text holds an identifier; with `near`, those joined to it."""
        return self._mentioning(word, near.group if isinstance(near, Module) else near)[:]

    @query
    def _mentioning(self, word: str, group: frozenset[Path] | None) -> list[Module]:
        RUNNING[-1].looked_at.append(word)
        if group is None and self.in_view is not None:
            RUNNING[-1].looked_at.append(OUT_OF_VIEW)
        groups = (
            {group} if group else set(map(self.groups.__getitem__, self.in_view or self.sources))
        )
        paths = [path for one in groups for path in self._files_by_word(one).get(word, ())]
        return list(filter(None, map(self.module, sorted(paths, key=self._places.__getitem__))))

    def _files_by_word(self, group: frozenset[Path]) -> dict[str, list[Path]]:
        if group not in self._indexes:
            files = self._indexes[group] = defaultdict(list)
            for path in group:
                for word in _words(self.sources.data[path]):
                    files[word].append(path)
        return self._indexes[group]

    @cached_property
    def _places(self) -> dict[Path, int]:
        return {path: place for place, path in enumerate(self.sources)}

    def dependency_files(self) -> list[Source]:
        setups = (path for path in self.sources if path.name == "setup.py" and self.text(path))
        return [*self.manifests.values(), *map(self.sources.__getitem__, setups)]

    def text(self, path: Path) -> str:
        return _text(self.sources[path])

    def _text_at(self, path: Path) -> str:
        return _text(self.sources.data[path]) if path in self.sources.data else ""

    @property
    def imports(self) -> dict[Path, set[Path]]:
        RUNNING[-1].looked_at.append(IMPORTS)
        return self._imports

    @cached_property
    def _imports(self) -> dict[Path, set[Path]]:
        known, files = self.imported_by, self.sources.data
        for path in files.keys() - known.keys():
            known[path] = self.layout.imported_files(path, _text(files[path]))
        return {path: known[path] for path in files}

    def is_imported(self, path: Path) -> bool:
        RUNNING[-1].looked_at.append(IMPORTS)
        return bool(self._importers[path])

    def importers_of(self, path: Path) -> set[Path]:
        """The files that import this one, directly or through others."""
        RUNNING[-1].looked_at.append(IMPORTS)
        found, frontier = set[Path](), {path}
        while frontier := {i for file in frontier for i in self._importers[file]} - found:
            found |= frontier
        return found

    @cached_property
    def _importers(self) -> dict[Path, set[Path]]:
        importers = defaultdict(set)
        for path, imported in self._imports.items():
            for other in imported:
                importers[other].add(path)
        return importers

    @cached_property
    def groups(self) -> dict[Path, frozenset[Path]]:
        return connected_groups(self._imports)

    def update(self, changed: Iterable[Source]) -> None:
        """Take new contents for some files, and forget what rested on the old ones."""
        sources = {source.path: source for source in changed}
        if not sources:
            return
        changes: set[object] = {*sources}
        for path in sources.keys() & self.manifests:
            self.manifests[path] = sources.pop(path)
        imports, groups = self._imports, self.groups
        is_comparable = sources.keys() <= self.sources.keys()
        if not is_comparable:
            self.layout = Layout(self.root, [*self.sources, *sources], self._text_at)
            self.imported_by = {}
        for source in sources.values():
            touches = self._replace(source, is_comparable)
            is_comparable = touches is not None
            changes |= touches or set()
        for stale in ("_imports", "_importers", "groups", "_places"):
            vars(self).pop(stale, None)
        changes |= {IMPORTS} if self._imports != imports else set()
        if is_comparable and set(self.groups.values()) == set(groups.values()):
            self.groups = groups
        else:
            self.answers.clear()
            self._indexes.clear()
            for module in self.modules.values():
                vars(module).pop("group", None)
        self.answers.revise(changes, replaced=map(self.modules.get, sources))

    def _replace(self, source: Source, compare: bool) -> set[object] | None:
        """What the new contents change. None stands for anything."""
        path = source.path
        module = self.modules.setdefault(path, Module(source, self))
        old = self._outline(module) if compare else None
        words = self._reindexed(module.file, source) if compare else set()
        self.sources[path] = source
        outdated = module.reopen(source)
        self.unreadable.pop(path, None)
        self.imported_by.pop(path, None)
        self.readable.discard(path)
        self.parses.discard(path)
        new = self._outline(module) if compare else None
        lookups = touched(old, new) if old and new else set()
        if outdated:
            outdated.release()
        return {module.whole, *words, *lookups} if compare and bool(old) == bool(new) else None

    def _reindexed(self, old: Source, new: Source) -> set[str]:
        """The words that a file has gained or lost."""
        had, has = _words(old), _words(new)
        if files := self._indexes.get(self.groups[new.path]):
            for word in had - has:
                files[word].remove(new.path)
            for word in has - had:
                files[word].append(new.path)
        return had ^ has

    def _outline(self, module: Module) -> Outline | None:
        return Outline(module) if module.path in self.readable or self._opens(module) else None


def _text(source: Source) -> str:
    try:
        return source.text
    except Unreadable:
        return ""


def _words(source: Source) -> set[str]:
    return set(_text(source).translate(TO_WORDS).split())
