"""`fit` takes its options for validation in another way.

- `validation_freq` must be a number or a list. TensorFlow 1 took any collection of epochs.
- An empty `validation_data` is refused. It stood for none.
- Given both, TensorFlow 2.2 to 2.6 validated on `validation_split`, and trained on the rest. Now
  `validation_data` wins, and all the rows are trained on.
"""

import ast
from collections.abc import Iterator

from codemods.edits import code, drop_argument, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant, constants
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("validation-options", __doc__, training_only=True)


@rule.on_method("keras.Model.fit")
def epochs_to_validate(call: Call) -> Iterator[Finding]:
    epochs = call.argument("validation_freq")
    if epochs and infer(epochs).may(is_no_list):
        fix = Fix(replace(epochs, code("list({epochs})", epochs=epochs)))
        message = "validation_freq must now be a number or a list; make a list of it"
        yield Finding(epochs, message, fix if infer(epochs).must(is_no_list) else None)


def is_no_list(epochs: Value) -> bool:
    match epochs.node:
        case ast.Set() | ast.SetComp() | ast.Call(ast.Name("range" | "set")):
            return True
    return must_be(epochs, Kind.TUPLE)


@rule.on_method("keras.Model.fit")
def data_to_validate(call: Call) -> Iterator[Finding]:
    data, split = call.argument("validation_data"), call.argument("validation_split")
    if data is None or constant(data) is None:
        return
    era = era_of(call.node)
    if any(known in ((), []) for known in constants(data)):
        new = "None" if isinstance(data.node, ast.Tuple | ast.List) else code("{x} or None", x=data)
        can_fix = must_be(data, Kind.SEQUENCE | Kind.NONE)
        fix = Fix(replace(data, new)) if can_fix else None
        yield Finding(data, "validation_data can no longer be empty; pass None", fix)
    elif split and constant(split) not in (0, None) and era.since("2.2") and era.before("2.7"):
        can_fix = bool(data.keyword) and is_pure(data) and isinstance(constant(split), float)
        cause = "validation_split overruled validation_data, and is now overruled by it"
        fix = Fix(drop_argument(data)) if can_fix else None
        yield Finding(data, f"{cause}; pass only one", fix, silent=True)
