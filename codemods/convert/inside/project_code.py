"""Imports from the project only what a name needs.

A script that defines a layer often goes on to read data and train. So a module starts empty, and
asking it for a name runs the top-level statements that make that name.
"""

from __future__ import annotations

import ast
import builtins
import dis
import importlib
import importlib.machinery
import linecache
import sys
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from types import CodeType, ModuleType
from typing import Any, Iterator, Mapping

from codemods.convert.inside.failures import Cannot

CHANGING = {"add", "append", "build", "compile", "extend", "insert", "pop", "setdefault", "update"}
SETTINGS = {
    *("set_image_data_format", "set_image_dim_ordering", "set_floatx", "set_epsilon"),
    "set_global_policy",
}
missing_imports: list[str] = []


@contextmanager
def naming_missing_imports() -> Iterator[None]:
    """An import that was passed over may be why a name is not defined."""
    try:
        yield
    except Cannot as error:
        if missing_imports and "NameError" in str(error):
            raise Cannot(f"{error} ({missing_imports[-1]}; --with adds a package)") from error
        raise


class ProjectCode:
    def __init__(self, root: str, sources: Mapping[str, str]) -> None:
        self.root, self.sources = Path(root), sources
        self.folders = {folder for name in sources for folder in PurePosixPath(name).parents}
        self._first = _Finder(self, [PurePosixPath(), PurePosixPath("src")])
        sys.meta_path.insert(0, self._first)
        # What nothing else has may be in a folder that the program puts on its path.
        sys.meta_path.append(_Finder(self, sorted(self.folders)))

    def module(self, file: str) -> ModuleType:
        """A file, imported from the folder above its outermost package."""
        path = PurePosixPath(file)
        top = next(f for f in path.parents if not f.name or f"{f}/__init__.py" not in self.sources)
        inner = path.parent if path.stem == "__init__" else path.with_suffix("")
        self._first.roots += [top, path.parent]
        name = ".".join(part.replace(".", "_") for part in inner.relative_to(top).parts) or "main"
        if self._first.file_of(name) != file or name.partition(".")[0] in ("keras", "tensorflow"):
            name = "_".join(path.with_suffix("").parts).replace(".", "_") + "_"
            self._first.named[name] = file
        return importlib.import_module(name)

    def value(self, file: str, expression: str) -> Any:
        """What an expression gives at the top level of a file."""
        module, code = self.module(file), compile(expression, file, "eval")
        for name in _reads(code):
            getattr(module, name, None)
        return eval(code, vars(module))

    def forget(self) -> None:
        """Start the modules afresh, with the optimizers and models that their variables hold."""
        for name, module in list(sys.modules.items()):
            if isinstance(getattr(module, "__dict__", {}).get("__loader__"), _Loader):
                del sys.modules[name]

    def run_statements_on(self, file: str, value: Any) -> None:
        """Run the other top-level statements that read a variable with this value."""
        module: Any = self.module(file)
        module.__loader__.run_readers(
            {name for name, held in vars(module).items() if held is value}
        )


class _Finder:
    def __init__(self, project: ProjectCode, roots: list[PurePosixPath]) -> None:
        self.project, self.roots = project, roots
        self.named: dict[str, str] = {}

    def file_of(self, name: str) -> str | None:
        stems = (root.joinpath(*name.split(".")) for root in self.roots)
        files = (f"{stem}{end}" for stem in stems for end in ("/__init__.py", ".py", ".ipynb"))
        return self.named.get(name) or next((f for f in files if f in self.project.sources), None)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        outer = sys.modules.get(name.rpartition(".")[0])
        if outer and not isinstance(getattr(outer, "__loader__", None), _Loader):
            return None
        file = None if name in ("keras", "tensorflow") else self.file_of(name)
        is_folder = any(
            root.joinpath(*name.split(".")) in self.project.folders for root in self.roots
        )
        if file is None and not (is_folder and self is not self.project._first):
            return None
        loader: Any = _Loader(
            self.project.root / (file or ""), self.project.sources.get(file or "")
        )
        is_package = file is None or file.endswith("__init__.py")
        return importlib.machinery.ModuleSpec(name, loader, is_package=is_package)


class _Statement:
    def __init__(self, node: ast.stmt, file: str) -> None:
        tree = ast.parse("")
        tree.body = [node]
        self.node, self.code = node, compile(tree, file, "exec", dont_inherit=True)
        steps = dis.get_instructions(self.code)
        self.makes = {step.argval for step in steps if step.opname == "STORE_NAME"}
        if not isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            self.makes.update(_changed_by(node))
        self.reads = set(_reads(self.code))
        called = getattr(getattr(node, "value", None), "func", None)
        self.is_setting = getattr(called, "attr", getattr(called, "id", None)) in SETTINGS


class _Loader:
    def __init__(self, path: Path, text: str | None) -> None:
        self.path, self.text = path, text or ""
        self.waiting: list[_Statement] = []
        self.stars: list[str] = []

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self.names = vars(module)
        self.names.update(__file__=str(self.path), __getattr__=self.get)
        # AutoGraph reads a function's source again, and the file on disk may be another version.
        file = f"<{self.path}>"
        linecache.cache[file] = len(self.text), None, self.text.splitlines(True), file
        for node in _top_level(ast.parse(self.text, str(self.path)).body):
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                self.stars.append("." * node.level + (node.module or ""))
            else:
                self.waiting.append(_Statement(node, file))
        self._run([statement for statement in self.waiting if statement.is_setting], [])

    def get(self, name: str) -> Any:
        if not name.startswith("__"):
            self._run([], [name])
        if name not in self.names:
            raise AttributeError(f"{self.path.name} does not define {name}")
        return self.names[name]

    def run_readers(self, names: set[str]) -> None:
        for statement in [s for s in self.waiting if names & s.reads]:
            self._run([statement], [])

    def _run(self, chosen: list[_Statement], wanted: list[str]) -> None:
        wanted += [name for statement in chosen for name in statement.reads]
        for name in wanted:
            makers = [s for s in self.waiting if name in s.makes and s not in chosen]
            chosen += makers
            wanted += {read for maker in makers for read in maker.reads}.difference(wanted)
            if name not in self.names and not hasattr(builtins, name):
                self._take_from_stars(name)
        due = [statement for statement in self.waiting if statement in chosen]
        self.waiting = [statement for statement in self.waiting if statement not in chosen]
        for statement in due:
            try:
                exec(statement.code, self.names)
            except ImportError as error:  # Often only a method that plots or reads data needs it.
                missing_imports.append(f"{self.path.name}: {error}")

    def _take_from_stars(self, name: str) -> None:
        for star in self.stars:
            try:
                self.names[name] = getattr(
                    importlib.import_module(star, self.names["__package__"]), name
                )
            except AttributeError:
                pass
            except ImportError as error:
                missing_imports.append(f"{self.path.name}: {error}")


def _top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        tested = getattr(getattr(node, "test", None), "left", None)
        if isinstance(node, ast.If) and getattr(tested, "id", "") == "__name__":
            yield from node.body
        else:
            yield node


def _reads(code: CodeType) -> Iterator[str]:
    steps = dis.get_instructions(code)
    yield from (step.argval for step in steps if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"))
    for inner in code.co_consts:
        yield from _reads(inner) if isinstance(inner, CodeType) else ()


def _changed_by(statement: ast.stmt) -> Iterator[str]:
    """The variables whose value it changes in place, as `model.add(...)` does."""
    for node in ast.walk(statement):
        changed: Any = None
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            callee = node.value.func
            changed = callee if getattr(callee, "attr", "") in CHANGING else None
        elif isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store):
            is_freezing = (
                isinstance(statement, ast.For) and getattr(node, "attr", "") == "trainable"
            )
            changed = getattr(statement, "iter") if is_freezing else node  # noqa: B009
        while isinstance(changed, (ast.Attribute, ast.Subscript)):
            changed = changed.value
        if isinstance(changed, ast.Name):
            yield changed.id
