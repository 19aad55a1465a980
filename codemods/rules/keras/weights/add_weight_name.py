"""The first parameter of `add_weight` was the name, and is now the shape.

Its `aggregation` was a `tf.VariableAggregation`, and is now a string.
"""

import ast
from collections.abc import Iterator

from codemods.edits import Quoted, name_argument, replace
from codemods.infer import infer
from codemods.infer.calls import Argument, Call
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.placement import is_pure
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule

rule = Rule("add-weight-name", __doc__)

LAYER_ORDER = ("name", "shape", "dtype", "initializer", "regularizer", "trainable", "constraint")
METRIC_ORDER = ("name", "shape", "aggregation", "synchronization", "initializer", "dtype")


@rule.on_method(
    "keras.layers.Layer.add_weight",
    "keras.layers.Layer.add_variable",
    "keras.metrics.Metric.add_weight",
)
def by_position(call: Call) -> Iterator[Finding]:
    given = [Argument(call, node) for node in call.node.args]
    if not given or not starts_with_name(call, given):
        return
    order = METRIC_ORDER if ".metrics." in (call.name or "") else LAYER_ORDER
    edits = [name_argument(argument, name) for argument, name in zip(given, order, strict=False)]
    is_plain = len(edits) == len(given) and not any(isinstance(a.node, ast.Starred) for a in given)
    message = f"{call.method} now takes the shape first; pass the name and the rest by keyword"
    yield Finding(given[0], message, Fix(*edits) if is_plain else None)


@rule.on_method("keras.layers.Layer.add_weight", "keras.metrics.Metric.add_weight")
def aggregation(call: Call) -> Iterator[Finding]:
    given = call.argument("aggregation")
    if given is None:
        return
    for origin in infer(given):
        owner, _, member = str(qualified(origin.node)).rpartition(".")
        if owner.endswith(".VariableAggregation"):
            is_sure = infer(given).only and is_pure(given)
            fix = Fix(replace(given, Quoted(member.lower()))) if is_sure else None
            yield Finding(given, f'aggregation is now a string; pass "{member.lower()}"', fix)
            return


def starts_with_name(call: Call, given: list[Argument]) -> bool:
    keywords = {keyword.arg for keyword in call.keywords}
    if "name" in keywords or may_be(given[0], Kind.SEQUENCE):
        return False
    return "shape" in keywords or may_be(given[0], Kind.TEXT) or era_of(call.node).is_legacy
