"""The project's own losses and metrics."""

from collections.abc import Iterator

from codemods.domain.keras.outputs import leaves
from codemods.infer.callees import functions, project_class
from codemods.infer.models.instances import LOSS, METRIC
from codemods.infer.values import Value
from codemods.project.classes import derives_from, find_method
from codemods.syntax.tree import Function


def custom_objectives(given: Value) -> Iterator[tuple[Function, str]]:
    """The code behind an argument of `compile`, each a plain "function" or a class's "method"."""
    for found in leaves(given):
        cls = project_class(found)
        if cls and derives_from(cls, METRIC, LOSS):
            method = find_method(cls, "update_state") or find_method(cls, "call")
            yield from [(method, "method")] if method else []
        else:
            yield from ((frame.function, "function") for frame in functions(found))
