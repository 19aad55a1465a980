"""`steps_per_epoch`, `validation_steps` and `steps` must now be integers.

Keras 2 took a float, such as `len(x) / batch_size` or the result of `np.ceil`, and rounded it up.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import assumed_model, on_model
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.models.kinds import (
    Kind,
    may_be,
)
from codemods.infer.values import Value
from codemods.project.names import refers_to
from codemods.rule import Finding, Fix, Rule

rule = Rule("fractional-steps", __doc__)

ROUNDING = ("numpy.ceil", "numpy.floor", "numpy.round", "numpy.around", "numpy.rint")


@rule.on_method(".fit", ".evaluate", ".predict")
def steps(written: Call) -> Iterator[Finding]:
    call = on_model(written) if written.node.keywords else None
    for name in ("steps_per_epoch", "validation_steps", "steps"):
        given = call.argument(name) if call else None
        if given is None or not may_be(given, Kind.FLOAT):
            continue
        is_whole = infer(given).must(is_rounded)
        new = code("int({n})" if is_whole else "$math.ceil({n})", n=given)
        fix = (
            None
            if may_be(given, Kind.NONE)
            else Fix(replace(given, new), assumes=assumed_model(written))
        )
        yield Finding(given, f"{name} must be an integer today; round it up", fix)


def is_rounded(value: Value) -> bool:
    return isinstance(value.node, ast.Call) and refers_to(value.node.func, *ROUNDING)
