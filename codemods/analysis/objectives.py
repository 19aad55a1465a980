"""The project's own losses and metrics."""

from collections.abc import Iterator

from codemods.analysis.classes import derives_from, find_method
from codemods.analysis.instances import LOSS, METRIC
from codemods.analysis.origins import functions, project_class
from codemods.analysis.outputs import leaves
from codemods.analysis.tree import Function
from codemods.analysis.values import Value


def custom_objectives(given: Value) -> Iterator[tuple[Function, str]]:
    """The code behind an argument of `compile`, each a plain "function" or a class's "method"."""
    for found in leaves(given):
        cls = project_class(found)
        if cls and derives_from(cls, METRIC, LOSS):
            method = find_method(cls, "update_state") or find_method(cls, "call")
            yield from [(method, "method")] if method else []
        else:
            yield from ((frame.function, "function") for frame in functions(found))
