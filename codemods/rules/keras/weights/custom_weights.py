"""A custom layer no longer takes `weights=` through its `**kwargs`.

The fix gives the layer those weights at the same moment: when it is built. Inside another layer
Keras may build it while tracing, where no value can be set, so there it is only reported.
"""

import ast
from collections.abc import Iterator

from codemods.api.moves import current_name, rejects_keyword
from codemods.edits import code, replace
from codemods.infer.callees import project_class
from codemods.infer.keywords import received
from codemods.infer.models.instances import LAYER
from codemods.infer.values import Value
from codemods.project.classes import class_of_method, derives_from
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import function_of, parent

rule = Rule("custom-layer-weights", __doc__)


@rule.on_keyword("weights")
def given(node: ast.keyword) -> Iterator[Finding]:
    call = parent(node)
    argument = received(node)
    if argument is None or not isinstance(call, ast.Call):
        return
    cls, function = project_class(Value(call)), function_of(call)
    owner = class_of_method(function) if function else None
    if not (cls and derives_from(cls, LAYER)) or (owner and derives_from(owner, LAYER)):
        return
    if rejects_keyword(current_name(argument.call.name or ""), "weights"):
        others = [*call.args, *(keyword for keyword in call.keywords if keyword is not node)]
        layer = code("{cls}({others})", cls=call.func, others=others)
        new = code("$support.with_weights({layer}, {weights})", layer=layer, weights=node.value)
        message = "layers no longer take weights; call set_weights once the layer is built"
        yield Finding(node, message, Fix(replace(call, new)) if node in call.keywords else None)
