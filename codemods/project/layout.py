"""Which of the project's files an import statement names, and which files belong together."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from codemods.support import MODULE_NAMES

INSTALLED = {"tensorflow", "keras", "numpy", *sys.stdlib_module_names}
LITERAL_PATH_EDIT = re.compile(
    r"""(?m)^sys\.path\.(?:append\(|insert\(\d+, *)["']([^"'\n]+)["']\)"""
)
IMPORT = re.compile(r"(?:from[ \t]+(\.*)([\w.]*)[ \t]*)?\bimport[ \t]*(\([^)]*\)|(?:\\\n|.)*)")


class Layout:
    """A module is known by the path of its file, and a package by the path of its folder."""

    def __init__(self, root: Path, files: Iterable[Path], text: Callable[[Path], str]) -> None:
        self.root, self._text = root, text
        self.children: dict[Path, dict[str, Path]] = defaultdict(dict)
        self.by_name: dict[str, set[Path]] = defaultdict(set)
        self._located: dict[tuple[str, str, int], Path | None] = {}
        self._run: dict[Path, list[Path]] = {}
        for file in files:
            self._add(file if file.suffix else file.parent)  # No import can name a bare script.

    def _add(self, path: Path) -> None:
        name = path.name.removesuffix(".py")
        if path.parent != path and self.children[path.parent].setdefault(name, path) == path:
            is_new = path not in self.by_name[name]
            self.by_name[name].add(path)
            if is_new and path != self.root:
                self._add(path.parent)

    def file_of(self, module: Path) -> Path | None:
        """The file that holds a module's code. A namespace package has none."""
        return module if str(module).endswith(".py") else self.children[module].get("__init__")

    def is_package(self, folder: Path) -> bool:
        return "__init__" in self.children[folder]

    def files_in(self, module: Path) -> Iterator[Path]:
        """The file itself, or all those under a package."""
        if not self.children[module]:
            yield module
        for child in self.children[module].values():
            yield from self.files_in(child)

    def import_root(self, file: Path) -> Path:
        """The folder above the file's outermost package."""
        return next((f for f in file.parents if not self.is_package(f)), file.parent)

    def run_to_import(self, file: Path) -> list[Path]:
        """The `__init__.py` of each package that holds a file, outermost first, then the file."""
        if file not in self._run:
            packages = reversed(list(takewhile(self.is_package, file.parents)))
            self._run[file] = [*filter(None, map(self.file_of, packages)), file]
        return self._run[file]

    def locate(self, importer: Path, name: str, level: int = 0) -> Path | None:
        """The project's module that `importer` means by this name, if it means one."""
        path_name = os.fspath(importer)
        key = path_name if path_name.endswith(".ipynb") else os.path.dirname(path_name), name, level
        if key not in self._located:
            parts = name.split(".") if name else []
            starts = importer.parents[level - 1 : level] if level else self._roots(importer, parts)
            found = list(filter(None, (self.below(start, parts) for start in starts)))
            # As in Python, a bare folder counts only if no module or package has the name.
            self._located[key] = next(filter(self.file_of, found), found[0] if found else None)
        path = self._located[key]
        return None if path is None or (not level and path == importer) else path

    def _roots(self, importer: Path, parts: list[str]) -> Iterator[Path]:
        """The folders that may be on `sys.path`, likeliest first."""
        if parts[0] in INSTALLED:
            found = self.children[self.import_root(importer)].get(parts[0])
            yield from [found.parent] if found and self.file_of(found) else []
            return
        yield from [importer.parent] if MODULE_NAMES.fullmatch(parts[0]) else []
        yield self.import_root(importer)
        yield from self.added_by(importer)
        yield from importer.parents
        elsewhere = [p.parent for p in self.by_name[parts[0]] if not self.is_package(p.parent)]
        yield from elsewhere if len(elsewhere) == 1 else []

    def added_by(self, file: Path) -> list[Path]:
        """The folders that a notebook names for `sys.path`. Unlike a script, it runs in its own."""
        named = LITERAL_PATH_EDIT.findall(self._text(file)) if file.suffix == ".ipynb" else []
        return [Path(os.path.normpath(file.parent / folder)) for folder in named]

    def below(self, folder: Path, parts: list[str]) -> Path | None:
        for part in parts:
            if part not in self.children[folder]:
                return None
            folder = self.children[folder][part]
        return folder

    def imported_files(self, importer: Path, text: str) -> set[Path]:
        """The files that a text seems to import. It is not parsed, so there may be too many."""
        modules: list[Path | None] = []
        for line in re.finditer("import", text):
            start = text.rfind("\n", 0, line.start()) + 1
            match = IMPORT.search(text, start, line.end() + 5000)
            if match is None or match.start() > line.start():
                continue
            dots, package, listed = match.groups()
            names = re.findall(r"(?:^|[,(])[\s\\]*([\w.]+)", re.sub("#.*", "", listed))
            if dots is None:
                modules += [self.locate(importer, name) for name in names]
            elif (dots or package) and (base := self.locate(importer, package, len(dots))):
                modules += [base, *map(self.children[base].get, names)]
        return {file for module in modules if module and (file := self.file_of(module))}


def connected_groups(edges: dict[Path, set[Path]]) -> dict[Path, frozenset[Path]]:
    """For each file, all the files that imports join to it, in either direction."""
    neighbours: dict[Path, set[Path]] = defaultdict(set)
    for file, imported in edges.items():
        for other in imported:
            neighbours[file].add(other)
            neighbours[other].add(file)
    groups: dict[Path, frozenset[Path]] = {}
    for file in edges:
        if file not in groups:
            members, frontier = {file}, {file}
            while frontier := {n for member in frontier for n in neighbours[member]} - members:
                members |= frontier
            groups |= dict.fromkeys(members, frozenset(members))
    return groups
