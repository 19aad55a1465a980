"""Keras's optimizers no longer have `minimize`.

The fix takes the gradients from the tape that was passed, or else from a new one.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.outputs import items
from codemods.edits import Edit, Text, code, insert_before, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.models.instances import OPTIMIZER, is_instance
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.placement import is_pure, runs_once_per_statement, unused_name
from codemods.infer.values import Value
from codemods.rule import Finding, Fix, Rule

rule = Rule("optimizer-minimize", __doc__)

APPLY = "{optimizer}.apply_gradients(zip({tape}.gradient({loss}, {variables}), {variables}))"
RECORD = """
    with $tensorflow.GradientTape() as {tape}:
        {name} = {loss}
"""


@rule.on_method(".minimize")
def minimize(call: Call) -> Iterator[Finding]:
    if call.receiver is None or not is_instance(call.receiver, OPTIMIZER):
        return
    edits = rewritten(call, call.receiver)
    message = (
        "minimize is gone; take the gradients from a tf.GradientTape, and call apply_gradients"
    )
    yield Finding(call.node.func, message, Fix(*edits) if edits else None)


def rewritten(call: Call, optimizer: Value) -> list[Edit]:
    loss, given = call.argument("loss", position=0), call.argument("var_list", position=1)
    tape, variables = call.argument("tape"), as_list(given) if given else None
    if not (loss and variables) or len(call.written) > 2 + bool(tape):
        return []
    if tape and not may_be(loss, Kind.FUNCTION):
        new = code(APPLY, optimizer=optimizer, tape=tape, loss=loss, variables=variables)
        return [replace(call, new)]
    if tape or not runs_once_per_statement(call.node):
        return []
    new_tape, name = unused_name("tape", call.node), unused_name("loss_value", call.node)
    result = loss.node.body if isinstance(loss.node, ast.Lambda) else code("{f}()", f=loss)
    return [
        insert_before(call, code(RECORD, tape=new_tape, name=name, loss=result)),
        replace(
            call, code(APPLY, optimizer=optimizer, tape=new_tape, loss=name, variables=variables)
        ),
    ]


def as_list(given: Value) -> Text | None:
    """`var_list` could also be a function, one variable or a nest. The text is written twice."""
    if isinstance(given.node, ast.Lambda):
        return as_list(given.at(given.node.body))
    if not is_pure(given):
        return None
    if may_be(given, Kind.FUNCTION):
        return code("{function}()", function=given) if must_be(given, Kind.FUNCTION) else None
    return given if infer(given).must(is_flat) else code("$tensorflow.nest.flatten({v})", v=given)


def is_flat(variables: Value) -> bool:
    if isinstance(variables.node, ast.Attribute):
        return variables.node.attr.endswith(("variables", "weights"))
    is_nested = any(may_be(item, Kind.CONTAINER) for item in items(variables))
    return must_be(variables, Kind.SEQUENCE) and not is_nested
