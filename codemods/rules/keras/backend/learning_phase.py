"""The global learning phase is gone: a layer is told through its `training` argument.

From TensorFlow 2.2 on, `fit` did not set the phase, so `K.learning_phase()` was 0 throughout.
The fix keeps that.
"""

import ast
from collections.abc import Iterator

from codemods.api.signature import Signature
from codemods.domain.keras.custom_layers import layer_method
from codemods.edits import Edit, Text, add_parameter, code, delete, replace
from codemods.infer import infer
from codemods.infer.callees import functions
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.constants import constant
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import ancestors, module_of, parent, walk

rule = Rule("learning-phase", __doc__)

BRANCH = "there is no global learning phase today; branch on the training parameter of call"
SET_THE_PHASE = ("set_learning_phase", "learning_phase_scope")
TAKE_A_TENSOR = ("keras.backend.switch", "tensorflow.cond")


@rule.on_call("keras.backend.in_train_phase", "keras.backend.in_test_phase")
def branch(call: Call) -> Iterator[Finding]:
    first, second = result(call.argument("x")), result(call.argument("alt"))
    given = call.argument("training")
    if given and isinstance(given.node, ast.Constant) and given.node.value is None:
        given = None
    needed = [] if given else training_parameter(call.node)
    if first is None or second is None or needed is None:
        return
    if call.calls("keras.backend.in_test_phase"):
        first, second = second, first
    choice = code("{a} if {training} else {b}", a=first, training=given or "training", b=second)
    yield Finding(call, BRANCH, Fix(replace(call, choice), *needed))


def result(option: Argument | None) -> Text | None:
    """An option is a value, or a function that gives it."""
    if option is None:
        return None
    if isinstance(option.node, ast.Lambda):
        return option.node.body
    are_functions = {bool(functions(found)) for found in infer(option)}
    if len(are_functions) > 1:
        return None
    return code("{function}()", function=option) if True in are_functions else option


@rule.on_call("keras.backend.learning_phase")
def phase(call: Call) -> Iterator[Finding]:
    needed, era, home = training_parameter(call.node), era_of(call.node), module_of(call.node)
    if needed is None or any(is_in_code(word, home) for word in SET_THE_PHASE):
        return
    new, message, assumes = "bool(training)", BRANCH, None
    if any(map(tests_for_no_flag, ancestors(call.node))):
        new, needed = "False", []
    elif era.since("2.2"):
        new, needed = "False", []
        message = "this is gone, and was 0 even during fit; write False, or the training it meant"
    elif not era.before("2.2"):
        assumes = "the code was written before TensorFlow 2.2, when fit still set the phase"
    if (user := as_call(parent(call.node))) and user.calls(*TAKE_A_TENSOR):
        new = f"$tensorflow.constant({new})"
    yield Finding(call, message, Fix(replace(call, code(new)), *needed, assumes=assumes))


def tests_for_no_flag(branch: ast.AST) -> bool:
    match getattr(branch, "test", None):
        case ast.Compare(ast.Name("training"), [ast.Is()], [ast.Constant(None)]):
            return True
    return False


def training_parameter(node: ast.AST) -> list[Edit] | None:
    """The edits that let `training` be read at this place, if any can."""
    method = layer_method(node, "call")
    if method is None:
        return None
    if Signature.of(method.args).names("training"):
        return []
    words = {n.id for n in walk(method, ast.Name)} | {c.value for c in walk(method, ast.Constant)}
    return None if "training" in words else [add_parameter(method, "training=None")]


@rule.on_call("keras.backend.set_learning_phase")
def set_phase(call: Call) -> Iterator[Finding]:
    statement = parent(call.node)
    if isinstance(statement, ast.Expr) and constant(call.argument("value")) in (0, False):
        assumes = "the models only predict from here on, or are meant to train with dropout on"
        message = (
            "there is no global learning phase today; remove this, as inference is the default"
        )
        yield Finding(call, message, Fix(delete(statement), assumes=assumes))
