"""TensorFlow's functions no longer take the symbolic tensors that wire a Keras model.

Such a call becomes its twin in `keras.ops` where that is exact. Any other is wrapped in `TFOp`,
which runs the very same function, saves with the model, and still takes real tensors, as a helper
that serves both needs. Calls in `call`, in `Lambda` functions and on real tensors are left alone.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache

from codemods.api.aliases import canonical, is_class, is_tensorflow, plain
from codemods.api.moves import rejects_keyword, rows
from codemods.api.snapshot import TODAY
from codemods.domain.keras.symbolic_flow import calls_given_tensors, may_be_real
from codemods.edits import Edit, code, drop_argument, name_argument, replace
from codemods.infer import infer
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.indirect import callee_names
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.models.symbolic import is_size, is_symbolic, is_symbolic_tensor
from codemods.project.names import is_choice, qualified
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import text_of

rule = Rule("symbolic-op", __doc__)

REFUSING = re.compile(r"tensorflow\.|keras\.backend\.|keras\.\w+\.sparse_categorical_[ac]")
# These work on symbolic tensors, or belong to the rules for attributes and for functions.
NOT_OPS = re.compile(
    r"tensorflow\.((python\.util\.)?nest\..*|is_tensor|gradients|saved_model\..*|add_to_collection)"
    r"|keras\.backend\."
    r"(int_shape|is_keras_tensor|is_sparse|to_dense|ndim|dtype|function|gradients|placeholder)"
)
NO_RESULT = re.compile(
    r"tensorflow\.(print|summary\..*|debugging\.(assert|Assert).*|assert_.*|Assert|control_dependencies"
    r"|layers\..*)|keras\.backend\.(eval|get_value|batch_get_value|count_params)"
)
SETTINGS = ("axis", "dtype", "keepdims", "pattern", "perm", "shape")
CLIPPED_ROOT = "keras.backend.sqrt"
"""No exact twin, since it takes what is below zero for zero."""
REFUSES = "no longer takes a symbolic Keras tensor"


@rule.on_module
def ops(module: Module) -> Iterator[Finding]:
    for call in calls_given_tensors(module):
        if call.method == "run" and call.calls("tensorflow.compat.v1.Session.run"):
            yield Finding(call, "a Session cannot run Keras tensors today; call the model instead")
        elif is_loss_object(call):
            yield Finding(call, f"a Loss object {REFUSES}; call it in a layer", Fix(wrapped(call)))
        elif name := next(filter(refuses, callee_names(call.at(call.node.func))), None):
            yield from refused(call, name)


def refuses(name: str | None) -> bool:
    """A name that has moved waits until it is mended, as that rule must see the plain call."""
    if name is None or not is_tensorflow(name):
        return False
    is_op = REFUSING.match(plain(name)) and not NOT_OPS.fullmatch(plain(name))
    return bool(is_op) and not is_class(name) and TODAY.has(name)


def is_loss_object(call: Call) -> bool:
    return not qualified(call.node.func) and is_instance(
        call.at(call.node.func), "keras.losses.Loss"
    )


def refused(call: Call, name: str) -> Iterator[Finding]:
    cause = f"{' '.join(text_of(call.node.func).split())} {REFUSES}"
    if any(a.keyword and rejects_keyword(name, a.keyword) for a in call.written):
        return
    if NO_RESULT.fullmatch(plain(name)) or is_instance(call.at(call.node.func), LAYER):
        yield Finding(call.node.args[0] if call.node.args else call, f"{cause}; do this in a layer")
    elif not infer(call.node.func).must(lambda callee: qualified(callee.node)):
        # A layer would lose its weights inside `TFOp`, and other callables cannot be saved.
        yield Finding(call, f"{cause}; call it inside a Lambda or another layer")
    elif edits := as_twin(call):
        yield Finding(call, f"{cause}; use its twin in keras.ops", Fix(*edits))
    else:
        yield Finding(
            call, f"{cause}; call it inside a Lambda or another layer", Fix(wrapped(call))
        )


def wrapped(call: Call) -> Edit:
    return replace(call.node.func, code("$support.TFOp({function})", function=call.node.func))


@cache
def twins() -> dict[str, tuple[str, dict[str, str]]]:
    table = {canonical(CLIPPED_ROOT): ("sqrt", {"x": "x"})}
    for name, row in rows("twins").items():
        twin, *parameters = row.split()
        pairs = (parameter.partition(":") for parameter in parameters)
        table[canonical(name)] = twin, {old: new or old for old, _, new in pairs}
    return table


def as_twin(call: Call) -> list[Edit] | None:
    row = twins().get(canonical(qualified(call.node.func) or ""))
    if (
        row is None
        or is_choice(call.node.func)
        or call.unpacks
        or len(call.arguments) != len(call.written)
    ):
        return None
    twin, parameters = row
    given = {name: argument for name, argument in call.arguments.items() if name != "name"}
    if not given.keys() <= parameters.keys() or not all(map(suits_twin, given, given.values())):
        return None
    edits = [replace(call.node.func, f"$keras.ops.{twin}")]
    if call.calls(CLIPPED_ROOT):
        edits.append(replace(given["x"], code("$keras.ops.maximum({x}, 0.0)", x=given["x"])))
    edits += [name_argument(a, parameters[n]) for n, a in given.items() if a.keyword]
    return edits + [drop_argument(a) for a in [call.argument("name")] if a]


def suits_twin(name: str, argument: Argument) -> bool:
    """`keras.ops` promotes types as NumPy does, and loses track of sizes taken from a shape."""
    assert isinstance(argument.node, ast.expr)
    if name in SETTINGS:
        return not is_symbolic(argument) and not infer(argument).may(as_call)
    if not is_symbolic(argument):
        return must_be(argument, Kind.NUMBER | Kind.BOOL) and not infer(argument).may(as_call)
    tensors = infer(argument) if is_symbolic_tensor(argument) else infer(argument.each())
    return (
        all(map(is_symbolic, tensors)) and not is_size(argument) and not may_be_real(argument.node)
    )
