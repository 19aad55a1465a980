"""A model that is made with a list of one input or output now keeps the list.

Keras 2 unpacked it. Today `.input` and `.output` are lists, and so is what the model gives when it
is used as a layer, which the next layer may take for one more axis.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.outputs import size
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.containers import contents
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, parent

rule = Rule("lone-output", __doc__)


@rule.on_call("keras.Model")
def listed(call: Call) -> Iterator[Finding]:
    if not era_of(call.node).is_legacy:
        return
    for end in "input", "output":
        given = call.argument(f"{end}s", end)
        if given and infer(given).may(is_list_of_one):
            if any(shows(end, use) for use in uses(call.node)):
                message = f"a list of one {end} now stays a list; pass the tensor itself"
                yield Finding(given, message, unpacked(given), silent=end == "output")


def is_list_of_one(origin: Value) -> bool:
    held = contents(origin)
    return held is not None and held.kind is list and held.is_exact and len(held.sure) == 1


def unpacked(given: Value) -> Fix | None:
    match given.node:
        case ast.List([only]) if not isinstance(only, ast.Starred):
            return Fix(replace(given, only))
    is_sure = infer(given).must(is_list_of_one) and size(given) == 1
    return Fix(replace(given, code("{all}[0]", all=given))) if is_sure else None


def shows(end: str, model: ast.expr) -> bool:
    """Whether this use of the model gets at the list."""
    if applied := as_call(call_of(model)):
        return end == "output" and any(map(is_symbolic, applied.written[:1]))
    member = parent(model)
    if not isinstance(member, ast.Attribute) or member.attr != end:
        return False
    # Another model takes the list as well as the tensor.
    taker = as_call(parent(above) if isinstance(above := parent(member), ast.keyword) else above)
    return not (taker and taker.calls("keras.Model"))
