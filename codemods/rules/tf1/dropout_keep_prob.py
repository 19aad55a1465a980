"""`tf.nn.dropout` took the share of values to keep, and now takes the share to drop."""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.compat_v1 import is_tf1_call, is_upgraded
from codemods.edits import Text, code, name_argument, replace
from codemods.infer.calls import Argument, Call
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of, span

rule = Rule("dropout-keep-prob", __doc__)

PARAMETERS = ("keep_prob", "noise_shape", "seed", "name")
CAUSE = "dropout now takes the share to drop, not the share to keep"


@rule.on_call("tensorflow.nn.dropout")
def keep_prob(call: Call) -> Iterator[Finding]:
    if not is_tf1_call(call) or call.argument("rate"):
        return
    keep, assumes = call.argument("keep_prob"), None
    if keep is None:
        if call.unpacks:
            fix = Fix(replace(call.node.func, code("$tensorflow.compat.v1.nn.dropout")))
            yield Finding(call, f"{CAUSE}; use compat.v1.nn.dropout", fix, silent=True)
        return
    if keep.keyword is None and is_upgraded(module_of(call.node)):
        if is_upgraded_rate(keep.node):
            return
        assumes = "the second argument is still keep_prob in this partly upgraded file"
    later = [name for name in PARAMETERS[1:] if (a := call.argument(name)) and not a.keyword]
    edits = [name_argument(call.arguments[name], name) for name in later]
    edits.append(replace(keep.written, code("rate={rate}", rate=complement(keep))))
    message = f"{CAUSE}; pass rate=1 - keep_prob"
    yield Finding(keep, message, Fix(*edits, assumes=assumes), silent=keep.keyword is None)


def is_upgraded_rate(argument: ast.AST) -> bool:
    """`1 - (keep_prob)`, with those parentheses, is how tf_upgrade_v2 writes a rate."""
    match argument:
        case ast.BinOp(ast.Constant(1), ast.Sub(), keep):
            return span(keep)[1] < span(argument)[1]
    return False


def complement(keep: Argument) -> Text:
    match keep.node:
        case ast.BinOp(left=ast.Constant(value=1), op=ast.Sub(), right=rate):
            return rate
        case ast.Constant(value=float() | int() as share):
            return repr(round(1.0 - share, 12))
    return code("1 - {keep}", keep=keep)
