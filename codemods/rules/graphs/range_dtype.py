"""`tf.range` has no kernel for narrow and unsigned integers.

The range is made in a type that has one. Unless its values go unused, they are cast back.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.dtypes import dtype_names
from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import parent, text_of

rule = Rule("range-dtype", __doc__)

WIDER = dict.fromkeys(["int8", "int16", "uint8", "uint16"], "int32")
WIDER |= dict.fromkeys(["uint32", "uint64"], "int64")


@rule.on_call("tensorflow.range")
def narrow_range(call: Call) -> Iterator[Finding]:
    dtype = call.argument("dtype")
    names = dtype_names(dtype) if dtype else set()
    narrow = [name for name in WIDER if name in names]
    if dtype is None or not narrow:
        return
    wider = "int64" if "int64" in names else WIDER[narrow[-1]]
    edits = [replace(dtype, code(f"$tensorflow.{wider}"))]
    if not only_counts(call.node):
        edits.append(
            replace(call, code("$tensorflow.cast({call}, {to})", call=call, to=text_of(dtype.node)))
        )
    fix = Fix(*edits) if names <= {*WIDER, *WIDER.values()} else None
    yield Finding(dtype, f"tf.range has no kernel for {narrow[-1]}; count in {wider}", fix)


def only_counts(call: ast.Call) -> bool:
    loop = parent(call)
    return isinstance(loop, ast.For) and not reads_of(loop.target)
