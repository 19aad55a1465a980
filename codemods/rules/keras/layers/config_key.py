"""A config no longer holds `batch_input_shape`. The input layer's has it as `batch_shape`.

Old code changes the size that a model takes by editing this entry, and rebuilding the model.
"""

import ast
from collections.abc import Iterator

from codemods.edits import Quoted, code, replace
from codemods.infer.calls import as_call
from codemods.infer.constants import constant
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.implied import Each
from codemods.syntax.tree import function_of, parent

rule = Rule("config-key", __doc__)

KEY = "batch_input_shape"


@rule.on_module
def shape_entry(module: Module) -> Iterator[Finding]:
    subscripts = module.nodes(ast.Subscript) if KEY in module.source.text else []
    entries = [entry for entry in subscripts if getattr(entry.slice, "value", None) == KEY]
    is_read = any(isinstance(entry.ctx, ast.Load) for entry in entries)
    for entry in entries:
        path = list(search(Value(entry.value), holder))
        if not any(map(is_config, path)):
            continue
        keys = [constant(p.node.slice) for p in path if isinstance(p.node, ast.Subscript)]
        message = f"a config no longer holds {KEY}; use batch_shape of the InputLayer's"
        if keys != ["config", 0, "layers"]:
            yield Finding(entry.slice, message, None if keys or is_read else for_layer(entry))
        elif is_read:  # An InputLayer still heeds the old key where it is only set.
            yield Finding(entry.slice, message, Fix(replace(entry.slice, Quoted("batch_shape"))))


def for_layer(entry: ast.Subscript) -> Fix | None:
    """Any layer still takes `input_shape`."""
    if not isinstance(statement := parent(entry), ast.Assign):
        return None
    shape = replace(statement.value, code("{shape}[1:]", shape=statement.value))
    assumes = "the layer is no InputLayer, and does not need the batch size"
    return Fix(replace(entry.slice, Quoted("input_shape")), shape, assumes=assumes)


def is_config(value: Value) -> bool:
    """Whether Keras's `get_config` gives this, or one of the project's own."""
    call = as_call(value)
    maker = getattr(function_of(value.node), "name", None)
    return "get_config" in (call and call.method, maker)


def holder(part: Value) -> list[Value]:
    return [part.at(part.node.value)] if isinstance(part.node, ast.Subscript | Each) else []
