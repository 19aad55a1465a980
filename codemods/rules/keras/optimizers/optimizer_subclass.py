"""A custom optimizer is written against hooks that Keras no longer calls.

One made for `OptimizerV2`, with `_create_slots` and `_resource_apply_dense`, gets a base class that
offers those on top of today's optimizer, so its own code stays as it is. One that has the
two-argument `update_step` of 2.11 to 2.15, is reported.
"""

import ast
from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer.models.instances import OPTIMIZER
from codemods.project.classes import own_ancestry, own_method, subclasses
from codemods.project.names import qualified, refers_to
from codemods.project.support_code.copies import is_support
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import dotted, walk

rule = Rule("optimizer-subclass", __doc__)

HOOKS = {"_create_slots", "_prepare_local", "_resource_apply_dense", "_resource_apply_sparse"}
OFFERED = HOOKS | {"_set_hyper", "_get_hyper", "_decayed_lr", "_prepare"}
NOT_OFFERED = {
    *("_aggregate_gradients", "_compute_gradients", "_create_all_weights", "_create_hypers"),
    *("_distributed_apply", "_get_gradients", "_transform_gradients", "_transform_loss"),
    *("_transform_unaggregated_gradients", "_dense_apply_args", "_sparse_apply_args", "_weights"),
}
PORT = (
    "make the slots in build, and do the update in update_step(gradient, variable, learning_rate)"
)


@rule.on_subclass(OPTIMIZER)
def old_hooks(cls: ast.ClassDef) -> Iterator[Finding]:
    if any(map(is_support, own_ancestry(cls))):
        return
    step, family = own_method(cls, "update_step"), [cls, *subclasses(cls)]
    bases = [base for base in cls.bases if qualified(base)]
    if members(family) & OFFERED and bases:
        roots = [base for base in bases if refers_to(base, OPTIMIZER)]
        is_self_contained = not members(family) & NOT_OFFERED and not drives_another(family)
        edits = [replace(base, code("$support.OptimizerV2")) for base in roots]
        message = f"the hooks of OptimizerV2 are gone; {PORT}"
        fix = Fix(*edits) if roots and is_self_contained else None
        yield Finding(bases[0], message, fix, covers=inherited(family), silent=not roots)
    elif step and len(step.args.args) == 3 and not step.args.vararg:
        message = "update_step is now also given the learning rate"
        how = (
            "add that parameter, pass learning_rate to the base class, and use _get_variable_index"
        )
        yield Finding(step, f"{message}; {how}")


def members(family: list[ast.ClassDef]) -> set[str]:
    """The methods that the classes define, and the attributes that they read."""
    read = {a.attr for a in walk(family, ast.Attribute) if isinstance(a.ctx, ast.Load)}
    return read | {method.name for method in walk(family, ast.FunctionDef)}


def drives_another(family: list[ast.ClassDef]) -> bool:
    """Whether it wraps a second optimizer and calls that one's hooks."""
    uses = (a for a in walk(family, ast.Attribute) if a.attr in OFFERED)
    return any(dotted(use.value) not in ("self", None) for use in uses)


def inherited(family: list[ast.ClassDef]) -> list[ast.AST]:
    return [a for a in walk(family, ast.Attribute) if dotted(a.value) == "self"]
