"""Models no longer have `reset_states`. Their stateful layers still do."""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.classes import derives_from
from codemods.analysis.instances import MODEL, is_instance, is_unknown
from codemods.analysis.placement import unused_name
from codemods.analysis.tree import last_name, module_of, parent
from codemods.analysis.values import functions
from codemods.edits import code, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("model-reset-states", __doc__)

LOOP = """
    for {layer} in {model}.layers:
        if getattr({layer}, "stateful", False):
            {layer}.reset_states()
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
    fix = Fix(edit, assumes="the receiver is a Keras model" if is_guess else None)
    yield Finding(call, "models no longer have reset_states; reset each stateful layer", fix)


def nests_models(place: ast.AST) -> bool:
    """Whether the project makes several models, so that one may be a layer of another."""
    home = module_of(place)
    words = ("Model", "Sequential", "load_model")
    modules = {module for word in words for module in home.project.mentioning(word, near=home)}
    made = [c for m in modules for c in m.nodes(ast.Call) if last_name(c.func) in words]
    classes = [cls for module in modules for cls in module.nodes(ast.ClassDef)]
    return len(made) + sum(derives_from(cls, MODEL) for cls in classes) > 1
