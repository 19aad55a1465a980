"""`backend.function` and `backend.placeholder` are gone, and `gradients` refuses symbolic tensors.

A placeholder becomes an `Input`. The function becomes support code that works out the same tensors
from the same arguments, the learning phase included, and gives NumPy arrays as before. Gradients of
symbolic tensors work inside such a function, and in a loss that is added to a model.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.symbolic_flow import calls_given_tensors, may_be_real
from codemods.edits import Edit, Text, add_argument, code, drop_argument, keyword, replace
from codemods.infer import infer
from codemods.infer.calls import Argument, Call, as_call, calls_making
from codemods.infer.constants import constant, constants
from codemods.infer.containers import contents
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.uses import is_only_used
from codemods.infer.values import Value
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_given, last_name

rule = Rule("backend-function", __doc__)

PHASES = ("keras.backend.learning_phase", "keras.backend.symbolic_learning_phase")


@rule.on_call("keras.backend.function")
def function(call: Call) -> Iterator[Finding]:
    cause, inputs = "backend.function is gone", call.argument("inputs")
    updates = call.argument("updates")
    if updates and constant(updates) not in (None, ()):
        yield Finding(call, f"{cause}; write a tf.function that applies these updates with a tape")
    elif inputs is None or call.unpacks or not is_wired(inputs):
        yield Finding(call, f"{cause}; use keras.Model(inputs, outputs), or a tf.function")
    elif (phase := without_phase(inputs)) is None:
        yield Finding(call, f"{cause}; make a keras.Model, and call it with training=True or False")
    else:
        extras = [a for name, a in call.arguments.items() if name not in ("inputs", "outputs")]
        edits = [replace(call.node.func, "$support.symbolic_function"), *map(drop_argument, extras)]
        edits += [*phase, add_argument(call, "takes_phase", "True")] if phase else []
        phases = [found.node.func for found in phase_calls(inputs)]
        yield Finding(call, f"{cause}; call keras.Model(inputs, outputs)", Fix(*edits), phases)


def items(value: Value) -> list[Value]:
    """The origins of what a list holds, or else of the value itself."""
    found = []
    for origin in infer(value):
        held = contents(origin)
        found += [one for item in held.iterated for one in infer(item)] if held else [origin]
    return found


def phase_calls(inputs: Value) -> list[Call]:
    return [call for item in items(inputs) for call in calls_making(item, *PHASES)]


def is_wired(inputs: Argument) -> bool:
    """Whether each input is a Keras tensor or the phase. Those of unknown models count."""
    return all(
        is_symbolic(item)
        or calls_making(item, *PHASES)
        or last_name(item.node) in ("input", "inputs")
        for item in items(inputs)
    )


def without_phase(inputs: Argument) -> list[Edit] | None:
    """The edit that takes the phase off the end of the inputs. None if it stands elsewhere."""
    phases = [phase.node for phase in phase_calls(inputs)]
    if not phases:
        return []
    whole = infer(inputs).only
    if whole is None or not is_only_used(whole.node, is_given_to_function):
        return None
    match whole.node:
        case ast.List(elts=[*others, last]) as node if phases == [last]:
            return [replace(node, code("[{others}]", others=others))]
        case ast.BinOp(left=others_list, right=ast.List(elts=[last])) as total if phases == [last]:
            return [replace(total, others_list)]
    return None


def is_given_to_function(use: ast.expr) -> bool:
    taker = as_call(call_given(use))
    return taker is not None and taker.calls("keras.backend.function")


@rule.on_call("keras.backend.placeholder")
def placeholder(call: Call) -> Iterator[Finding]:
    shape, ndim = call.argument("shape"), call.argument("ndim")
    size = shape or (code("(None,) * {ndim}", ndim=ndim) if ndim else None)
    if size is None or None in constants(shape) or call.unpacks or call.argument("ragged"):
        yield Finding(call, "backend.placeholder is gone; use keras.Input, with a shape")
        return
    kept = [(name, a) for name, a in call.arguments.items() if name in ("dtype", "sparse", "name")]
    arguments: list[Text] = [keyword("batch_shape", size), *(keyword(*pair) for pair in kept)]
    new = code("$keras.Input({arguments})", arguments=arguments)
    yield Finding(call, "backend.placeholder is gone; use keras.Input", Fix(replace(call, new)))


@rule.on_module
def gradients(module: Module) -> Iterator[Finding]:
    for call in calls_given_tensors(module):
        if call.calls("keras.backend.gradients", "tensorflow.gradients"):
            is_plain = len(call.node.args) == len(call.written) == 2 and not call.unpacks
            can_fix = is_plain and not may_be_real(call.node.args[0])
            fix = Fix(replace(call.node.func, "$support.symbolic_gradients")) if can_fix else None
            cause = "gradients no longer takes symbolic Keras tensors"
            yield Finding(call, f"{cause}; call the model inside a tf.GradientTape", fix)
