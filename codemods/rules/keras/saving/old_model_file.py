"""A file that Keras 2 wrote no longer loads, or loads as another model.

`load_model` and `load_weights` refuse SavedModel folders and TensorFlow checkpoints.
`tf.train.Checkpoint` takes an old checkpoint, matches no Keras weight in it and says nothing. Most
old `.h5` models are refused; the others raise in `fit`, and in `evaluate` if they have metrics.
Folders, checkpoints, and models that are trained or evaluated are reported, for files that lie in
the project and for names that nothing in it writes. `docs/saved-models.md` shows how to carry the
weights over.

An old `.h5` that names `hard_sigmoid` loads with today's function, whose slope differs. The fix
hands the old one to `load_model`.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.custom_objects import given_objects
from codemods.domain.keras.paths import PLAIN, Spelling, spellings
from codemods.domain.keras.saving import (
    HDF5,
    LOADS,
    Access,
    Role,
    accesses_in,
    files_named,
    is_compiled_again,
    later_calls,
    resumes_training,
    writers_of,
)
from codemods.edits import code
from codemods.infer import infer
from codemods.infer.calls import Argument, Call, calls_making
from codemods.infer.values import Value
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.rules.keras.saving.loading import with_objects
from codemods.sources.saved_models import SavedFile
from codemods.syntax.tree import module_of

rule = Rule("old-model-file", __doc__)

CARRY_OVER = "carry its weights over as docs/saved-models.md shows"


@rule.on_module
def loads(module: Module) -> Iterator[Finding]:
    for reader in accesses_in(module, *LOADS):
        yield from loaded_by_keras(reader)


def loaded_by_keras(reader: Access) -> Iterator[Finding]:
    call = reader.call
    files = [file for name in restored_names(reader.path) for file in old_files(name, call.node)]
    written = [name for writer in writers_of(reader) for name in writer.names]
    unwritten = (n for n in reader.names if not n.is_open and not any(map(n.may_be, written)))
    foreign = [name for name in unwritten if not name.text.endswith((".keras", *HDF5))]
    misnamed = [file for file in files if not file.path.name.endswith(HDF5)]
    if refused := [file for file in files if file.kind != "HDF5"]:
        cause = f"{shown(refused[0], call)} is a {refused[0].kind}, which Keras 3 does not load"
        yield Finding(reader.path, f"{cause}; {CARRY_OVER}")
    elif misnamed and not reader.takes_any_name:
        cause = f"{shown(misnamed[0], call)} is HDF5, which Keras 3 tells only by the name"
        yield Finding(reader.path, f"{cause}; end it in .h5, and load it under that name")
    elif foreign and not any(map(is_keras_3_name, foreign)):
        cause = f"Keras 3 loads only .keras and .h5 files, and not {foreign[0]}"
        yield Finding(reader.path, f"{cause}; {CARRY_OVER}")
    elif reader.role is Role.LOADS_MODEL:
        yield from old_hdf5_model(reader, files, is_written=bool(written))
    elif files and files[0].path.name.endswith(".weights.h5"):
        cause = (
            f"{shown(files[0], call)} has the old layout, which that ending no longer stands for"
        )
        yield Finding(reader.path, f"{cause}; rename it to end in plain .h5")


def is_keras_3_name(name: Spelling) -> bool:
    return name.text.endswith(".weights.json") or "hf://" in name.text or name.name == PLAIN


def old_files(name: Spelling, place: ast.AST) -> list[SavedFile]:
    """The Keras 2 files under this name, or under the one it had, until they are carried over."""
    project = module_of(place).project
    stem = name.text.removesuffix(".keras").removesuffix(".weights.h5")
    found = files_named(name, project)
    if stem != name.text and not found and not (project.on_disk() / name.text).exists():
        found = [f for f in files_named(Spelling(stem), project) if not f.path.name.endswith(HDF5)]
    return [file for file in found if file.is_from_keras_2]


def shown(file: SavedFile, call: Call) -> str:
    return file.path.relative_to(module_of(call.node).project.on_disk()).as_posix()


def old_hdf5_model(reader: Access, files: list[SavedFile], is_written: bool) -> Iterator[Finding]:
    call = reader.call
    changed = [file for file in files if file.holds('"hard_sigmoid"')]
    if changed and "hard_sigmoid" not in (given_objects(call) or ()):
        edit = with_objects(call, {"hard_sigmoid": code("$support.keras2_hard_sigmoid")})
        cause = f"{shown(changed[0], call)} names hard_sigmoid, whose slope was 1/5 and is now 1/6"
        step = "pass the old function in custom_objects"
        yield Finding(call, f"{cause}; {step}", Fix(edit) if edit else None, silent=True)
    step = "pass compile=False and compile it again, which starts the optimizer afresh"
    if (files or (reader.ends_in(*HDF5) and not is_written)) and resumes_training(reader):
        yield Finding(reader.path, f"an old HDF5 model raises when it is trained on; {step}")
    elif any(file.holds('"metrics": [[{') or file.holds('"metrics": [{') for file in files):
        tests = later_calls(reader, "evaluate", "test_on_batch")
        if not all(is_compiled_again(reader, before=test) for test in tests):
            cause = f"the metrics stored in {shown(files[0], call)} raise when they are computed"
            yield Finding(reader.path, f"{cause}; {step}")


@rule.on_method(".restore", ".read", ".restore_or_initialize")
def restored_by_tensorflow(call: Call) -> Iterator[Finding]:
    if call.receiver is None:
        return
    if call.method == "restore_or_initialize":
        names = numbered(managed_folders(call.receiver))
    elif call.written and calls_making(call.receiver, "tensorflow.train.Checkpoint"):
        names = restored_names(call.written[0])
    else:
        return
    if file := next((file for name in names for file in old_files(name, call.node)), None):
        cause = f"{shown(file, call)} was written by Keras 2, so no layer finds its weights in it"
        yield Finding(call, f"{cause}; {CARRY_OVER}", silent=True)


def restored_names(path: Value) -> Iterator[Spelling]:
    """A path, or any numbered checkpoint of the folder whose latest one is asked for."""
    for found in infer(path):
        latest = calls_making(found, "tensorflow.train.latest_checkpoint")
        folders = [call.argument("checkpoint_dir") for call in latest]
        if isinstance(found.node, ast.Attribute) and found.node.attr == "latest_checkpoint":
            folders = managed_folders(found.at(found.node.value))
        yield from numbered(folders) if folders else spellings(found)


def managed_folders(manager: Value) -> list[Argument | None]:
    made = calls_making(manager, "tensorflow.train.CheckpointManager")
    return [call.argument("directory") for call in made]


def numbered(folders: list[Argument | None]) -> Iterator[Spelling]:
    for folder in (name for given in folders if given for name in spellings(given)):
        yield Spelling(f"{folder.text}/{PLAIN}-{PLAIN}")
