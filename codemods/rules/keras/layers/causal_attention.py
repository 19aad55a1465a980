"""`Attention` no longer takes `causal` when it is made, but `use_causal_mask` when it is called."""

from collections.abc import Iterator

from codemods.edits import add_argument, drop_argument
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.uses import final_uses, is_only_used
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of

rule = Rule("causal-attention", __doc__)


@rule.on_call("keras.layers.Attention", "keras.layers.AdditiveAttention")
def causal(made: Call) -> Iterator[Finding]:
    given = made.argument("causal")
    if given is None or constant(given) is not True:
        return
    calls = [Call(call) for call in map(call_of, final_uses(made.node)) if call]
    is_open = any(call.unpacks or call.argument("use_causal_mask") for call in calls)
    is_only_called = is_only_used(made.node, lambda use: bool(call_of(use) and infer(use).only))
    edits = [add_argument(call, "use_causal_mask", "True") for call in calls]
    can_fix = calls and is_only_called and not is_open
    message = "the layer no longer takes causal; pass use_causal_mask=True when calling it"
    yield Finding(given.written, message, Fix(drop_argument(given), *edits) if can_fix else None)
