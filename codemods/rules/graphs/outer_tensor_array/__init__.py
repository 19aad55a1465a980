"""A `TensorArray` that was made eagerly is used in a `tf.function`.

A graph cannot carry an eager array through its loops and branches, or index it with a tensor, and
raises `NotImplementedError`. The array is now made at the top of the function, and the parameter,
variable or attribute that brought it there goes. If its size is known only outside, or differs
between callers, the size takes that way in its place.

Run eagerly, several calls that share one array see each other's writes. The fix is unsafe there,
and is offered only if each call fills the array from its start.

Only reported: an array that is also written or read outside the function, one that collects the
results of several calls, and a function whose callers are not all known.
"""

from collections.abc import Iterator

from codemods.domain.graphs.array_routes import maker_of, route_to
from codemods.domain.graphs.obstacles import Immovable
from codemods.domain.graphs.tensor_arrays import constructors_of
from codemods.domain.graphs.tracing import is_in_graph_block, is_traced
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.models.kinds import Kind, may_be
from codemods.rule import Finding, Rule
from codemods.rules.graphs.outer_tensor_array.moving import moved_inside
from codemods.syntax.tree import function_of

rule = Rule("outer-tensor-array", __doc__)

CAUSE = "this TensorArray is made eagerly, so a graph cannot carry or index it"


@rule.on_method(".write", ".scatter", ".read")
def used_in_graph(access: Call) -> Iterator[Finding]:
    if access.receiver is None or not function_of(access.node):
        return
    makers = dict.fromkeys(map(maker_of, constructors_of(access.receiver)))
    eager = [maker for maker in makers if not is_traced(maker)]
    if not eager or not is_traced(access.node) or not needs_graph_array(access):
        return
    for maker in eager:
        try:
            fix = moved_inside(route_to(access.node, maker))
        except Immovable as obstacle:
            step = "make it inside the traced function, and return its stack()"
            yield Finding(maker, f"{CAUSE}, and {obstacle}; {step}")
        else:
            yield Finding(maker, f"{CAUSE}; make it inside the traced function", fix)


def needs_graph_array(access: Call) -> bool:
    """An eager array does work in a graph, at Python indices and in Python's own loops."""
    index = access.argument("index", "indices", position=0)
    if index is None:
        return False
    is_size = any(call and call.method == "size" for call in map(as_call, infer(index)))
    if is_size or may_be(index, Kind.TENSOR | Kind.VARIABLE):
        return True
    return access.method != "read" and is_in_graph_block(access.node)
