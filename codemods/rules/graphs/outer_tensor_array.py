"""A `TensorArray` that was made eagerly is written in a loop of a `tf.function`.

A graph cannot carry an eager array through its loops, and raises `NotImplementedError`. The array
has to be made inside the function and its contents returned, which changes the function's
interface, so this is only reported.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.tracing import graph_control_flow, is_traced
from codemods.analysis.tree import enclosing
from codemods.rule import Finding, Rule
from codemods.rules.graphs import writes

rule = Rule("outer-tensor-array", __doc__)


@rule.on_method(".write", ".scatter")
def written_in_graph(write: Call) -> Iterator[Finding]:
    if not enclosing(write.node, ast.For, ast.While):
        return
    eager = [made for made in writes.constructors_of(write) if not is_traced(made.node)]
    if eager and is_traced(write.node) and graph_control_flow(write.node):
        cause = "this TensorArray is made eagerly, and the loops of a tf.function cannot carry it"
        for made in eager:
            yield Finding(made, f"{cause}; make it inside the function, and return its stack()")
