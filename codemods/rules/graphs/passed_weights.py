"""A Keras weight that is passed to a `tf.function` now arrives as a plain tensor.

It was a `tf.Variable`, which the function could assign to, as in the soft update of a target
network, or take a gradient for. The fix passes the `tf.Variable` that each weight holds.
"""

from collections.abc import Iterator

from codemods.domain.graphs.tracing import entries_to
from codemods.domain.graphs.weight_lists import joined_lists
from codemods.edits import code, replace
from codemods.infer.callers import callers
from codemods.infer.calls import Call, as_call
from codemods.infer.models.kinds import Kind, is_weight_list, may_be, must_be
from codemods.infer.placement import unused_name
from codemods.project.mentions import is_in_code
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of

rule = Rule("passed-weights", __doc__)

CONSTRAINTS = ("constraint", "constraints", "kernel_constraint", "embeddings_constraint")
MESSAGE = "a Keras weight now enters a tf.function as a plain tensor; pass its .value"


@rule.on_method(".assign", ".assign_add", ".assign_sub")
def assigned(call: Call) -> Iterator[Finding]:
    if call.receiver and may_be(call.receiver, Kind.WEIGHT):
        yield from passed_in(call, assumes=None)


@rule.on_method(".gradient")
def differentiated(call: Call) -> Iterator[Finding]:
    wanted, home = call.argument("sources", position=1), module_of(call.node)
    if wanted and (may_be(wanted, Kind.WEIGHT) or any(map(is_weight_list, joined_lists(wanted)))):
        # An optimizer finds a weight's constraint on Keras's wrapper alone.
        is_constrained = any(is_in_code(word, home) for word in CONSTRAINTS)
        assumes = "none of these weights has a constraint" if is_constrained else None
        yield from passed_in(call, assumes)


def passed_in(use: Call, assumes: str | None) -> Iterator[Finding]:
    compiled = (entry.function for entry in entries_to(use.node) if entry.by == "tf.function")
    calls = (as_call(frame.site) for function in compiled for frame in callers(function))
    for given in (argument for call in calls if call for argument in call.written):
        are_weights = list(map(is_weight_list, joined_lists(given)))
        if may_be(given, Kind.WEIGHT):
            new, is_sure = code("{weight}.value", weight=given), must_be(given, Kind.WEIGHT)
        elif any(are_weights):
            each = unused_name("weight", given.node)
            new = code(f"[{each}.value for {each} in {{weights}}]", weights=given)
            is_sure = all(are_weights)
        else:
            continue
        fix = Fix(replace(given, new), assumes=assumes)
        yield Finding(given, MESSAGE, fix if is_sure else None)
