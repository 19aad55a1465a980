"""A config no longer holds `batch_input_shape`. The input layer's has it as `batch_shape`.

Old code changes the size that a model takes by editing this entry, and rebuilding the model.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.assignments import Each
from codemods.analysis.calls import as_call
from codemods.analysis.constants import constant
from codemods.analysis.project import Module
from codemods.analysis.values import Value, search
from codemods.edits import Quoted, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("config-key", __doc__)

KEY = "batch_input_shape"


@rule.on_module
def shape_entry(module: Module) -> Iterator[Finding]:
    subscripts = module.nodes(ast.Subscript) if KEY in module.source.text else []
    entries = [entry for entry in subscripts if getattr(entry.slice, "value", None) == KEY]
    # Keras still heeds the old key where it is only set.
    for entry in entries if any(isinstance(e.ctx, ast.Load) for e in entries) else ():
        path = list(search(Value(entry.value), holder))
        if any(call.method == "get_config" for call in filter(None, map(as_call, path))):
            keys = [constant(p.node.slice) for p in path if isinstance(p.node, ast.Subscript)]
            is_first = keys == ["config", 0, "layers"]
            fix = Fix(replace(entry.slice, Quoted("batch_shape"))) if is_first else None
            message = f"a config no longer holds {KEY}; use batch_shape of the InputLayer's"
            yield Finding(entry.slice, message, fix)


def holder(part: Value) -> list[Value]:
    return [part.at(part.node.value)] if isinstance(part.node, ast.Subscript | Each) else []
