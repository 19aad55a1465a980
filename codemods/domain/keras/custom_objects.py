"""The project's own code that a saved model names, and the `custom_objects` that supply it."""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import calls_on
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.containers import contents, held_by
from codemods.infer.keys import ANY
from codemods.infer.models.instances import LAYER, MODEL, is_instance
from codemods.infer.models.kinds import operands
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.classes import derives_from
from codemods.project.names import qualified
from codemods.project.support_code.copies import support_name

STORED_CLASSES = (LAYER, "keras.losses.Loss", "keras.metrics.Metric")


def own_code(model: Value, compiles: bool) -> Iterator[ast.AST]:
    """The project's classes, functions and lambdas that the model's configuration names."""
    methods = ("add", "compile") if compiles else ("add",)
    settings = [a for call in calls_on(model, "compile") if compiles for a in call.written]
    for start in [model, *settings]:
        for found in search(start, lambda value: _parts(value, methods)):
            if (cls := project_class(found)) and derives_from(cls, *STORED_CLASSES):
                yield cls
            elif isinstance(found.node, ast.FunctionDef | ast.Lambda):
                yield found.node


def _parts(value: Value, methods: tuple[str, ...]) -> list[Value]:
    if held := contents(value):
        return held.at(ANY)
    if not (call := as_call(value)):
        return operands(value)
    is_lambda = support_name(call.node.func) == "Lambda"
    if project_class(call) and not is_lambda:
        return []
    later = calls_on(call, *methods) if is_instance(call, MODEL) else []
    parts: list[Value] = [argument for other in later for argument in other.written]
    if is_instance(callee := call.at(call.node.func), LAYER):
        return [callee, *call.written, *parts]
    return [*call.written, *parts] if is_lambda or qualified(call.node.func) else parts


def given_objects(call: Call) -> list[object] | None:
    """The keys of `custom_objects`. None where they cannot be told."""
    given = call.argument("custom_objects", position=1)
    if given is None or constant(given) is None:
        return None if call.unpacks else []
    held = held_by(given)
    if held is None or held.gap or any(entry.key is ANY for entry in held.entries):
        return None
    return [entry.key for entry in held.entries]
