"""A config no longer holds `batch_input_shape`. The input layer's has it as `batch_shape`.

Old code changes the size that a model takes by editing this entry, and rebuilding the model.
A layer's `dtype` there was a string, and is now the config of a policy. Some other keys,
such as an optimizer's `lr`, are gone.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.configs import entries_read
from codemods.edits import Quoted, code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant, constants
from codemods.infer.models.instances import LAYER, OPTIMIZER, classes_of, is_instance
from codemods.infer.values import Value
from codemods.project.mentions import is_in_code
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.implied import Each
from codemods.syntax.tree import call_of, function_of, parent

rule = Rule("config-key", __doc__)

KEY = "batch_input_shape"
MESSAGE = f"a config no longer holds {KEY}; use batch_shape of the InputLayer's"
OF_INPUT_LAYER = ("layers", 0, "config")
GONE = {
    "alpha": (["keras.layers.LeakyReLU"], "read negative_slope"),
    "input_length": ([LAYER], "read the layer's input.shape[1]"),
    "time_major": ([LAYER], "take it for False"),
    "lr": ([OPTIMIZER], "read learning_rate"),
    "decay": ([OPTIMIZER], "keep it in a variable of your own"),
    "jit_compile": ([OPTIMIZER], "read the model's jit_compile"),
    "activity_regularizer": ([LAYER], "use get, which gives None where there is none"),
    "output_shape": (["keras.layers.Lambda"], "use get, which gives None where there is none"),
}
IF_GIVEN = ("activity_regularizer", "output_shape")
Path = tuple[object, ...]


@rule.on_module
def shape_entry(module: Module) -> Iterator[Finding]:
    if not is_in_code(KEY, module):
        return
    entries = [entry for entry in module.nodes(ast.Subscript) if KEY in constants(entry.slice)]
    is_read = any(isinstance(entry.ctx, ast.Load) for entry in entries)
    for entry in entries:
        paths = config_paths(Value(entry.value))
        is_sure = len(paths) == 1 and constant(entry.slice) == KEY
        if paths - {None, OF_INPUT_LAYER}:
            is_set_on_layer = is_sure and () in paths and not is_read
            yield Finding(entry.slice, MESSAGE, for_layer(entry) if is_set_on_layer else None)
        elif OF_INPUT_LAYER in paths and is_read:  # It still heeds the old key where only set.
            fix = Fix(replace(entry.slice, Quoted("batch_shape")))
            yield Finding(entry.slice, MESSAGE, fix if is_sure else None)
    for call in filter(None, map(call_of, module.attributes("get"))):
        lookup = Call(call)
        if call.args and lookup.receiver and KEY in constants(call.args[0]):
            if config_paths(lookup.receiver) != {None}:
                yield Finding(call.args[0], MESSAGE, silent=True)


@rule.on_method(".get_config")
def other_entry(call: Call) -> Iterator[Finding]:
    owner = call.receiver
    for entry, key in entries_read(call) if owner else ():
        is_lookup = isinstance(entry, ast.Subscript)
        if owner and key == "dtype" and is_instance(owner, LAYER):
            cause = "a config's dtype is now a dict that describes the policy"
            yield Finding(entry, f"{cause}; read the layer's dtype_policy.name", silent=True)
        elif owner and key in GONE and is_instance(owner, *GONE[key][0]):
            # `get` gives None for what is left out because it is None.
            if (is_lookup or key not in IF_GIVEN) and not is_supplied(owner, key):
                cause = f"a config no longer holds {key}"
                yield Finding(entry, f"{cause}; {GONE[key][1]}", silent=not is_lookup)


def is_supplied(owner: Value, key: str) -> bool:
    """Whether the class is the project's, whose config may well have the key, or is given it."""
    is_given = any(call and call.argument(key) for call in map(as_call, infer(owner)))
    is_own = any(isinstance(cls, ast.ClassDef) for cls in classes_of(owner))
    return is_own or (key in IF_GIVEN and is_given)


def for_layer(entry: ast.Subscript) -> Fix | None:
    """Any layer still takes `input_shape`."""
    if not isinstance(statement := parent(entry), ast.Assign):
        return None
    shape = replace(statement.value, code("{shape}[1:]", shape=statement.value))
    assumes = "the layer is no InputLayer, and does not need the batch size"
    return Fix(replace(entry.slice, Quoted("input_shape")), shape, assumes=assumes)


def config_paths(part: Value, depth: int = 6) -> set[Path | None]:
    """The keys that may lead from a config to this part of it, and None if it may be no such."""
    paths: set[Path | None] = set()
    for origin in infer(part):
        if not (depth and isinstance(origin.node, ast.Subscript | Each)):
            paths.add(() if is_config(origin) else None)
            continue
        key = constant(origin.at(origin.node.slice)) if hasattr(origin.node, "slice") else None
        wholes = config_paths(origin.at(origin.node.value), depth - 1)
        paths.update(None if whole is None else (*whole, key) for whole in wholes)
    return paths


def is_config(value: Value) -> bool:
    """Whether Keras's `get_config` gives this, or one of the project's own."""
    call = as_call(value)
    maker = getattr(function_of(value.node), "name", None)
    return "get_config" in (call and call.method, maker)
