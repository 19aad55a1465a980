"""An optimizer's `decay` is now dropped with only a warning.

It divided the rate by `1 + decay * steps`, which is what `InverseTimeDecay` does. A scheduled rate
cannot be set, so where callbacks or other code touch the rate, `legacy-optimizer` applies instead.
"""

from collections.abc import Iterator

from codemods.domain.keras.optimizers import BUILT_IN, Optimizer
from codemods.edits import Edit, add_argument, code, drop_argument, name_argument, replace
from codemods.infer.calls import Call
from codemods.rule import Finding, Fix, Rule

rule = Rule("optimizer-decay", __doc__, training_only=True)

STEP = "pass InverseTimeDecay(rate, 1, decay) as the learning rate"
SCHEDULE = "$keras.optimizers.schedules.InverseTimeDecay({rate}, 1, {decay})"


@rule.on_call(*BUILT_IN)
def decay(call: Call) -> Iterator[Finding]:
    optimizer, given = Optimizer.made_by(call), call.argument("decay")
    if given is None or not optimizer.is_set("decay") or optimizer.needs_old_class:
        return
    rate = call.argument("lr", "learning_rate")
    edits: list[Edit] = [drop_argument(given)]
    if rate:
        edits.append(replace(rate, code(SCHEDULE, rate=rate, decay=given)))
        edits += [name_argument(rate, "learning_rate")] if rate.keyword == "lr" else []
    else:
        schedule = code(SCHEDULE, rate=default_rate(optimizer), decay=given)
        edits.append(add_argument(call, "learning_rate", schedule))
    # A default rate that has changed is written out first, by its own rule.
    can_fix = given.keyword and (rate or not (call.unpacks or optimizer.changed_defaults))
    message = f"decay is now ignored; {STEP}"
    yield Finding(given, message, Fix(*edits) if can_fix else None, silent=True)


def default_rate(optimizer: Optimizer) -> str:
    return "0.01" if optimizer.kind == "SGD" else "0.001"
