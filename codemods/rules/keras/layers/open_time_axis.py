"""`TimeDistributed` now takes the batch size for the number of steps, if that is not fixed.

A model that is fed sequences of several lengths then returns too few steps, or raises. The first
length that it meets still works, so a quick trial passes. The fix uses a subclass that folds the
steps into the batch, as Keras 2 did. Where the code fixes the length of its inputs, it is left.
"""

import ast
from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constants
from codemods.infer.openness import why_open
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule, Undecided
from codemods.syntax.tree import function_of, module_of, walk

rule = Rule("open-time-axis", __doc__)


@rule.on_call("keras.layers.TimeDistributed")
def over_time(call: Call) -> Iterator[Finding]:
    callee = call.node.func
    if not qualified(callee) or not era_of(callee).is_legacy:
        return
    scopes = filter(None, [function_of(callee), module_of(callee).tree])
    lengths = next(filter(None, map(declared_lengths, scopes)), [])
    if not lengths or any(None in constants(length) for length in lengths):
        cause = "TimeDistributed now returns the wrong steps for sequences of varying length"
        fix = Fix(replace(callee, code("$support.TimeDistributed")))
        yield Finding(call, f"{cause}; reshape to (batch * steps, ...)", fix, silent=True)
    elif reason := next(filter(None, map(why_open, lengths)), None):
        yield Undecided(call, reason.value)


def declared_lengths(scope: ast.AST) -> list[Value]:
    return list(filter(None, (length_in(Call(call)) for call in walk(scope, ast.Call))))


def length_in(call: Call) -> Value | None:
    """The first axis after the batch, where a call declares a model's input."""
    if call.calls("keras.Input"):
        shape, whole = call.argument("shape", position=0), call.argument("batch_shape")
    else:
        shape, whole = call.argument("input_shape"), call.argument("batch_input_shape")
    return shape.item(0) if shape else whole.item(1) if whole else call.argument("input_length")
