"""Converts one file: runs the old side and the new, and writes the result if they agree."""

import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from codemods.config import Settings
from codemods.convert import before, old_files
from codemods.convert.definitions import places_by_name
from codemods.convert.old_files import Runtime
from codemods.engine.check import original_eras
from codemods.errors import TfmodError
from codemods.project.support_code.library import library
from codemods.project.support_code.marks import is_support_module
from codemods.rewrite.support_code import extended
from codemods.sources.discovery import Tree
from codemods.sources.saved_models import Origin, SavedFile
from codemods.sources.source import Source, Unreadable
from codemods.support import MODULE_NAME, MODULE_NAMES
from codemods.verify.isolation.sandbox import Sandbox
from codemods.verify.recipes import release_for
from codemods.verify.runner import Job, Runner
from codemods.verify.runtimes import runtime

START = Path(__file__).parent / "inside" / "start.py"
REGISTERED = f'register_keras_serializable("{MODULE_NAME}")'
PLAIN_LOADS = """
def load_weights(model, filepath, **options): return model.load_weights(filepath)
def restore_carried_over(checkpoint, save_path): return checkpoint.restore(save_path)
def carried_over(filepath): return filepath
"""
"""Stands in for the support code that loads, so that the project's loads can be followed."""
OLD_SUPPORT = f"import tensorflow as tf\nStrictCheckpoint = tf.train.Checkpoint{PLAIN_LOADS}"
Answer = dict[str, Any]


class Builder(NamedTuple):
    """The code that makes a model whose file holds only weights."""

    file: Path
    expression: str


@dataclass(frozen=True)
class Task:
    old: SavedFile
    new: Path
    model: Builder | SavedFile | None = None
    part: str | None = None
    inputs: Path | None = None
    trains: bool = True
    """The loss and the optimizer come along, and are proved."""
    is_only_predicting: bool = False
    """No program trains it, so it is better without its optimizer than not converted."""


@dataclass
class Result:
    task: Task
    old_runtime: str
    new_runtime: str
    batches: int
    error: float
    difference: str | None
    training: str | None
    """What was compared of it: `step`, `loss` or nothing."""
    training_difference: str | None
    support: list[str]
    custom: list[str]
    notes: list[str] = field(default_factory=list)

    @property
    def is_proved(self) -> bool:
        return not (self.difference or self.training_difference)


@dataclass
class Converter:
    tree: Tree
    scratch: Path
    sandbox: Sandbox | None
    tell: Callable[[str], None]
    legacy_python: Path | None = None
    python: Path | None = None
    packages: Sequence[str] = ()
    timeout: float = 1800
    before: Tree | None = None
    written_for: tuple[int, int] | None = None

    def convert(self, task: Task) -> Result:
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            folder, (job, notes) = Path(name), self._job(task)
            old = self._old_side(task, job, folder)
            python = self.python or runtime("today", self.packages)
            new = self._run("new", python, job, folder)
            if new.get("training_difference") and task.is_only_predicting:
                why = new["training_difference"]
                notes.append(f"It comes without its loss and optimizer, with which {why}.")
                new = self._run("new", python, job | {"trains": False}, folder)
            if "failure" in new:
                raise TfmodError(new["failure"])
            result = _result(task, old, new, notes)
            if result.is_proved:
                held = old["part"], new["optimizer"], result.support, result.custom
                _deliver(folder / job["name"], task.new, Origin.of(task.old, *held))
            return result

    @cached_property
    def support_path(self) -> Path:
        """A module of the project's own may have the usual name."""
        names = (f"{MODULE_NAME}_{n}.py" if n > 1 else f"{MODULE_NAME}.py" for n in range(1, 99))
        sources = self.tree.sources
        paths = (self.tree.root / name for name in names)
        return next(p for p in paths if p not in sources or is_support_module(sources[p]))

    def _job(self, task: Task) -> tuple[dict[str, Any], list[str]]:
        root, described = self.tree.root, self._described(task)
        builder = task.model if isinstance(task.model, Builder) else None
        named, now = old_files.names_in(described), _texts(self.tree.sources, root)
        places = places_by_name(now)
        defining = {
            root / p.file for name in named for p in places.get(name.split(">")[-1], ())[:1]
        }
        needed = {builder.file} if builder else defining
        then, notes = self._before(needed, described) if needed or self.before else (now, [])
        then = {**then, **dict.fromkeys(filter(_is_support, [*then, *now]), OLD_SUPPORT)}
        carried = [name for name, definition in library().items() if REGISTERED in definition.text]
        support = extended(self.support_path, self.tree.sources.get(self.support_path), carried)
        after = now | {self.support_path.name: support.text}
        place = builder and [builder.file.relative_to(root).as_posix(), builder.expression]
        return {
            "root": str(root),
            "path": str(task.old.path),
            "kind": task.old.kind,
            "has_layer_names": task.old.holds("layer_names"),
            "is_standalone": old_files.is_standalone(described),
            "release": old_files.release_of(described),
            "architecture": described is not task.old and str(described.path),
            "builder": place,
            "part": task.part,
            "inputs": task.inputs and str(task.inputs),
            "trains": task.trains,
            "named": sorted(named),
            "before": then,
            "objects": places_by_name(then),
            "after": {n: text + PLAIN_LOADS * _is_support(n) for n, text in after.items()},
            "new_objects": places,
            "support": self.support_path.name,
            "name": "new.keras" if task.new.suffix == ".keras" else "new.weights.h5",
        }, notes

    @staticmethod
    def _described(task: Task) -> SavedFile:
        return task.model if isinstance(task.model, SavedFile) else task.old

    def _before(self, needed: set[Path], file: SavedFile) -> tuple[dict[str, str], list[str]]:
        if self.before:
            return _texts(self.before.sources, self.before.root), []
        release = old_files.release_of(file) or self.written_for or (2, 15)
        found = before.from_git(self.tree, needed, release)
        note = (
            f"The old side ran the project's code as of commit {found.commit}."
            if found.commit
            else "Both sides ran the project's code as it is now, since git has no earlier "
            "version; --before names one."
        )
        return _texts(found.sources, self.tree.root), [note]

    def _old_side(self, task: Task, job: dict[str, Any], folder: Path) -> Answer:
        failures = []
        for release, packages in self._runtimes(task):
            shutil.rmtree(folder / "store", ignore_errors=True)
            (folder / "store").mkdir()
            python = self.legacy_python or runtime(release, [*packages, *self.packages])
            answer = self._run("old", python, job, folder)
            if "failure" not in answer:
                return answer
            failures.append(answer["failure"])
        raise TfmodError(failures[-1])

    def _runtimes(self, task: Task) -> list[Runtime]:
        """A checkpoint does not say what wrote it, so that is taken from the project's era."""
        if self.legacy_python:
            return [Runtime("")]
        if not self.written_for and (known := old_files.runtimes_for(self._described(task))):
            return known
        eras = original_eras(self.before or self.tree, Settings(self.written_for))
        if self.written_for and not eras:
            major, minor = self.written_for
            return [Runtime("1.15" if major == 1 else f"2.{min(max(minor, 4), 15)}")]
        return [Runtime(release_for([era for era in eras if not era.is_current]))]

    def _run(self, side: str, python: Path, job: dict[str, Any], folder: Path) -> Answer:
        which = "its own TensorFlow" if side == "old" else "today's TensorFlow"
        self.tell(f"  Running it on {which}")
        answer, log = folder / f"{side}.json", folder / f"{side}.log"
        answer.unlink(missing_ok=True)
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        # TensorFlow 2 leaves the first of these to its children, and the others pick another Keras.
        environment = {
            "TF2_BEHAVIOR": "0",
            "TF_USE_LEGACY_KERAS": "0",
            "KERAS_BACKEND": "tensorflow",
        }
        command = ["python", str(START), side, str(folder)]
        run = Job(
            command, self.tree.root, log, environment, self.timeout, bool, self.sandbox, [folder]
        )
        status = Runner(python, fork=False).run(run)
        with suppress(OSError, ValueError):
            return dict(json.loads(answer.read_text(encoding="utf-8")))
        if status is None:
            return {"failure": f"{which} took more than {self.timeout:g} s; raise --timeout"}
        last = ["", *log.read_text(errors="replace").strip().splitlines()][-1]
        return {"failure": f"{which} ended with status {status}, as on a damaged file: {last:.300}"}


def _is_support(file: str) -> bool:
    return bool(MODULE_NAMES.fullmatch(Path(file).stem))


def _texts(sources: dict[Path, Source], root: Path) -> dict[str, str]:
    texts = {}
    for path, source in sources.items():
        with suppress(Unreadable, ValueError):
            texts[path.relative_to(root).as_posix()] = source.text
    return texts


def _result(task: Task, old: Answer, new: Answer, notes: list[str]) -> Result:
    return Result(
        task,
        old["runtime"],
        new["runtime"],
        new["batches"],
        new["error"],
        new["difference"],
        new.get("training"),
        new.get("training_difference"),
        [name for name in new["support"] if name in library()],
        new["custom"],
        [*notes, *old["notes"], *new["notes"]],
    )


def _deliver(made: Path, target: Path, origin: Origin) -> None:
    """The target appears whole or not at all."""
    if made.is_symlink() or not made.is_file():
        raise TfmodError("today's TensorFlow left no file")
    if target.suffix == ".keras":
        with zipfile.ZipFile(made, "a") as archive:
            archive.comment = origin.mark
    else:
        with made.open("ab") as file:  # HDF5 takes no notice of what follows its end.
            file.write(origin.mark)
    with tempfile.TemporaryDirectory(prefix=".tfmod-", dir=target.parent) as folder:
        os.replace(shutil.copyfile(made, Path(folder, target.name)), target)


def write_architecture(old: SavedFile, model: SavedFile, target: Path) -> None:
    """For `model_from_json`: the text from which `load_model` builds the converted model."""
    assert model.origin and model.architecture
    origin = Origin.of(old, "", "", model.origin.support, model.origin.custom)
    text = json.dumps(model.architecture).removesuffix("}").encode() + b"," + origin.mark + b"}\n"
    with tempfile.TemporaryDirectory(prefix=".tfmod-", dir=target.parent) as folder:
        Path(folder, target.name).write_bytes(text)
        os.replace(Path(folder, target.name), target)
