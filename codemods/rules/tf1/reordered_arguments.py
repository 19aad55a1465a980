"""A function's parameters have changed places since TensorFlow 1, or some have gone.

Both signatures come from the API snapshots. Arguments that now land on another parameter are
named, and a call that today's function cannot take goes to `compat.v1`.
"""

from collections.abc import Iterator
from functools import cache

from codemods.api.moves import keyword_changes
from codemods.api.signature import Signature
from codemods.api.snapshot import TF1_15, TODAY
from codemods.domain.graphs.compat_v1 import in_v1, is_tf1_call, other_meaning
from codemods.edits import code, drop_argument, name_argument, replace
from codemods.infer.calls import Call
from codemods.rule import Finding, Fix, Rule

rule = Rule("reordered-arguments", __doc__)

HAVE_OWN_RULES = ("tensorflow.nn.dropout",)


@cache
def signatures(name: str) -> tuple[Signature, Signature] | None:
    """The old and the new signature, where TensorFlow keeps two forms of a function."""
    old, new, kept = TF1_15.get(name), TODAY.get(name), TODAY.get(in_v1(name))
    if not (old and new and kept and old.signature and new.signature) or new is kept:
        return None
    # From 1.0 on, a `_sentinel` in first place ruled out positional arguments.
    is_apart = name in HAVE_OWN_RULES or other_meaning(name) or not TODAY.has(name)
    if is_apart or old.signature.positional[:1] == ("_sentinel",):
        return None
    return old.signature, new.signature


@rule.on_call(when=signatures)
def reordered(call: Call) -> Iterator[Finding]:
    both = signatures(call.name or "")
    if both is None or call.name is None or not is_tf1_call(call):
        return
    (old, new), changes = both, keyword_changes(call.name)
    function = call.name.rpartition(".")[2]
    today = {name: changes.get(name, name) for name in call.arguments}
    lost = [name for name, now in today.items() if now and not takes(new, now)]
    required = {name for name in new.positional if name not in new.defaults}
    lacking = [] if call.unpacks else sorted(required - set(today.values()))
    is_hidden = call.unpacks and old.positional != new.positional
    # A parameter and its deprecated alias could both be given, if one was None.
    named = [now for now in today.values() if now]
    is_doubled = len(set(named)) < len(named)
    if all(map(old.names, lost)) and (lost or lacking or is_hidden or is_doubled):
        cause = f"no longer takes {lost[0]}" if lost else "now has other parameters"
        fix = Fix(replace(call.node.func, code(f"${in_v1(call.name)}")))
        message = f"{function} {cause}; use {in_v1(call.name)}"
        yield Finding(call, message, fix, covers=call.node.keywords)
        return
    by_position = [name for name, argument in call.arguments.items() if not argument.keyword]
    places = zip(by_position, (*new.positional, None), strict=False)
    first = next((i for i, (name, there) in enumerate(places) if today[name] != there), None)
    if first is not None:
        moved = {name: call.arguments[name] for name in by_position[first:]}
        edits = [
            name_argument(a, today[n]) if today[n] else drop_argument(a) for n, a in moved.items()
        ]
        message = f"{function} now takes its arguments in another order; name {', '.join(moved)}"
        yield Finding(moved[by_position[first]], message, Fix(*edits), silent=True)


def takes(signature: Signature, keyword: str) -> bool:
    return signature.names(keyword) or signature.takes_kwargs
