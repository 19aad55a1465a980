"""`tf.range` has no kernel for narrow and unsigned integers.

The range is made in a type that has one. Unless its values go unused, they are cast back.
"""

import ast
from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import parent, text_of

rule = Rule("range-dtype", __doc__)

WIDER = dict.fromkeys(["int8", "int16", "uint8", "uint16"], "int32")
WIDER |= dict.fromkeys(["uint32", "uint64"], "int64")


@rule.on_call("tensorflow.range")
def narrow_range(call: Call) -> Iterator[Finding]:
    dtype = call.argument("dtype")
    found = infer(dtype).only if dtype else None
    if dtype is None or found is None:
        return
    name = str(qualified(found.node) or constant(found)).rpartition(".")[2]
    if name not in WIDER:
        return
    edits = [replace(dtype, code(f"$tensorflow.{WIDER[name]}"))]
    if not only_counts(call.node):
        edits.append(
            replace(call, code("$tensorflow.cast({call}, {to})", call=call, to=text_of(dtype.node)))
        )
    yield Finding(dtype, f"tf.range has no kernel for {name}; count in {WIDER[name]}", Fix(*edits))


def only_counts(call: ast.Call) -> bool:
    loop = parent(call)
    return isinstance(loop, ast.For) and not reads_of(loop.target)
