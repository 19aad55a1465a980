"""A file that Keras 2 wrote no longer loads, or loads as another model.

Keras 3 refuses SavedModel folders, TensorFlow checkpoints, the JSON of Keras 2 and most of its
whole models. `tf.train.Checkpoint` takes an old checkpoint, matches no weight in it and says
nothing. A file that lies in the project is judged by what it holds. Where it does not, or Git LFS
has not pulled it, a legacy program that loads what it never writes is taken to load an old file,
unless an `if` lets it run without that file.

`tfmod convert` writes a new file beside the old, and the fix then points the call at it.
`docs/saved-models.md` describes both.

Where `hard_sigmoid` is all that differs in an `.h5` model, the fix hands the old function to
`load_model`, and there is nothing to convert.
"""

import ast
import shlex
from collections.abc import Iterator

from codemods.domain.keras.old_loads import (
    OLD_SLOPE,
    Load,
    Reads,
    conversions,
    converted_files,
    loads_in,
    tests_round,
    weights_for,
)
from codemods.domain.keras.paths import PLAIN, Spelling
from codemods.domain.keras.saving import (
    HDF5,
    Access,
    possible_writers,
    resumes_training,
    writers_of,
)
from codemods.edits import code
from codemods.infer import infer
from codemods.infer.values import Reason
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.rules.keras.saving.loading import with_objects
from codemods.rules.keras.saving.old_model_file.pointing import EXISTS, pointed
from codemods.sources.saved_models import SavedFile
from codemods.syntax.tree import dotted, last_name, walk

rule = Rule("old-model-file", __doc__)

WITH_MODEL = " --model MODULE:CALLABLE"
OF_OTHER_LIBRARIES = (".pth", ".pt", ".safetensors", ".npy", ".npz", ".onnx")


@rule.on_module
def loads(module: Module) -> Iterator[Finding]:
    for load in loads_in(module):
        if faulty := load.faulty_files:
            yield from in_the_project(load, faulty)
        elif not converted_files(load) and not may_go_without(load):
            yield from elsewhere(load, load.access) if load.access else json_elsewhere(load)


def in_the_project(load: Load, files: list[SavedFile]) -> Iterator[Finding]:
    if load.architecture and load.architecture.old_files:
        return  # The call that reads the JSON speaks for both.
    loads = [load, *weights_for(load)] if load.reads is Reads.ARCHITECTURE else [load]
    left = [file for one in loads for file in one.faulty_files if one.parts_left(file)]
    file = (left or files)[0] if load.reads is not Reads.ARCHITECTURE else files[0]
    fault, at = load.fault(file), load.access.path if load.access else load.call
    name = file.path.relative_to(load.project.on_disk()).as_posix()
    is_silent = fault == OLD_SLOPE or load.reads is Reads.CHECKPOINT
    if left and all(load.fault(file) == OLD_SLOPE for file in files):
        edit = with_objects(load.call, {"hard_sigmoid": code("$support.keras2_hard_sigmoid")})
        step = "pass the old function in custom_objects"
        yield Finding(
            load.call, f"{name} {fault}; {step}", Fix(edit) if edit else None, silent=True
        )
    elif left:
        yield Finding(at, f"{name} {fault}; {next_step(loads, name)}", silent=is_silent)
    elif waiting := [one for one in loads if one.faulty_files and not one.is_carried_over]:
        new = conversions(file, load.project)[0].path.name
        yield Finding(at, f"{name} {fault}; load {new}", pointed(waiting), silent=is_silent)


def next_step(loads: list[Load], name: str) -> str:
    if loads[0].reads is Reads.ARCHITECTURE and not any(one.old_files for one in loads[1:]):
        return f"run `tfmod convert WEIGHTS --model {shlex.quote(name)}`, and load the result"
    return "run `tfmod convert`"


def elsewhere(load: Load, reader: Access) -> Iterator[Finding]:
    written = [name for writer in writers_of(reader) for name in writer.names]
    names = (name for name in reader.names if not name.text.endswith(OF_OTHER_LIBRARIES))
    unwritten = [n for n in names if not any(map(n.may_be, written)) and not is_new(n)]
    absent = [n for n in unwritten if not n.is_open and not load.files]
    if foreign := [name for name in absent if not name.text.endswith(HDF5)]:
        cause = f"Keras 3 loads only .keras and .h5 files, and not {foreign[0]}"
        yield Finding(reader.path, f"{cause}; {converting(foreign[0], load)}")
    elif load.reads is Reads.WEIGHTS:
        return
    elif absent and (resumes_training(reader) or era_of(load.call.node).is_legacy):
        cause = f"nothing here writes {absent[0]}, and Keras 3 refuses most models of Keras 2"
        yield Finding(reader.path, f"{cause}; {converting(absent[0], load)}")
    elif any(name.is_open for name in unwritten) and is_from_outside(reader):
        cause = "nothing here writes this file, and Keras 3 refuses most models of Keras 2"
        yield Finding(reader.path, f"{cause}; run `tfmod convert FILE`, and pass the result")


def is_new(name: Spelling) -> bool:
    is_keras_3 = name.text.endswith((".keras", ".weights.json")) or "hf://" in name.text
    return is_keras_3 or name.name == PLAIN or not name.text


def is_from_outside(reader: Access) -> bool:
    """Whether a legacy program that saves no model is given the name of one."""
    is_lost = infer(reader.path).unknown - {Reason.EXTERNAL}
    return not is_lost and not possible_writers(reader) and era_of(reader.call.node).is_legacy


def converting(name: Spelling, load: Load) -> str:
    model = WITH_MODEL * (load.reads is Reads.WEIGHTS)
    return f"run `tfmod convert {shlex.quote(str(name))}{model}`, and load the result"


def json_elsewhere(load: Load) -> Iterator[Finding]:
    if load.reads is not Reads.ARCHITECTURE or not load.paths or load.files:
        return
    if not load.project.mentioning("to_json") and era_of(load.call.node).is_legacy:
        cause = "nothing here writes this JSON, and Keras 3 refuses that of Keras 2"
        step = "run `tfmod convert WEIGHTS --model FILE.json`, and load the result"
        yield Finding(load.call, f"{cause}; {step}")


def may_go_without(load: Load) -> bool:
    """Whether an `if` asks for a file, or chooses by the name which way to go."""
    variables = {dotted(path.node) for path in load.paths} - {None}
    for test, _ in tests_round(load.call.node):
        calls = {last_name(call.func) for call in walk(test, ast.Call)}
        sides = (side for compare in walk(test, ast.Compare) for side in compared(compare))
        if calls & {*EXISTS, "endswith"} or variables.intersection(map(dotted, sides)):
            return True
    return False


def compared(compare: ast.Compare) -> list[ast.expr]:
    return (
        []
        if isinstance(compare.ops[0], ast.Is | ast.IsNot)
        else [compare.left, *compare.comparators]
    )
