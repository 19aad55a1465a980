"""Where a project's support module goes, and how each file imports it."""

import ast
import re
from itertools import count
from pathlib import Path

from codemods.analysis.project import Module, Project
from codemods.analysis.scopes import bound_name
from codemods.analysis.support_marks import is_support_module
from codemods.analysis.tree import parent
from codemods.rewrite.spelling import Spelling, new_import
from codemods.rewrite.support_code import library
from codemods.support import MODULE_NAME

TEST_FILE = re.compile(r"test_.*|.*_tests?|conftest")


def spell_support(name: str, module: Module) -> tuple[Spelling, Path]:
    """How a file refers to a piece of support code, and the module that must hold it.

    Classes are imported by name. Functions have plain names like `dense`, so they keep the prefix.
    """
    path, package = _home(module)
    first, _, rest = name.partition(".")
    if first not in library():
        raise LookupError(f"there is no support code named {first}")
    by_name = full_support_name(first, module)[0].rpartition(".")[0], first
    is_free = first not in module.identifiers or _import_of(by_name, module)
    wanted, text = (
        (by_name, rest) if first[0].isupper() and is_free else ((package, path.stem), name)
    )
    if alias := _import_of(wanted, module):
        return Spelling(".".join(filter(None, [bound_name(alias), text])), alias), path
    needs = new_import(*wanted, module)
    return Spelling(".".join(filter(None, [needs.alias, text])), needs=needs), path


def _import_of(wanted: tuple[str, str], module: Module) -> ast.alias | None:
    for alias in module.nodes(ast.alias):
        statement = parent(alias)
        source = "." * getattr(statement, "level", 0) + (getattr(statement, "module", "") or "")
        if (source, alias.name) == wanted and parent(statement or alias) is module.tree:
            return alias
    return None


def full_support_name(name: str, module: Module) -> tuple[str, Path]:
    """The dotted name by which a file imports a piece of support code, and the module for it."""
    path, package = _home(module)
    return f"{package}{'.' if package.strip('.') else ''}{path.stem}.{name}", path


def _home(module: Module) -> tuple[Path, str]:
    """The support module for a file, and the package that the file reaches it through."""
    project, folder = module.project, module.path.parent
    root = project.layout.import_root(module.path)
    parts = folder.relative_to(root).parts
    top = root / parts[0] if parts else folder
    if parts and _imports_absolutely(module, top):
        return _free_path(top, project), top.name
    if tested := _package_under_test(module):
        return _free_path(tested, project), tested.name
    if _imports_relatively(module) or (parts and not _is_script(module, top)):
        return _free_path(top, project), "." * max(len(parts), 1)
    return _free_path(_script_folder(module), project), ""


def _top_level_imports(module: Module) -> list[str]:
    names = [s.module or "" for s in module.nodes(ast.ImportFrom) if not s.level]
    names += [alias.name for statement in module.nodes(ast.Import) for alias in statement.names]
    return [name.partition(".")[0] for name in names]


def _imports_absolutely(module: Module, top: Path) -> bool:
    return top.name in _top_level_imports(module)


def _package_under_test(module: Module) -> Path | None:
    """The tests of all folders run in one process, where only one `tf_legacy` can be imported."""
    if not TEST_FILE.fullmatch(module.path.stem):
        return None
    layout = module.project.layout
    found = (layout.locate(module.path, name) for name in _top_level_imports(module))
    return next((path for path in found if path and layout.is_package(path)), None)


def _imports_relatively(module: Module) -> bool:
    return any(statement.level for statement in module.nodes(ast.ImportFrom))


def _importers(module: Module) -> list[Module]:
    paths = (path for path, imported in module.project.imports.items() if module.path in imported)
    return list(filter(None, map(module.project.module, paths)))


def _is_script(module: Module, top: Path) -> bool:
    """Whether a file in a package is nevertheless run, or imported, from its own folder."""
    importers = _importers(module)
    as_package = any(_imports_absolutely(m, top) or _imports_relatively(m) for m in importers)
    if as_package or module.path.name == "__init__.py":
        return False
    calls = (s for s in module.tree.body if isinstance(getattr(s, "value", None), ast.Call))
    runs = "__main__" in module.source.text or any(isinstance(s, ast.Expr) for s in calls)
    return bool(importers) or runs


def _script_folder(module: Module) -> Path:
    """The folder on `sys.path`: the file's own, or one above if it is imported as `a.b`."""
    folder = module.path.parent
    dotted = re.compile(rf"\b(from|import)\s+[\w.]*{re.escape(folder.name)}\b")
    outer = (m for m in _importers(module) if m.path.parent in folder.parents)
    return next((m.path.parent for m in outer if dotted.search(m.source.text)), folder)


def _free_path(folder: Path, project: Project) -> Path:
    paths = (folder / f"{MODULE_NAME}{f'_{n}' if n > 1 else ''}.py" for n in count(1))
    return next(
        p for p in paths if p not in project.sources or is_support_module(project.sources[p])
    )
