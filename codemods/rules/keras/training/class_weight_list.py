"""`class_weight` must now be a dict.

Keras 2.2 silently ignored a string, or a list or array of weights, such as scikit-learn's
`compute_class_weight` gives. The fix removes the argument, which keeps the numbers, and leaves a
comment. To have the classes weighted, pass `dict(enumerate(weights))`.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.outputs import items
from codemods.edits import code, drop_argument, insert_before
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.openness import why_open
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule

rule = Rule("class-weight-list", __doc__)

REMARK = "# Keras 2.2 ignored a class_weight that was no dict, so the classes are not weighted."


@rule.on_method("keras.Model.fit", "keras.Model.train_on_batch")
def no_dict(call: Call) -> Iterator[Finding]:
    given = call.argument("class_weight")
    if given is None or given.keyword is None:
        return
    origins = infer(given)
    if origins.may(is_per_output):
        message = "class_weight no longer takes weights for each output"
        yield Finding(given, f"{message}; pass a sample_weight for each output")
    elif origins.may(is_no_dict):
        fix = Fix(drop_argument(given), insert_before(call, code(REMARK)))
        cause = "class_weight must be a dict, and Keras 2.2 ignored this one"
        message = f"{cause}; remove it, or make it a dict to apply it"
        yield Finding(given, message, fix if origins.must(had_no_effect) else None)


def is_no_dict(origin: Value) -> bool:
    maker = qualified(origin.node.func) if isinstance(origin.node, ast.Call) else None
    is_computed = str(maker).endswith(".compute_class_weight")
    return is_computed or must_be(origin, Kind.TEXT | Kind.SEQUENCE | Kind.ARRAY)


def had_no_effect(origin: Value) -> bool:
    """A list did have one if it held dicts."""
    may_hold_dicts = any(map(why_open, items(origin)))
    return must_be(origin, Kind.NONE) or (is_no_dict(origin) and not may_hold_dicts)


def is_per_output(origin: Value) -> bool:
    return any(may_be(i, Kind.DICT) for i in items(origin))
