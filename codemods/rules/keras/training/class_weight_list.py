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
    if infer(given).must(was_ignored):
        fix = Fix(drop_argument(given), insert_before(call, code(REMARK)))
        message = "class_weight must be a dict, and Keras 2.2 ignored this one"
        yield Finding(given, f"{message}; remove it, or make it a dict to apply it", fix)
    elif infer(given).may(is_per_output):
        message = "class_weight no longer takes weights for each output"
        yield Finding(given, f"{message}; pass a sample_weight for each output")


def was_ignored(value: Value) -> bool:
    match value.node:
        case ast.Constant(str()):
            return True
        case ast.List():
            return not is_per_output(value)
        case ast.Call(func):
            return (qualified(func) or "").endswith((".compute_class_weight", "numpy.array"))
    return False


def is_per_output(value: Value) -> bool:
    return any(isinstance(found.node, ast.Dict) for item in items(value) for found in infer(item))
