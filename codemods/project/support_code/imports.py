"""The imports of support code that a file has, and whether each can work."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from codemods.project.import_roots import imported_first, imported_through_path, roots_of
from codemods.project.project import Module, Project
from codemods.project.queries import query
from codemods.project.support_code.homes import Home, namesakes, namesakes_of_users, new_home
from codemods.project.support_code.library import library
from codemods.project.support_code.marks import is_support_module
from codemods.support import MODULE_NAMES
from codemods.syntax.reaching import definitions
from codemods.syntax.scopes import bound_name
from codemods.syntax.tree import dotted, enclosing, module_of, parent, walk


@dataclass(frozen=True)
class SupportImport:
    alias: ast.alias
    package: str
    stem: str
    member: str | None
    """The name that it takes from the module, unless it takes the module itself."""

    @property
    def module(self) -> Module:
        return module_of(self.alias)

    @cached_property
    def names(self) -> set[str]:
        """What the file uses of the module."""
        if self.member:
            return {self.member} - {"*"}
        local = self.alias.asname or self.alias.name
        reads = (
            n for n in self.module.reads(bound_name(self.alias)) if self.alias in definitions(n)
        )
        owners = (_extended_to(local, read) for read in reads)
        uses = (use for owner in owners if isinstance(use := parent(owner), ast.Attribute))
        loads = (use for use in uses if dotted(use.value) == local and type(use.ctx) is ast.Load)
        return {use.attr for use in loads if not use.attr.startswith("__")}

    @cached_property
    def home(self) -> Home | None:
        """The module that it asks for, be that there or not. None if outside the project."""
        module, name = self.module, f"{self.stem}.py"
        layout, inner = module.project.layout, self.package.lstrip(".")
        if self.package:
            folder = layout.locate(module.path, inner, len(self.package) - len(inner))
            is_folder = folder and folder.suffix != ".py"
            is_inside = folder and folder.is_relative_to(module.project.root)
            return Home(folder / name, self.package) if folder and is_folder and is_inside else None
        if self._is_conditional:
            return Home(layout.locate(module.path, self.stem) or module.path.with_name(name))
        folders = [*self._sure_folders, *sorted(roots_of(module), reverse=True), module.path.parent]
        if found := next((f for f in folders if self.stem in layout.children[f]), None):
            return Home(found / name)
        wanted = new_home(module)
        return Home(
            wanted.path.with_name(name) if wanted == Home(wanted.path) else folders[-1] / name
        )

    @property
    def is_users_own(self) -> bool:
        """Whether it means a module of the user's, or a library, that only has the same name."""
        sources = self.module.project.sources
        if self.home is None:
            return True
        path, package = self.home.path, self.home.path.with_suffix("") / "__init__.py"
        if path in sources and not is_support_module(sources[path]):
            return True
        is_foreign = bool(self.names) and self.names.isdisjoint(library())
        if package in sources:
            own = self.module.project.module(package)
            return is_foreign or path not in sources or not own or self.names <= own.identifiers
        return path not in sources and is_foreign

    @cached_property
    def obstacle(self) -> str | None:
        """Why it fails in one of the ways that the file is loaded, though the module be there."""
        module, home = self.module, self.home
        if home is None:
            return None
        if others := namesakes_of_users(home, module):
            return f"this import may find the project's own {self.shown(others[0])}"
        for root in [] if self._is_conditional else sorted(roots_of(module)):
            if not self._works_from(root, home):
                name = ".".join(module.path.relative_to(root).with_suffix("").parts)
                how = "without a package" if root == module.path.parent else f"as {name}"
                return f"this import fails when the file is loaded {how}"
        return None

    def _works_from(self, root: Path, home: Home) -> bool:
        if level := len(self.package) - len(self.package.lstrip(".")):
            return root in self.module.path.parents[level:]
        if self.package or home.path.parent in (root, *self._sure_folders):
            return True
        return self.stem in self.module.project.layout.children[root]

    @property
    def _is_conditional(self) -> bool:
        return enclosing(self.alias, ast.If, ast.Try) is not None

    @property
    def _sure_folders(self) -> list[Path]:
        reached = [*imported_first(self.module), imported_through_path(self.module)]
        return [path.parent for path in reached if path]

    def shown(self, path: Path) -> str:
        root = self.module.project.root
        return path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name


def _extended_to(local: str, read: ast.AST) -> ast.AST:
    """From the `a` of `a.b.tf_legacy.dense` to its `a.b.tf_legacy`."""
    for _ in range(local.count(".")):
        read = parent(read) or read
    return read


def support_imports(module: Module) -> list[SupportImport]:
    found = list(_named_so(module))
    for stem in {each.stem for each in found}:
        module.project.mentioning(stem)  # The answers change with any file that names the module.
    return [each for each in found if not each.is_users_own]


def _named_so(module: Module) -> Iterator[SupportImport]:
    for alias in module.nodes(ast.alias):
        statement = parent(alias)
        dots, source = "." * getattr(statement, "level", 0), getattr(statement, "module", None)
        *packages, last = (source or alias.name).split(".")
        if MODULE_NAMES.fullmatch(last):
            yield SupportImport(alias, dots + ".".join(packages), last, source and alias.name)
        elif source and MODULE_NAMES.fullmatch(alias.name):
            yield SupportImport(alias, dots + source, alias.name, None)


@query
def asked_by_strangers(project: Project, copy: Path) -> set[str]:
    """What files use that mean another support module, and may get this one in its place."""
    imports = (
        found for module in project.mentioning(copy.stem) for found in support_imports(module)
    )
    met = (found for found in imports if found.home and copy in namesakes(found.home, found.module))
    return {name for found in met for name in found.names} & library().keys()


@query
def home_of(module: Module) -> Home:
    """The support module that a file already reaches, or else a new one."""
    for found in support_imports(module):
        if found.home is None or found.obstacle:
            continue
        if is_either_way(found.alias):
            return Home(module.path.with_name(found.home.path.name), either_way=True)
        if parent(parent(found.alias) or found.alias) is module.tree:
            return found.home
    return new_home(module)


def is_either_way(alias: ast.alias) -> bool:
    """Whether an import is in an `if __package__:` at the top level."""
    branching = parent(parent(alias) or alias)
    if not isinstance(branching, ast.If) or parent(branching) is not module_of(alias).tree:
        return False
    return any(name.id == "__package__" for name in walk(branching.test, ast.Name))
