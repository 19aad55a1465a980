"""`compile` no longer takes a single metric outside a list.

Keras 2 accepted `metrics="accuracy"`, a bare function or a bare `Metric`. Keras 3 raises.
"""

from collections.abc import Iterator

from codemods.domain.keras.model_calls import assumed_model, on_model
from codemods.domain.keras.outputs import is_metric
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.uses import final_uses
from codemods.rule import Finding, Fix, Rule

rule = Rule("bare-metrics", __doc__)


@rule.on_method(".compile")
def bare_metrics(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    for argument in call.written if call else []:
        if argument.keyword not in ("metrics", "weighted_metrics"):
            continue
        bare = [o for o in infer(argument) if is_metric(o)]
        if not bare:
            continue
        # Where it is only sometimes bare, the list goes round origins that serve nothing else.
        places = [argument] if len(bare) == len(infer(argument)) else bare
        can_fix = places == [argument] or all(final_uses(b.node) == [argument.node] for b in bare)
        edits = [replace(place, code("[{metric}]", metric=place)) for place in places]
        fix = Fix(*edits, assumes=assumed_model(written)) if can_fix else None
        yield Finding(argument, f"{argument.keyword} must be a list today; put it in one", fix)
