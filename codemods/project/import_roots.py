"""From which folders on `sys.path` each file is loaded, which decides what it can import.

An `__init__.py` does not settle that: many a folder of scripts has one, and is never imported.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from codemods.project.names import qualified
from codemods.project.project import Module, Project
from codemods.project.queries import query
from codemods.support import MODULE_NAMES
from codemods.syntax.tree import statement_of, walk

TEST_FILE = re.compile(r"test_.*|.*_tests?|conftest")
MAIN_BLOCK = re.compile(r"(?m)^if\b.*__main__")


def roots_of(module: Module) -> set[Path]:
    """The folders that the project shows a file to be loaded from: its own, for a script."""
    roots = _roots_in(module.project, module.group).get(module.path, set())
    return roots | {module.path.parent} if is_script(module) else roots


def is_script(module: Module) -> bool:
    if relative_level(module) or module.path.stem == "__init__":
        return False
    tests = (statement.test for statement in module.tree.body if isinstance(statement, ast.If))
    has_main = any(constant.value == "__main__" for constant in walk(tests, ast.Constant))
    return has_main or module.path.suffix != ".py"


def may_be_script(module: Module) -> bool:
    """Whether the file does more than define things, should nothing import it."""
    if relative_level(module) or module.path.stem == "__init__":
        return False
    work = (s for s in module.tree.body if isinstance(s, ast.Expr | ast.For | ast.While | ast.With))
    return is_script(module) or bool(walk(work, ast.Call))


def relative_level(module: Module) -> int:
    """How many packages the file's own relative imports need round it."""
    return max((level for _, level in _imported(module.tree.body)), default=0)


def imported_first(module: Module) -> list[Path]:
    """The project's top-level modules and packages that a file imports before it does anything."""
    idle = takewhile(
        lambda s: not walk(s, ast.Call) and s not in path_edits(module), module.tree.body
    )
    names = (name.partition(".")[0] for name, level in _imported(list(idle)) if not level)
    return list(filter(None, (module.project.layout.locate(module.path, name) for name in names)))


def imported_through_path(module: Module) -> Path | None:
    """The module or package that a notebook's first imports take from a folder that it names."""
    layout = module.project.layout
    if not (added := layout.added_by(module.path)):
        return None
    edits = path_edits(module)
    opening = list(takewhile(lambda s: s in edits or _is_idle(s), module.tree.body))
    if not edits or not set(edits) <= set(opening):
        return None
    later = opening[max(map(opening.index, edits)) :]
    names = (name.partition(".")[0] for name, level in _imported(later) if not level)
    found = filter(None, (layout.locate(module.path, name) for name in names))
    return next((path for path in found if path.parent in added), None)


def _is_idle(statement: ast.stmt) -> bool:
    """An import, or a magic as it is masked."""
    is_masked = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_masked or isinstance(statement, ast.Import | ast.ImportFrom)


def imports_a_sibling(module: Module) -> bool:
    """Whether it takes its own folder to be on `sys.path`."""
    names = (name.partition(".")[0] for name, level in _imported(module.tree.body) if not level)
    found = (module.project.layout.locate(module.path, name) for name in names)
    return any(path and path.parent == module.path.parent for path in found)


def outermost_package(module: Module) -> Path:
    """The highest folder that a relative import in this file can reach, however it is loaded."""
    roots = roots_of(module) - {module.path.parent}
    return _climbed(module, roots) if roots else _likely_package(module)


def _likely_package(module: Module) -> Path:
    project = module.project
    packages = takewhile(project.layout.is_package, module.path.parents)
    return _climbed(module, {folder for folder in packages if holds_scripts(project, folder)})


def _climbed(module: Module, roots: set[Path]) -> Path:
    folders = module.path.parents
    top = folders[min(max(relative_level(module), 1), len(folders)) - 1]
    while module.project.layout.is_package(top.parent) and top.parent not in roots:
        top = top.parent
    return top


@query
def holds_scripts(project: Project, package: Path) -> bool:
    """Whether a folder with an `__init__.py` may well be on `sys.path` itself."""
    files = (path for path in project.layout.children[package].values() if path in project.sources)
    return package == project.root or any(
        imports_a_sibling(module) or (is_script(module) and package not in imported_first(module))
        for module in filter(None, map(project.module, files))
    )


@query
def is_only_run(project: Project, folder: Path) -> bool:
    """Whether a folder has a script, and no file outside imports from it. It need not parse."""
    inside = (path for path in project.sources if path.parent == folder)
    if not any(MAIN_BLOCK.search(project.text(path)) for path in inside):
        return False
    outside = (path for path in project.sources if folder not in path.parents)
    return not any(folder in file.parents for path in outside for file in project.imports[path])


def path_edits(module: Module) -> list[ast.stmt]:
    """The statements that use `sys.path`."""
    uses: list[ast.AST] = [*module.attributes("path"), *module.reads("path")]
    return [statement_of(use) for use in uses if qualified(use) == "sys.path"]


@query
def _roots_in(project: Project, group: frozenset[Path]) -> dict[Path, set[Path]]:
    modules = project.modules_in(group)
    roots: dict[Path, set[Path]] = defaultdict(set)
    relatives: dict[Path, list[tuple[Path, Path]]] = defaultdict(list)
    for module in modules:
        for name, level in _imported([*module.nodes(ast.Import), *module.nodes(ast.ImportFrom)]):
            for start, file in _files_run(module, name, level):
                if level:
                    relatives[module.path].append((start, file))
                else:
                    roots[file].add(start)
    reached = {file for pairs in relatives.values() for _, file in pairs}.union(roots)
    entries = (m for m in modules if m.path in relatives and m.path not in reached)
    pending = [(path, root) for path in roots for root in roots[path]]
    pending += [(module.path, _likely_package(module).parent) for module in entries]
    for path, root in pending:
        for package, file in relatives[path]:
            if root in package.parents and root not in roots[file]:
                roots[file].add(root)
                pending.append((file, root))
    return roots


def _files_run(importer: Module, name: str, level: int) -> Iterator[tuple[Path, Path]]:
    """Each file that an import runs, after the folder in which the import starts to look."""
    layout, parts = importer.project.layout, name.split(".")
    last = layout.locate(importer.path, name, level) if name else None
    if last is None:
        return
    start = last.parents[len(parts) - 1]
    for step in [last, *last.parents[: len(parts) - 1]]:
        if file := layout.file_of(step):
            yield start, file


def _imported(statements: list[ast.stmt]) -> Iterator[tuple[str, int]]:
    """The names and levels of what may be modules. Imports of support code show nothing."""
    for statement in statements:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            continue
        package, level = getattr(statement, "module", None), getattr(statement, "level", 0)
        for alias in statement.names:
            name = f"{package}.{alias.name}" if package else alias.name
            if not any(map(MODULE_NAMES.fullmatch, name.split("."))):
                yield from ((each, level) for each in filter(None, [package, name]))
