"""Losses and metrics: the project's own, and the terms that make up a loss."""

from collections.abc import Iterator

from codemods.domain.keras.outputs import leaves
from codemods.infer.callees import functions, project_class
from codemods.infer.calls import as_call
from codemods.infer.models.instances import LOSS, METRIC
from codemods.infer.models.kinds import operands
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.classes import derives_from, find_method
from codemods.syntax.tree import Function


def custom_objectives(given: Value | None) -> Iterator[tuple[Function, str]]:
    """The code behind an argument of `compile`, each a plain "function" or a class's "method"."""
    if given is None:
        return
    for found in leaves(given):
        cls, made = project_class(found), as_call(found)
        if made and not cls and made.calls("keras.metrics.MeanMetricWrapper"):
            yield from custom_objectives(made.argument("fn"))
        elif cls and derives_from(cls, METRIC, LOSS):
            if method := find_method(cls, "update_state") or find_method(cls, "call"):
                yield method, "method"
        else:
            yield from ((frame.function, "function") for frame in functions(found))


def terms_of(loss: Value) -> Iterator[Value]:
    """What a loss may be, and all that operators make it from."""
    return search(loss, operands)
