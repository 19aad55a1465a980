"""In a custom training step, `compiled_loss` and `compiled_metrics` no longer log the right loss.

`compiled_loss` now leaves the logged loss alone and always adds the model's penalties. Where the
step passed those, the fix calls `compute_loss` and logs the result; elsewhere it
takes support code. `compiled_metrics.update_state` feeds the predictions into the
logged loss. `compute_loss` no longer logs its result, so a step that relied on that reports a loss
of 0. None of them raises.
"""

import ast
from collections.abc import Iterator

from codemods.edits import Text, code, comment, insert_after, keyword, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.instances import MODEL, classes_of, is_instance
from codemods.infer.placement import is_pure
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import find_method
from codemods.project.era import era_of
from codemods.project.references import calls_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import (
    call_of,
    dotted,
    enclosing,
    function_of,
    last_name,
    module_of,
    parent,
    text_of,
    walk,
)

rule = Rule("compiled-loss", __doc__, training_only=True)

MEAN = "keras.metrics.Mean"
BATCH_SIZE = "$tensorflow.shape($tensorflow.nest.flatten({y_pred})[0])[0]"
LOG = f"{{model}}.metrics[0].update_state({{loss}}, sample_weight={BATCH_SIZE})"
WHY = "The first metric is the logged loss."


@rule.on_attribute("compiled_loss")
def loss(node: ast.Attribute) -> Iterator[Finding]:
    if not is_old_use(node):
        return
    fix, call = None, call_of(node)
    # Keras logs what `compute_loss` returns, so in there the loss must not be logged as well.
    if call and not is_inside(node, "compute_loss"):
        arguments: list[Text] = [node.value, *(a.written for a in Call(call).written)]
        by_support = Fix(replace(call, code("$support.compiled_loss({all})", all=arguments)))
        fix = as_compute_loss(Call(call), node.value) or by_support
    message = "compiled_loss no longer logs the loss, and always adds the model's penalties"
    step = "call Model.compute_loss, and update the metric named loss"
    yield Finding(node, f"{message}; {step}", fix, silent=True)


def as_compute_loss(call: Call, model: ast.expr) -> Fix | None:
    names = ("y_true", "y_pred", "sample_weight", "regularization_losses")
    y, y_pred, weights, penalties = (call.argument(n, position=at) for at, n in enumerate(names))
    if not (y and y_pred) or call.unpacks or overrides(model, "compute_loss"):
        return None
    if penalties is None or dotted(penalties.node) != f"{dotted(model)}.losses":
        return None
    given = {"y": y, "y_pred": y_pred, "sample_weight": weights}
    arguments = [keyword(name, value) for name, value in given.items() if value]
    new = code("{model}.compute_loss({arguments})", model=model, arguments=arguments)
    return logged(call, new, model, y_pred)


def logged(call: Call, loss: Text, model: ast.AST, y_pred: Value | None) -> Fix | None:
    """The loss in place of the call, and a line that logs it as Keras's own steps do."""
    own = (Call(node) for node in calls_to(module_of(model).project, MEAN, near=module_of(model)))
    has_tracker = any(constant(made.argument("name")) == "loss" for made in own)
    if has_tracker or overrides(model, "metrics") or not (y_pred and is_pure(y_pred)):
        return None
    if not is_pure(model) or not names_in(y_pred.node).isdisjoint(stored_by(call.node)):
        return None
    holes = {"model": text_of(model), "y_pred": text_of(y_pred.node)}
    match parent(call.node):
        case ast.Expr():
            return Fix(replace(call, code(LOG, loss=loss, **holes)), comment(call, WHY))
        case ast.Assign([ast.Name(name)]):
            line = code(f"# {WHY}\n{LOG}", loss=name, **holes)
            return Fix(*[replace(call, loss)] * (loss is not call), insert_after(call, line))
    return None


def names_in(node: ast.AST) -> set[str]:
    return {name.id for name in walk(node, ast.Name)}


def stored_by(call: ast.Call) -> set[str]:
    return {name for target in getattr(parent(call), "targets", []) for name in names_in(target)}


@rule.on_method(".compute_loss")
def unlogged(call: Call) -> Iterator[Finding]:
    model, cls = call.receiver, enclosing(call.node, ast.ClassDef)
    if not (cls and model and dotted(model.node) == "self" and era_of(cls).is_legacy):
        return
    if not is_instance(model, MODEL) or not did_log(cls) or logs_by_hand(call.node):
        return
    arguments: list[Text] = [model, *(given.written for given in call.written)]
    native = logged(call, call, model.node, call.argument("y_pred", position=2))
    fix = native or Fix(replace(call, code("$support.compute_loss({all})", all=arguments)))
    message = "compute_loss no longer logs the loss; update the metric named loss"
    yield Finding(call, message, fix, silent=True)


def did_log(cls: ast.ClassDef) -> bool:
    """An override of `compute_loss` logged only if it led to Keras's own."""
    own = find_method(cls, "compute_loss")
    leads = (a.attr in ("compute_loss", "compiled_loss") for a in walk(own or [], ast.Attribute))
    return own is None or any(leads)


def logs_by_hand(loss: ast.Call) -> bool:
    takers = (enclosing(use, ast.Call) for use in uses(loss))
    return any(taker and last_name(taker.func) == "update_state" for taker in takers)


@rule.on_attribute("compiled_metrics")
def metrics(node: ast.Attribute) -> Iterator[Finding]:
    if not is_old_use(node):
        return
    fix, method = None, parent(node)
    is_update = isinstance(method, ast.Attribute) and method.attr == "update_state"
    call = call_of(method) if method and is_update else None
    owner = node.value if not overrides(node.value, "compute_metrics") else None
    if call and (owner or is_inside(node, "compute_metrics")):
        arguments: list[Text] = ["None"]
        for given in Call(call).written:
            arguments.append(keyword("y", given) if given.keyword == "y_true" else given.written)
        new = code("{model}.compute_metrics({all})", model=owner or "super()", all=arguments)
        fix = Fix(replace(call, new))
    message = "compiled_metrics now feeds the predictions into the logged loss"
    yield Finding(node, f"{message}; call compute_metrics", fix, silent=True)


def is_old_use(node: ast.Attribute) -> bool:
    is_read = isinstance(node.ctx, ast.Load) and not era_of(node).is_current
    return is_read and is_instance(node.value, MODEL) and not overrides(node.value, node.attr)


def overrides(model: ast.AST, method: str) -> bool:
    return any(isinstance(c, ast.ClassDef) and find_method(c, method) for c in classes_of(model))


def is_inside(node: ast.AST, method: str) -> bool:
    return getattr(function_of(node), "name", None) == method
