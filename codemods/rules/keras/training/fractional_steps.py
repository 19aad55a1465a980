"""`steps_per_epoch`, `validation_steps` and `steps` must now be integers.

Keras 2 took a float, such as `len(x) / batch_size` or the result of `np.ceil`, and rounded it up.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import assumed_model, on_model
from codemods.edits import Code, code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.values import Value
from codemods.project.names import refers_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import dotted

rule = Rule("fractional-steps", __doc__)

ROUNDING = ("numpy.ceil", "numpy.floor", "numpy.round", "numpy.around", "numpy.rint")


@rule.on_method(".fit", ".evaluate", ".predict")
def steps(written: Call) -> Iterator[Finding]:
    call = on_model(written) if written.node.keywords else None
    if call is None:
        return
    for name in ("steps_per_epoch", "validation_steps", "steps"):
        given = call.argument(name)
        if given and may_be(given, Kind.FLOAT):
            new = rounded_up(given)
            fix = Fix(replace(given, new), assumes=assumed_model(written)) if new else None
            yield Finding(given, f"{name} must be an integer today; round it up", fix)


def rounded_up(count: Value) -> Code | None:
    if infer(count).must(is_rounded):
        return code("int({n})", n=count)
    if not (may_be(count, Kind.NONE) or infer(count).unknown):
        return code("$math.ceil({n})", n=count)
    is_plain = dotted(count.node) is not None
    return code("None if {n} is None else $math.ceil({n})", n=count) if is_plain else None


def is_rounded(value: Value) -> bool:
    return isinstance(value.node, ast.Call) and refers_to(value.node.func, *ROUNDING)
