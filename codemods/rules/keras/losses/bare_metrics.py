"""`compile` no longer takes a single metric outside a list.

Keras 2 accepted `metrics="accuracy"`, a bare function or a bare `Metric`. Keras 3 raises.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import assumed_model, on_model
from codemods.domain.keras.outputs import is_metric, items, leaves
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Argument, Call
from codemods.infer.models.python import builtin
from codemods.infer.uses import final_uses
from codemods.infer.values import Reason, Value
from codemods.rule import Finding, Fix, Rule, Undecided
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import enclosing, walk

rule = Rule("bare-metrics", __doc__)


@rule.on_method(".compile")
def bare_metrics(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    if call is None:
        return
    for argument in filter(None, map(call.argument, ("metrics", "weighted_metrics"))):
        origins = infer(argument)
        bare = [origin for origin in origins if is_metric(origin)]
        if not bare or argument.keyword is None:
            continue
        if is_picked_by_type(argument, bare):
            yield Undecided(argument, Reason.UNMODELLED.value)
            continue
        # Where it is only sometimes bare, the list goes round origins that serve nothing else.
        places = [argument] if origins.must(is_metric) else bare
        can_fix = places == [argument] or all(final_uses(b.node) == [argument.node] for b in bare)
        edits = [replace(place, code("[{metric}]", metric=place)) for place in places]
        fix = Fix(*edits, assumes=assumed_model(written)) if can_fix else None
        yield Finding(argument, f"{argument.keyword} must be a list today; put it in one", fix)


def is_picked_by_type(argument: Argument, bare: list[Value]) -> bool:
    """Whether the code passes either a list or an item of it, after a look at the item's type."""
    listed = {leaf for origin in infer(argument) if items(origin) for leaf in leaves(origin)}
    if not isinstance(argument.node, ast.Name) or not listed.issuperset(bare):
        return False
    branches = filter(None, (enclosing(bound, ast.If) for bound in definitions(argument.node)))
    tests = walk([branch.test for branch in branches], ast.Call)
    return any(builtin(test.func) in ("isinstance", "hasattr", "type") for test in tests)
