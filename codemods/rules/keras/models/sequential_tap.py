"""A layer's `output` in a `Sequential` model no longer leads to the model's output.

Each `add` wires all the layers again, and `output` is from the first time. The values agree, but
there is no gradient from one to the other, which a class activation map such as Grad-CAM needs.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.sequential import SEQUENTIAL
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import as_call, calls_making
from codemods.infer.models.instances import MODEL, is_instance
from codemods.infer.placement import is_pure, means_the_same_at
from codemods.infer.uses import final_uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.implied import Each
from codemods.syntax.tree import call_given, last_name, module_of, parent

rule = Rule("sequential-tap", __doc__)

MESSAGE = (
    "in a Sequential model, no gradient reaches this tensor from the output; "
    "call the layers on a new Input, and take both from there"
)


@rule.on_attribute("output")
def cut_off(node: ast.Attribute) -> Iterator[Finding]:
    module = module_of(node)
    if not (is_in_code("gradient", module) or is_in_code("gradients", module)):
        return
    owners = [owner_of(layer) for layer in infer(node.value)]
    models = [model for model in owners if model and may_be_sequential(model)]
    if not models or era_of(node).is_current or not any(map(is_for_gradient, final_uses(node))):
        return
    model = models[0].node
    is_at_hand = is_pure(model) and means_the_same_at(model, node)
    new = code("$support.output_within({model}, {layer})", model=model, layer=node.value)
    can_fix = is_at_hand and all(owner and owner.node is model for owner in owners)
    yield Finding(node, MESSAGE, Fix(replace(node, new)) if can_fix else None)


def owner_of(layer: Value) -> Value | None:
    match layer.node:
        case (
            ast.Call(ast.Attribute(model, "get_layer"))
            | ast.Subscript(ast.Attribute(model, "layers"))
            | Each(value=ast.Attribute(model, "layers"))
        ):
            return layer.at(model)
    return None


def may_be_sequential(model: Value) -> bool:
    """A model that is loaded from a file may be of any kind."""
    if is_instance(model, SEQUENTIAL) or calls_making(model, "keras.models.load_model"):
        return True
    return not is_instance(model, MODEL) and is_in_code("Sequential", module_of(model.node))


def is_for_gradient(use: ast.expr) -> bool:
    """Whether it goes to `gradients`, or is one of a new model's several outputs."""
    above = parent(use)
    is_listed = isinstance(above, ast.List | ast.Tuple)
    taker = as_call(call_given(above if above and is_listed else use))
    if taker is None:
        return False
    return last_name(taker.node.func) == "gradients" or (is_listed and taker.calls(MODEL))
