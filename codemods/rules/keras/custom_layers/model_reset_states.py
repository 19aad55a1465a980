"""Models no longer have `reset_states`. Their stateful layers do, for zeros alone."""

import ast
from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer.callees import functions
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER, MODEL, is_instance, is_unknown, must_be_instance
from codemods.infer.placement import unused_name
from codemods.project.classes import derives_from
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name, module_of, parent

rule = Rule("model-reset-states", __doc__)

LOOP = """
    for {layer} in {model}.layers:
        if getattr({layer}, "stateful", False):
            {layer}.reset_states()
"""
ASSIGN = """
    for {state}, {value} in zip({layer}.states, $keras.tree.flatten({values})):
        {state}.assign({value})
"""


@rule.on_method(".reset_states")
def on_model(call: Call) -> Iterator[Finding]:
    model, statement = call.receiver, parent(call.node)
    if model is None or call.written or functions(call.at(call.node.func)):
        return
    is_guess = is_unknown(model) and "model" in (last_name(model.node) or "").lower()
    if not is_guess and not is_instance(model, MODEL):
        return
    if isinstance(statement, ast.Expr) and not nests_models(call.node):
        edit = replace(statement, code(LOOP, layer=unused_name("layer", statement), model=model))
    else:
        edit = replace(call, code("$support.reset_states({model})", model=model))
    fix = Fix(
        edit, assumes=None if must_be_instance(model, MODEL) else "the receiver is a Keras model"
    )
    yield Finding(call, "models no longer have reset_states; reset each stateful layer", fix)


@rule.on_method(".reset_states")
def with_values(call: Call) -> Iterator[Finding]:
    layer, values, statement = call.receiver, call.argument("states", position=0), parent(call.node)
    if layer is None or values is None or functions(call.at(call.node.func)):
        return
    if is_instance(layer, LAYER) and constant(values) is not None:
        names = {word: unused_name(word, call.node) for word in ("state", "value")}
        new = code(ASSIGN, layer=layer, values=values, **names)
        fix = Fix(replace(statement, new), assumes="the states given are never None")  # type: ignore[arg-type]
        message = "reset_states no longer takes the new states; assign to each of .states"
        yield Finding(
            call, message, fix if isinstance(statement, ast.Expr) else None, [values.written]
        )


def nests_models(place: ast.AST) -> bool:
    """Whether the project makes several models, so that one may be a layer of another."""
    home = module_of(place)
    words = ("Model", "Sequential", "load_model")
    modules = {module for word in words for module in home.project.mentioning(word, near=home)}
    made = [c for m in modules for c in m.nodes(ast.Call) if last_name(c.func) in words]
    classes = [cls for module in modules for cls in module.nodes(ast.ClassDef)]
    return len(made) + sum(derives_from(cls, MODEL) for cls in classes) > 1
