"""`optimizer.lr` is now `optimizer.learning_rate`.

Reading it raises. Assigning to it silently sets an attribute that nothing reads.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.optimizers import may_be_optimizer
from codemods.domain.keras.settings import words_in
from codemods.edits import Quoted, rename, replace
from codemods.infer.constants import constants
from codemods.infer.models.instances import OPTIMIZER, classes_of, is_instance
from codemods.project.classes import own_ancestry
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import ancestors, call_of, dotted, walk

rule = Rule("optimizer-lr", __doc__)

MESSAGE = "an optimizer no longer has lr; use learning_rate"


@rule.on_attribute("lr")
def attribute(node: ast.Attribute) -> Iterator[Finding]:
    if not lacks_lr(node.value) or has_alternative(node):
        return
    if call_of(node):
        message = "lr is gone, and learning_rate holds the current rate rather than the schedule"
        yield Finding(node, f"{message}; keep the schedule in a variable and call that")
    else:
        fix = Fix(rename(node, "learning_rate"), assumes=assumed_optimizer(node.value))
        yield Finding(node, MESSAGE, fix, silent=isinstance(node.ctx, ast.Store))


@rule.on_builtin("hasattr", "getattr", "setattr")
def by_name(node: ast.Call) -> Iterator[Finding]:
    if len(node.args) < 2:
        return
    owner, name = node.args[:2]
    names = constants(name)
    if (
        "lr" in names
        and "learning_rate" not in names
        and lacks_lr(owner)
        and not has_alternative(node)
    ):
        fix = Fix(replace(name, Quoted("learning_rate")), assumes=assumed_optimizer(owner))
        yield Finding(name, MESSAGE, fix if isinstance(name, ast.Constant) else None, silent=True)


def lacks_lr(owner: ast.expr) -> bool:
    if not may_be_optimizer(owner):
        return False
    if era_of(owner).is_current and not is_instance(owner, OPTIMIZER):
        return False
    own = [
        a for cls in classes_of(owner) if isinstance(cls, ast.ClassDef) for a in own_ancestry(cls)
    ]
    stored = (a.attr for a in walk(own, ast.Attribute) if isinstance(a.ctx, ast.Store))
    return "lr" not in {*stored, *(method.name for method in walk(own, ast.FunctionDef))}


def assumed_optimizer(owner: ast.expr) -> str | None:
    return None if is_instance(owner, OPTIMIZER) else "the optimizer is one of Keras's"


def has_alternative(node: ast.AST) -> bool:
    """Whether the code tries both names, so as to run on every version."""
    probes = filter(is_probe, [node, *ancestors(node)])
    return any(
        "learning_rate" in (getattr(part, "attr", None), getattr(part, "value", None))
        for part in walk(probes, ast.Attribute, ast.Constant)
    )


def is_probe(node: ast.AST) -> bool:
    match node:
        case ast.If(test) | ast.IfExp(test):
            return "hasattr" in words_in(test)
        case ast.Try(handlers=handlers):
            return any(h.type and "AttributeError" in words_in(h.type) for h in handlers)
    return isinstance(node, ast.Call) and dotted(node.func) == "getattr"
