"""In a custom training step, `compiled_loss` and `compiled_metrics` no longer log the right loss.

`compiled_loss` now leaves the logged loss alone and always adds the model's penalties, and no
public method does its old job. `compiled_metrics.update_state` feeds the predictions into the
logged loss. `compute_loss` no longer logs its result, so a step that relied on that reports a loss
of 0. None of them raises.
"""

import ast
from collections.abc import Iterator

from codemods.edits import Text, code, keyword, replace
from codemods.infer.calls import Call
from codemods.infer.models.instances import MODEL, classes_of, is_instance
from codemods.infer.uses import uses
from codemods.project.classes import find_method
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, dotted, enclosing, function_of, last_name, parent, walk

rule = Rule("compiled-loss", __doc__)


@rule.on_attribute("compiled_loss")
def loss(node: ast.Attribute) -> Iterator[Finding]:
    if not is_old_use(node):
        return
    fix, call = None, call_of(node)
    # Keras logs what `compute_loss` returns, so in there the loss must not be logged as well.
    if call and not is_inside(node, "compute_loss"):
        arguments: list[Text] = [node.value, *(a.written for a in Call(call).written)]
        fix = Fix(replace(call, code("$support.compiled_loss({all})", all=arguments)))
    message = "compiled_loss no longer logs the loss, and always adds the model's penalties"
    step = "call Model.compute_loss, and update the metric named loss"
    yield Finding(node, f"{message}; {step}", fix, silent=True)


@rule.on_method(".compute_loss")
def unlogged(call: Call) -> Iterator[Finding]:
    model, cls = call.receiver, enclosing(call.node, ast.ClassDef)
    if not (cls and model and dotted(model.node) == "self" and era_of(cls).is_legacy):
        return
    if not is_instance(model, MODEL) or not did_log(cls) or logs_by_hand(call.node):
        return
    arguments: list[Text] = [model, *(given.written for given in call.written)]
    fix = Fix(replace(call, code("$support.compute_loss({all})", all=arguments)))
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


def overrides(model: ast.expr, method: str) -> bool:
    return any(isinstance(c, ast.ClassDef) and find_method(c, method) for c in classes_of(model))


def is_inside(node: ast.AST, method: str) -> bool:
    return getattr(function_of(node), "name", None) == method
