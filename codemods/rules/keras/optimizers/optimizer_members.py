"""An optimizer's `variables` is now a property, and only its learning rate is a variable.

`momentum`, `beta_1` and the like are plain numbers, which are fixed when the training step is first
traced. `decay` and `_decayed_lr` are gone, since `learning_rate` holds the scheduled rate.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.logs import is_hook
from codemods.domain.keras.settings import words_in
from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.instances import OPTIMIZER, classes_of, is_instance
from codemods.infer.models.kinds import Kind, may_be
from codemods.project.era import era_of
from codemods.project.names import refers_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import (
    ancestors,
    call_of,
    function_of,
    module_of,
    parent,
    statement_of,
    walk,
)

rule = Rule("optimizer-members", __doc__)

WITHOUT_RATE = "[one for one in {all} if one is not {owner}.learning_rate]"


@rule.on_method(".variables")
def variables(call: Call) -> Iterator[Finding]:
    if call.receiver and is_instance(call.receiver, OPTIMIZER):
        message = "variables is now a property, and includes the learning rate; drop the call"
        # Code that resets or restores the state must not touch the rate.
        is_changed = words_in(statement_of(call.node)) & {"assign", "set_value", "batch_set_value"}
        is_first = constant(getattr(parent(call.node), "slice", None)) == 0
        state = code(WITHOUT_RATE, all=call.node.func, owner=call.receiver)
        new = state if is_changed and not is_first else call.node.func
        yield Finding(call, message, Fix(replace(call, new)))


@rule.on_attribute("decay", "initial_decay", "_decayed_lr", "_get_hyper", "_set_hyper")
def gone(node: ast.Attribute) -> Iterator[Finding]:
    if is_built_in(node.value) and not era_of(node).is_current:
        step = "read learning_rate, which holds the rate after any schedule, or a plain attribute"
        call = call_of(node) if node.attr == "_decayed_lr" else None
        rate = code("$tensorflow.identity({owner}.learning_rate)", owner=node.value)
        fix = Fix(replace(call, rate)) if call and "float32" in words_in(call) else None
        yield Finding(node, f"an optimizer no longer has {node.attr}; {step}", fix)


@rule.on_method(".learning_rate", ".lr")
def schedule_called(call: Call) -> Iterator[Finding]:
    """Under a test, which asks whether the rate is a schedule, the call no longer runs."""
    owner = call.receiver
    if owner is None or len(call.written) != 1 or not is_built_in(owner.node):
        return
    tested = walk(tests_round(call.node), ast.Attribute)
    if any(is_member(read, owner.node, call.method) for read in tested):
        return
    is_now = is_member(call.written[0].node, owner.node, "iterations")
    fix = Fix(replace(call, code("{owner}.learning_rate", owner=owner))) if is_now else None
    cause = "learning_rate is now the current rate, and no longer the schedule"
    yield Finding(call, f"{cause}; read it, or call the schedule itself", fix)


def is_member(node: ast.AST, owner: ast.AST, name: str | None) -> bool:
    if not isinstance(node, ast.Attribute):
        return False
    return node.attr == name and ast.dump(node.value) == ast.dump(owner)


def tests_round(node: ast.AST) -> list[ast.expr]:
    return [above.test for above in ancestors(node) if isinstance(above, ast.If | ast.IfExp)]


@rule.on_attribute("momentum", "beta_1", "beta_2", "rho")
def changed_while_training(node: ast.Attribute) -> Iterator[Finding]:
    above, is_stored = parent(node), isinstance(node.ctx, ast.Store)
    setter = above.func if isinstance(above, ast.Call) and node in above.args[:1] else None
    is_set = setter is not None and refers_to(setter, "keras.backend.set_value")
    is_assigned = isinstance(above, ast.Attribute) and above.attr == "assign"
    is_late = is_stored and era_of(node).is_legacy and is_hook(function_of(node))
    if (is_set or is_assigned or is_late) and is_built_in(node.value) and not is_variable(node):
        cause = f"{node.attr} is no longer a variable, so it cannot change during training"
        step = "put a tf.Variable in its place before training, and assign to that"
        yield Finding(node, f"{cause}; {step}", silent=is_late, training_only=True)


def is_built_in(owner: ast.AST) -> bool:
    is_own = any(isinstance(cls, ast.ClassDef) for cls in classes_of(owner))
    return not is_own and is_instance(owner, OPTIMIZER)


def is_variable(node: ast.Attribute) -> bool:
    """Whether the file has put a variable there."""
    stores = (a for a in module_of(node).attributes(node.attr) if isinstance(a.ctx, ast.Store))
    return any(may_be(store, Kind.VARIABLE) for store in stores)
