"""Works out what to convert from what a user names, and what to call the result."""

import ast
import os
from pathlib import Path

from codemods.convert.conversion import Builder, Task
from codemods.errors import TfmodError
from codemods.sources.discovery import Tree
from codemods.sources.saved_models import HDF5_ENDINGS, SavedFile


def model_named(text: str, tree: Tree) -> Builder | SavedFile:
    """What `--model` says: a file from `to_json`, or `MODULE:CALLABLE`."""
    if text.endswith(".json") or (os.path.isfile(text) and not text.endswith(".py")):
        file = SavedFile(*[Path(text).absolute()] * 2)
        if not file.architecture:
            cause = "is not a model's JSON" if file.path.is_file() else "does not exist"
            raise TfmodError(f"{text} {cause}")
        return file
    module, _, expression = text.partition(":")
    try:
        ast.parse(expression, mode="eval")
    except (SyntaxError, ValueError):
        raise TfmodError(f"--model takes MODULE:CALLABLE or FILE.json, not {text}") from None
    stem = module if module.endswith((".py", ".ipynb")) else module.replace(".", "/")
    names = [stem, f"{stem}.py", f"{stem}/__init__.py", f"{stem}.ipynb"]
    folders = [Path.cwd(), tree.root, tree.root / "src"]
    paths = (Path(os.path.abspath(folder / name)) for folder in folders for name in names)
    if not (path := next((path for path in paths if path in tree.sources), None)):
        raise TfmodError(f"--model names {module}, which is no module of the project")
    return Builder(path, expression)


def new_name(old: SavedFile, model: Builder | SavedFile | None, part: str | None = None) -> Path:
    """Beside the old file, where `carried_over` looks for it."""
    name, ending = old.path.name, ".weights.h5" if isinstance(model, Builder) else ".keras"
    if old.path == old.index and name.endswith(HDF5_ENDINGS):
        name = name.removesuffix(".weights.h5") if name.endswith(".weights.h5") else old.path.stem
    name += f".{part}" if part else ""
    return old.path.with_name(name + ".v3" * (name + ending == old.path.name) + ending)


def is_done(task: Task) -> bool:
    new = SavedFile(task.new, task.new)
    return new.is_converted_from(task.old) and task.part in (None, new.origin and new.origin.part)


def check_target(task: Task, shown: str, may_overwrite: bool) -> None:
    old, new = task.old.path.resolve(), task.new.resolve()
    is_same = task.new.exists() and task.old.index.samefile(task.new)
    if is_same or new.is_relative_to(old):
        raise TfmodError(f"{shown} would change the old file; name another with -o")
    if not task.new.name.endswith((".keras", ".weights.h5")):
        raise TfmodError(f"{shown} must end in .keras, or in .weights.h5 for weights alone")
    if task.new.suffix == ".h5" and not isinstance(task.model, Builder):
        raise TfmodError(f"{shown} must end in .keras, unless --model names the model's code")
    if not new.parent.is_dir() or not os.access(new.parent, os.W_OK):
        raise TfmodError(f"cannot write {shown}: its folder does not exist, or is read-only")
    if new.is_dir() or (os.path.lexists(task.new) and not may_overwrite):
        raise TfmodError(f"{shown} exists; name another with -o, or pass --force to replace it")
