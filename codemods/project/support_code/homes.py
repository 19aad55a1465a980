"""Where a file's support module goes, and which modules of that name its process may meet."""

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from codemods.project.import_roots import (
    TEST_FILE,
    holds_scripts,
    imported_first,
    imported_through_path,
    imports_a_sibling,
    may_be_script,
    outermost_package,
    path_edits,
    relative_level,
    roots_of,
)
from codemods.project.project import Module, Project
from codemods.project.queries import query
from codemods.project.support_code.marks import is_support_module
from codemods.sources.source import Source
from codemods.support import MODULE_NAME
from codemods.syntax.tree import walk

RELATIVE_IMPORT = re.compile(r"(?m)^\s*from\s+\.")
BUILD = re.compile(rb"(?m)^\[(build-system|metadata|project|tool\.poetry)\]")


class Home(NamedTuple):
    """A support module, which need not exist yet, and how one file imports it."""

    path: Path
    package: str = ""
    """Its name, or dots for a relative import."""
    either_way: bool = False
    """The file is loaded both with a package and without, so its import asks `__package__`."""


def new_home(module: Module) -> Home:
    place = _place(module)
    names = (f"{MODULE_NAME}_{number}" if number > 1 else MODULE_NAME for number in count(1))
    homes = (place._replace(path=place.path / f"{name}.py") for name in names)
    return next(home for home in homes if not namesakes_of_users(home, module))


def _place(module: Module) -> Home:
    """A home whose path is still that of its folder."""
    project, folder = module.project, module.path.parent
    if (reached := imported_through_path(module)) and not _has_copy(project, folder):
        is_apart = project.layout.is_package(reached) and _stands_alone(project, reached)
        return Home(reached, reached.name) if is_apart else Home(reached.parent)
    first = imported_first(module)
    packages = list(filter(project.layout.is_package, first))
    if root := _root_of_program(module):
        return Home(root)
    own = [package for package in packages if package in module.path.parents]
    if usable := own or [package for package in packages if _shares_with(package, module)]:
        return Home(usable[0], usable[0].name)
    if relative_level(module):
        return _relative(module)
    roots = roots_of(module)
    outer = roots - {folder}
    if not project.layout.is_package(folder):
        if not roots and _is_loose_library(module):
            return Home(folder, either_way=True)
        shared = outer & {path.parent for path in first} if folder in roots else outer
        if not outer or (len(outer) == 1 and shared):
            return Home(next(iter(shared), folder))
    if outer:
        return Home(folder, either_way=True) if folder in roots else _relative(module)
    is_imported = project.is_imported(module.path)
    if (
        is_imported
        or imports_a_sibling(module)
        or (may_be_script(module) and folder == project.root)
    ):
        return _relative(module) if module.path.stem == "__init__" else Home(folder)
    if may_be_script(module) or (module.path.stem != "__init__" and holds_scripts(project, folder)):
        return Home(folder, either_way=True)
    return _relative(module)


def _root_of_program(module: Module) -> Path | None:
    """The folder of the scripts that load a file, if its package is only a part of those."""
    root, *others = roots_of(module) or [module.path.parent]
    if others or root == module.path.parent or may_be_script(module):
        return None
    package = root / module.path.relative_to(root).parts[0]
    return None if _stands_alone(module.project, package) else root


def _shares_with(package: Path, user: Module) -> bool:
    """Whether a file outside a package, which it imports, takes its support module too."""
    if TEST_FILE.fullmatch(user.path.stem):
        return True
    project, folder = user.project, user.path.parent
    if _has_copy(project, folder) or not _stands_alone(project, package):
        return False
    users = (m for word in ("keras", "tensorflow") for m in project.mentioning(word, user))
    is_outside = may_be_script(user) or not project.layout.is_package(folder)
    return is_outside and any(package in module.path.parents for module in users)


@query
def _stands_alone(project: Project, package: Path) -> bool:
    """Whether a package may be installed or moved, so cannot count on what lies beside it."""
    root = package.parent
    builds = (s for s in project.dependency_files() if s.path.parent in (root, root.parent))
    if _has_copy(project, package) or any(map(_builds_a_package, builds)):
        return True
    inside = (project.text(path) for path in project.sources if package in path.parents)
    if any(map(RELATIVE_IMPORT.search, inside)) or not root.is_relative_to(project.root):
        return True
    files = (path for path in project.layout.children[root].values() if path in project.sources)
    beside = (path for path in files if not TEST_FILE.fullmatch(path.stem))
    return not any(package in file.parents for path in beside for file in project.imports[path])


def _builds_a_package(source: Source) -> bool:
    is_stated = source.path.name in ("pyproject.toml", "setup.cfg") and BUILD.search(source.data)
    return source.path.name == "setup.py" or bool(is_stated)


def _has_copy(project: Project, folder: Path) -> bool:
    return MODULE_NAME in project.layout.children[folder]


def _is_loose_library(module: Module) -> bool:
    """Whether a file that nothing is seen to import may be loaded as `folder.name`."""
    if module.path.parent == module.project.root or TEST_FILE.fullmatch(module.path.stem):
        return False
    defines = any(isinstance(s, ast.FunctionDef | ast.ClassDef) for s in module.tree.body)
    return defines and not may_be_script(module) and not imports_a_sibling(module)


def _relative(module: Module) -> Home:
    top = outermost_package(module)
    return Home(top, "." * len(module.path.relative_to(top).parts))


def namesakes_of_users(home: Home, module: Module) -> list[Path]:
    """The user's own modules that this import of support code may give instead."""
    sources = module.project.sources
    beside = [home.path, home.path.with_suffix("") / "__init__.py"]
    found = dict.fromkeys([*beside, *namesakes(home, module)])
    return [path for path in found if path in sources and not _is_copy(path, module.project)]


def _is_copy(path: Path, project: Project) -> bool:
    return path.stem != "__init__" and is_support_module(project.sources[path])


def namesakes(home: Home, module: Module) -> list[Path]:
    """The other modules of this name that Python may find first, or have loaded already."""
    project = module.project
    named = () if home.package else project.layout.by_name[home.path.stem]
    others = sorted(path for path in named if path != home.path)
    met = (path for path in others if module.path in _run_in_sight_of(project, path))
    return list(filter(None, map(project.layout.file_of, met)))


@query
def _run_in_sight_of(project: Project, namesake: Path) -> set[Path]:
    """The files that may run in a process where this module's folder is on `sys.path`."""
    folder, layout = namesake.parent, project.layout
    added = {module.path: _added_folders(module) for module in project.mentioning("sys")}
    beside = (path for path in layout.children[folder].values() if path in project.sources)
    near = {*project.mentioning(namesake.stem), *filter(None, map(project.module, beside))}
    starts = {module.path for module in near if _is_loaded_from(folder, module)}
    starts |= {path for path, folders in added.items() if folder in folders}
    edges = {path: set(imported) for path, imported in project.imports.items()}
    for path, folders in added.items():
        edges[path].update(_imported_from(folders, project.module(path)))
    importers: dict[Path, set[Path]] = {path: set() for path in edges}
    for path, imported in edges.items():
        for other in imported:
            importers[other].add(path)
    entries = _closure(starts, importers)
    tests = {path for path in project.sources if TEST_FILE.fullmatch(path.stem)}
    # The tests of all folders run in one process.
    return _closure(entries | tests if entries & tests else entries, edges)


def _is_loaded_from(folder: Path, module: Module) -> bool:
    if roots := roots_of(module):
        return folder in roots
    is_in_package = module.project.layout.is_package(folder) and not may_be_script(module)
    return module.path.parent == folder and not is_in_package


def _added_folders(module: Module) -> set[Path]:
    """What a file may put on `sys.path`: the folders above it, and those that it names there."""
    if not (edits := path_edits(module)):
        return set()
    read = {name.id for name in walk(edits, ast.Name)}
    bindings = (
        s for s in module.nodes(ast.Assign) if read & {n.id for n in walk(s.targets, ast.Name)}
    )
    strings = (str(constant.value) for constant in walk([*edits, *bindings], ast.Constant))
    words = {word for string in strings for word in re.split(r"[/\\]", string)}
    by_name = module.project.layout.by_name
    return {*module.path.parents, *(path for word in words for path in by_name.get(word, ()))}


def _imported_from(folders: Iterable[Path], module: Module | None) -> Iterator[Path]:
    """The files that its imports would find there, which `Layout` leaves open if several might."""
    if module is None:
        return
    layout = module.project.layout
    names = [alias.name for statement in module.nodes(ast.Import) for alias in statement.names]
    names += [s.module for s in module.nodes(ast.ImportFrom) if s.module and not s.level]
    found = (layout.below(folder, name.split(".")) for folder in folders for name in names)
    yield from filter(None, map(layout.file_of, filter(None, found)))


def _closure(starts: set[Path], edges: dict[Path, set[Path]]) -> set[Path]:
    found, frontier = set(starts), starts
    while frontier := {other for path in frontier for other in edges[path]} - found:
        found |= frontier
    return found
