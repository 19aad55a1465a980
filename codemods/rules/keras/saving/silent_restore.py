"""`tf.train.Checkpoint` passes over the weights of Keras 3 layers, and says nothing.

It matches none of them in a checkpoint that Keras 2 wrote, wherever that lies. It also neither
saves nor restores the layers that a model holds in a list or dict. Either way a program that
resumed now starts from scratch. The fix uses a subclass that saves those layers too, and raises on
a checkpoint that it cannot restore. `tfmod convert` carries old weights over.

Only reported: a load whose `except` would swallow the error that an old file raises today.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import KERAS, is_class, is_tensorflow
from codemods.domain.keras.saving import LOADS, Access, Role, accesses_in, possible_writers
from codemods.edits import code, replace
from codemods.infer.calls import Call, calls_making
from codemods.infer.models.instances import LAYER, OPTIMIZER, classes_of, is_within_reach
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.project.support_code.copies import is_support, support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import ancestors, contains, last_name, module_of, walk

rule = Rule("silent-restore", __doc__)

RESTORERS = ("tensorflow.train.Checkpoint", "tensorflow.train.CheckpointManager")


@rule.on_call("tensorflow.train.Checkpoint")
def holds_keras_objects(call: Call) -> Iterator[Finding]:
    if support_name(call.node.func) or is_support(call.node):
        return
    if not is_within_reach(module_of(call.node), LAYER, OPTIMIZER):
        return
    if any(map(may_be_of_keras, call.written)) and era_of(call.node).is_legacy:
        cause = "this restores no Keras 2 checkpoint and no layer in a list, and raises nothing"
        fix = Fix(replace(call.node.func, code("$support.StrictCheckpoint")))
        step = "use a subclass that tracks such layers and checks what it reads"
        yield Finding(call, f"{cause}; {step}", fix, silent=True)


@rule.on_module
def loads(module: Module) -> Iterator[Finding]:
    for reader in accesses_in(module, *LOADS):
        if (handler := swallowing(reader.call)) and may_meet_an_old_file(reader):
            yield from swallowed(handler)


@rule.on_method(".restore", ".read", ".restore_or_initialize")
def restores(call: Call) -> Iterator[Finding]:
    handler = swallowing(call)
    if handler and call.receiver and is_within_reach(module_of(call.node), LAYER):
        if calls_making(call.receiver, *RESTORERS):
            yield from swallowed(handler)


def swallowed(handler: ast.ExceptHandler) -> Iterator[Finding]:
    if era_of(handler).is_legacy:
        cause = "this also hides that a file written by Keras 2 no longer loads"
        step = "test whether the file exists instead, so that its weights are not passed over"
        yield Finding(handler, f"{cause}; {step}", silent=True)


def swallowing(call: Call) -> ast.ExceptHandler | None:
    """The handler that would catch the call's `ValueError`, if the program then goes on."""
    attempts = (above for above in ancestors(call.node) if isinstance(above, ast.Try))
    around = (t for t in attempts if any(contains(statement, call.node) for statement in t.body))
    for handler in (handler for attempt in around for handler in attempt.handlers):
        caught = {name.id for name in walk(handler.type or [], ast.Name)}
        if handler.type is None or caught & {"BaseException", "Exception", "ValueError"}:
            exits = (c for c in walk(handler, ast.Call) if last_name(c.func) in ("exit", "quit"))
            return None if walk(handler, ast.Raise) or any(exits) else handler
    return None


def may_meet_an_old_file(reader: Access) -> bool:
    """HDF5 weights and `.keras` files still load."""
    if reader.ends_in(".keras", ".weights.h5"):
        return False
    writers = possible_writers(reader)
    return reader.role is Role.LOADS_MODEL or not all(writer.wrote_hdf5 for writer in writers)


def may_be_of_keras(value: Value) -> bool:
    """Only TensorFlow's other classes, such as `tf.Variable`, are known to hold no layer."""
    return not all(
        isinstance(cls, str) and is_tensorflow(cls) and is_class(cls) and not KERAS.match(cls)
        for cls in classes_of(value)
    )
