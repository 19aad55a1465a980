"""`K.set_value` and its kin fail on the variables of Keras layers and optimizers.

Those are no longer `tf.Variable`s. Their own `assign` methods do the same job.
"""

import ast
from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.placement import unused_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import parent

rule = Rule("variable-update", __doc__)

METHODS = {
    "keras.backend.set_value": "assign",
    "keras.backend.update": "assign",
    "keras.backend.update_add": "assign_add",
    "keras.backend.update_sub": "assign_sub",
    "tensorflow.compat.v1.assign": "assign",
    "tensorflow.compat.v1.assign_add": "assign_add",
    "tensorflow.compat.v1.assign_sub": "assign_sub",
}


@rule.on_call(*METHODS)
def update(call: Call) -> Iterator[Finding]:
    variable, value = call.argument("x", "ref"), call.argument("value", "new_x", position=1)
    function = next(name for name in METHODS if call.calls(name))
    if variable is None or must_be(variable, Kind.TF_VARIABLE):
        return
    if function.startswith("keras") or may_be(variable, Kind.WEIGHT):
        value = value or call.argument("increment", "decrement")
        method, short = METHODS[function], function.rpartition(".")[2]
        new = code(f"{{variable}}.{method}({{value}})", variable=variable, value=value or "")
        fix = Fix(replace(call, new)) if value else None
        yield Finding(call, f"{short} fails on a Keras variable; call its {method} method", fix)


@rule.on_call("keras.backend.batch_set_value")
def update_all(call: Call) -> Iterator[Finding]:
    pairs, statement = call.argument("tuples"), parent(call.node)
    if pairs is None or must_be(pairs.each().item(0), Kind.TF_VARIABLE):
        return
    variable, value = unused_name("variable", call.node), unused_name("value", call.node)
    loop = code(
        f"for {variable}, {value} in {{pairs}}:\n    {variable}.assign({value})", pairs=pairs
    )
    fix = Fix(replace(statement, loop)) if isinstance(statement, ast.Expr) else None
    yield Finding(call, "batch_set_value fails on Keras variables; assign to each in a loop", fix)
