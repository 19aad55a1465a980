"""`set_weights` no longer takes effect on a `Normalization` layer.

The layer goes on with the mean and variance that it had, until `finalize_state` is called.
EfficientNet has such a layer too. Up to TensorFlow 2.5, `assign` on its weights took effect too.
"""

import ast
from collections.abc import Iterator

from codemods.edits import code, insert_after
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.models.instances import LAYER, MODEL, classes_of, is_instance, is_within_reach
from codemods.infer.placement import is_pure
from codemods.project.classes import Ancestor, derives_from
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.project.references import calls_to
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.implied import Each
from codemods.syntax.tree import block_of, last_name, module_of, parent, statement_of, walk

rule = Rule("normalization-weights", __doc__)

NORMALIZATION = "keras.layers.Normalization"
STATISTICS = ("mean", "variance", "weights", "variables", "non_trainable_weights")
EFFICIENT_NETS = [f"keras.applications.EfficientNetB{size}" for size in range(8)]


@rule.on_method(".set_weights")
def not_finalized(call: Call) -> Iterator[Finding]:
    owner = call.receiver
    if not (owner and has_statistics(module_of(call.node)) and era_of(call.node).is_legacy):
        return
    classes = list(classes_of(owner))
    if not any(map(may_hold_one, classes)) or is_finalized(statement_of(call.node)):
        return
    is_one = all(cls and derives_from(cls, NORMALIZATION) for cls in classes)
    form = "{owner}.finalize_state()" if is_one else "$support.finalize_state({owner})"
    fix = Fix(insert_after(call, code(form, owner=owner)))
    can_fix = isinstance(parent(call.node), ast.Expr) and is_pure(owner)
    message = "a Normalization layer now ignores set_weights; then call its finalize_state"
    yield Finding(call, message, fix if can_fix else None, silent=True)


@rule.on_method(".assign")
def assigned(call: Call) -> Iterator[Finding]:
    if not (
        call.receiver
        and era_of(call.node).before("2.6")
        and is_within_reach(module_of(call.node), NORMALIZATION)
    ):
        return
    for found in infer(call.receiver):
        member = found.node.value if isinstance(found.node, ast.Subscript | Each) else found.node
        if isinstance(member, ast.Attribute) and member.attr in STATISTICS:
            if is_instance(found.at(member.value), NORMALIZATION):
                cause = "a Normalization layer now works from copies of its weights"
                step = "assign to adapt_mean and adapt_variance, then call its finalize_state"
                if not is_finalized(statement_of(call.node)):
                    yield Finding(call, f"{cause}; {step}", silent=True)
                return


def has_statistics(module: Module) -> bool:
    if is_within_reach(module, NORMALIZATION):
        return True
    return is_within_reach(module, MODEL) and bool(
        calls_to(module.project, *EFFICIENT_NETS, near=module)
    )


def may_hold_one(cls: Ancestor | None) -> bool:
    if cls is None or cls == LAYER or derives_from(cls, MODEL, NORMALIZATION):
        return True
    return isinstance(cls, ast.ClassDef) and derives_from(cls, LAYER)


def is_finalized(statement: ast.stmt) -> bool:
    block = block_of(statement)
    later = walk(block[block.index(statement) + 1 :], ast.Call)
    names = (support_name(call.func) or last_name(call.func) for call in later[:1])
    return "finalize_state" in names
