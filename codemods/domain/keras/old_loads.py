"""The calls that may read a file of Keras 2, and what becomes of each such file today."""

import ast
import os
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path

from codemods.api.carried import name_in_cell
from codemods.domain.keras import stored_models
from codemods.domain.keras.custom_objects import given_objects
from codemods.domain.keras.model_calls import calls_named
from codemods.domain.keras.paths import CARRIED_OVER, PLAIN, Spelling, spellings
from codemods.domain.keras.saving import (
    HDF5,
    LOADS,
    Access,
    Role,
    accesses_in,
    files_in,
    files_named,
    is_compiled_again,
    later_calls,
    reads_what_this_run_wrote,
    resumes_training,
    writers_of,
)
from codemods.infer import infer
from codemods.infer.calls import Argument, Call, as_call, calls_making
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.models.instances import MODEL, is_instance
from codemods.infer.values import Value
from codemods.project.mentions import is_in_code
from codemods.project.project import Module, Project
from codemods.project.support_code.copies import is_support, support_name
from codemods.sources.saved_models import SavedFile, latest_checkpoint
from codemods.syntax.tree import ancestors, call_of, contains, last_name, module_of

CHECKPOINT, MANAGER = "tensorflow.train.Checkpoint", "tensorflow.train.CheckpointManager"
FROM_JSON, RESTORE = "keras.models.model_from_json", "restore_carried_over"
METHODS = ("restore", "read", "restore_or_initialize")
OLD_SLOPE = "names hard_sigmoid, whose slope was 1/5 and is now 1/6"


class Reads(Enum):
    MODEL = "a whole model"
    WEIGHTS = "weights"
    ARCHITECTURE = "the text of to_json"
    CHECKPOINT = "a tf.train.Checkpoint"


@dataclass(eq=False)
class Load:
    call: Call
    reads: Reads
    paths: list[Value]
    """None are known for JSON of unknown origin, nor for `restore_or_initialize`."""
    access: Access | None = None
    holder: Value | None = None
    """The `tf.train.Checkpoint`."""

    @property
    def project(self) -> Project:
        return module_of(self.call.node).project

    @property
    def is_carried_over(self) -> bool:
        """Whether support code looks for the converted file when the program runs."""
        calls = [self.call.node, *(path.node for path in self.paths)]
        names = (support_name(call.func) for call in calls if isinstance(call, ast.Call))
        return any(name in (CARRIED_OVER, RESTORE) for name in names)

    @cached_property
    def names(self) -> list[Spelling]:
        if self.call.method == "restore_or_initialize" and self.call.receiver:
            return list(_latest_in(_managed_folders(self.call.receiver), self.project))
        return [name for path in self.paths for name in _restored_names(path) if name.text]

    @cached_property
    def files(self) -> list[SavedFile]:
        """Those of the project that it may read. A name that is not known may be any model's."""
        found = [file for name in self.names for file in _nearest(name, module_of(self.call.node))]
        if self.reads is Reads.MODEL and any(name.is_open for name in self.names):
            found += [f for f in files_in(self.project) if f.kind != "JSON" and f.architecture]
        return [file for file in dict.fromkeys(found) if not file.is_pointer]

    @cached_property
    def old_files(self) -> list[SavedFile]:
        if self.access and reads_what_this_run_wrote(self.access, _sure_writers(self.access)):
            return []
        return [file for file in self.files if file.is_from_keras_2]

    @cached_property
    def architecture(self) -> "Load | None":
        """For weights: the call that made their model from JSON."""
        model = self.access.model if self.access and self.reads is Reads.WEIGHTS else None
        return next(map(_of_json, calls_making(model, FROM_JSON) if model else []), None)

    @property
    def compiles(self) -> bool:
        return constant(self.call.argument("compile", position=2)) is not False

    def parts_left(self, old: SavedFile) -> list[str | None]:
        """The models in a file that are still to be converted. None stands for its only one."""
        done = {new.origin.part for new in conversions(old, self.project) if new.origin}
        made = calls_making(self.holder, CHECKPOINT) if self.holder else []
        models = (a.keyword for call in made for a in call.written if is_instance(a, MODEL))
        return [name for name in models if name and name not in done] or ([] if done else [None])

    def fault(self, file: SavedFile) -> str | None:
        """Why an old file fails here or gives other numbers, as the end of a sentence about it."""
        return next(self._faults(file), None)

    def _faults(self, file: SavedFile) -> Iterator[str]:
        reader = self.access
        if self.reads is Reads.CHECKPOINT:
            yield "was written by Keras 2, so no layer finds its weights in it"
        elif reader is None:
            yield "is the JSON of Keras 2, which Keras 3 refuses"
        elif file.kind in ("SavedModel", "checkpoint"):
            yield f"is a {file.kind}, which Keras 3 does not load"
        elif file.kind == "archive":
            yield "is an archive of Keras 2, most of which Keras 3 refuses"
        elif not file.path.name.endswith(HDF5) and not reader.takes_any_name:
            yield "is HDF5, which Keras 3 tells only by the name"
        elif self.reads is Reads.MODEL:
            yield from self._faults_of_model(file, reader)
        elif file.path.name.endswith(".weights.h5"):
            yield "has an old layout, which that ending no longer stands for"
        elif file.holds("cu_dnn"):
            yield "holds weights in the layout of cuDNN, which Keras 3 does not rearrange"
        elif self.architecture and self.architecture.old_files:
            yield "holds the weights for the JSON of Keras 2"

    def _faults_of_model(self, file: SavedFile, reader: Access) -> Iterator[str]:
        given = given_objects(self.call) or []
        yield from stored_models.faults(file, given, self.compiles)
        if resumes_training(reader):
            yield "is an old HDF5 model, which raises when it is trained on"
        if file.holds('"metrics": [[{') or file.holds('"metrics": [{'):
            tests = later_calls(reader, "evaluate", "test_on_batch")
            if not all(is_compiled_again(reader, before=test) for test in tests):
                yield "holds metrics that raise when they are computed"
        if file.holds('"hard_sigmoid"') and "hard_sigmoid" not in given:
            yield OLD_SLOPE

    @property
    def faulty_files(self) -> list[SavedFile]:
        return list(filter(self.fault, self.old_files))


def loads_in(module: Module) -> Iterator[Load]:
    """Without those that an `if` always goes round."""
    found = [
        Load(a.call, Reads.MODEL if a.role is Role.LOADS_MODEL else Reads.WEIGHTS, [a.path], a)
        for a in accesses_in(module, *LOADS)
    ]
    names = {"model_from_json", *module.aliases_of("model_from_json")}
    names |= {RESTORE, name_in_cell(RESTORE)}
    if any(is_in_code(word, module) for word in ("Checkpoint", "StrictCheckpoint")):
        names.update(METHODS)
    mentions = (
        m for name in sorted(names) for m in (*module.reads(name), *module.attributes(name))
    )
    calls = (node for node in map(call_of, mentions) if node and not is_support(node))
    found += filter(None, map(_other_load, map(Call, calls)))
    return (load for load in found if not _is_switched_off(load.call.node))


def _other_load(call: Call) -> Load | None:
    holder, written = call.receiver, call.written
    if call.calls(FROM_JSON):
        return _of_json(call)
    if support_name(call.node.func) == RESTORE and len(written) == 2:
        return Load(call, Reads.CHECKPOINT, [written[1]], holder=_checkpoint_of(written[0]))
    if holder is None:
        return None
    if call.method == "restore_or_initialize":
        return Load(call, Reads.CHECKPOINT, [], holder=_managed(holder, "checkpoint"))
    is_restore = written and calls_making(holder, CHECKPOINT)
    return Load(call, Reads.CHECKPOINT, [written[0]], holder=holder) if is_restore else None


def _checkpoint_of(value: Value) -> Value | None:
    match value.node:
        case ast.Attribute(owner, "checkpoint"):
            return _managed(value.at(owner), "checkpoint") or value
    return value


def _managed(manager: Value, setting: str) -> Argument | None:
    return next((call.argument(setting) for call in calls_making(manager, MANAGER)), None)


def _managed_folders(manager: Value) -> list[Argument | None]:
    return [call.argument("directory") for call in calls_making(manager, MANAGER)]


def _of_json(call: Call) -> Load:
    text = call.argument("json_string", position=0)
    return Load(call, Reads.ARCHITECTURE, list(_opened_for(text)) if text else [])


def _opened_for(text: Value, depth: int = 4) -> Iterator[Value]:
    """The paths of the files from which a text is read, as it is or through `json`."""
    for call in filter(None, map(as_call, infer(text) if depth else ())):
        name, receiver = last_name(call.node.func), call.receiver
        if receiver and name == "read_text":
            yield receiver
        elif receiver and name in ("read", "readline", "decode", "strip", "__enter__"):
            yield from _opened_for(receiver, depth - 1)
        elif name in ("open", "GFile"):
            is_of_path = receiver and last_name(receiver.node) not in ("io", "codecs", "gfile")
            yield from [receiver] if receiver and is_of_path else call.written[:1]
        elif name in ("dumps", "load") and call.written:
            yield from _opened_for(call.written[0], depth - 1)


def weights_for(architecture: Load) -> list[Load]:
    """The loads of weights into the model that a call makes from JSON."""
    node = architecture.call.node
    homes = {module_of(call.node) for call in calls_named(module_of(node), "load_weights")}
    loads = (load for home in {module_of(node), *homes} for load in loads_in(home))
    return [load for load in loads if load.architecture and load.architecture.call.node is node]


def _restored_names(path: Value) -> Iterator[Spelling]:
    """A path, or the checkpoint that a folder names as its latest."""
    if isinstance(path.node, ast.Call) and support_name(path.node.func) == CARRIED_OVER:
        path = path.at(path.node.args[0]) if path.node.args else path
    for found in infer(path):
        latest = calls_making(found, "tensorflow.train.latest_checkpoint")
        folders = [call.argument("checkpoint_dir") for call in latest]
        if isinstance(found.node, ast.Attribute) and found.node.attr == "latest_checkpoint":
            folders = _managed_folders(found.at(found.node.value))
        if folders:
            yield from _latest_in(folders, module_of(path.node).project)
        elif repr(constant(found)) not in ("None", "False"):
            yield from spellings(found)


def _latest_in(folders: list[Argument | None], project: Project) -> Iterator[Spelling]:
    for folder in (name for given in folders if given for name in spellings(given)):
        inside = Spelling(f"{folder.text}/checkpoint")
        near = (f.path.parent for f in files_in(project) if f.kind == "checkpoint")
        homes = {home for home in near if inside.may_be(Spelling(f"{home.as_posix()}/checkpoint"))}
        latest = sorted(filter(None, map(latest_checkpoint, homes)))
        yield from (Spelling(path.as_posix()) for path in latest)
        yield from [] if latest else [Spelling(f"{folder.text}/{PLAIN}-{PLAIN}")]


def _nearest(name: Spelling, module: Module) -> list[SavedFile]:
    """The file that a name leads to from the script or the root, or else any that it may."""
    root, found = module.project.on_disk(), files_named(name, module.project)
    places = [Path(os.path.normpath(folder / name.text)) for folder in (module.path.parent, root)]
    if exact := [file for file in found if file.path in places]:
        return exact
    inside = (place for place in places if place.is_relative_to(root))
    return [SavedFile(place, place) for place in inside if os.path.isfile(place)][:1] or found


def _sure_writers(reader: Access) -> list[Access]:
    """A name with a number in it may stand for other files than those that are written."""
    return [writer for writer in writers_of(reader) if writer.names == reader.names]


def tests_round(node: ast.AST) -> Iterator[tuple[ast.expr, bool]]:
    """The test of each `if` that a node is under, with the outcome that leads to it."""
    for above in ancestors(node):
        if isinstance(above, ast.If | ast.IfExp) and not contains(above.test, node):
            body = above.body if isinstance(above.body, list) else [above.body]
            yield above.test, any(contains(part, node) for part in body)


def _is_switched_off(node: ast.AST) -> bool:
    outcomes = ((constant(test), wanted) for test, wanted in tests_round(node))
    return any(known is not UNKNOWN and bool(known) != wanted for known, wanted in outcomes)


def conversions(old: SavedFile, project: Project) -> list[SavedFile]:
    """What `convert` has made of a file as it is now: one for each model in it."""
    beside = (file for file in files_in(project) if file.path.parent == old.path.parent)
    return [file for file in beside if file.is_converted_from(old)]


def converted_files(load: Load) -> list[SavedFile]:
    """Those that a call reads by their own names, or through support code."""
    made = (file for file in files_in(load.project) if load.is_carried_over and file.origin)
    found = [
        file
        for file in made
        if any(name.is_open or name.may_be(_old_name(file)) for name in load.names)
    ]
    return found + [
        file for file in load.files if file.origin and not any(n.is_open for n in load.names)
    ]


def _old_name(new: SavedFile) -> Spelling:
    return Spelling(f"{new.path.parent.as_posix()}/{new.origin and new.origin.name}")
