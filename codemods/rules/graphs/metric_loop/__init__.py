"""A metric is made or rebound inside `tf.function`, or a `TensorArray` write is dropped there.

A graph cannot make variables on each call, and its loops and branches carry only tensors. So a
metric that is made in traced code moves out, and is reset where it used to be made, which keeps
the averages apart. Making the same metric a second time becomes just the reset.
`metric = helper(metric)` loses its assignment, if the helper always returns the metric that it was
given.

In a graph, `array.write(...)` leaves the array as it was and returns a new one. The result is now
kept. That is an unsafe fix where the program ran, since it gave zeros and now gives the values.

Only reported: a helper that may return another metric, a metric whose arguments depend on the
call or that outlives it, and a metric returned by the compiled function.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.identity import is_handed_back
from codemods.domain.graphs.obstacles import Immovable
from codemods.domain.graphs.tensor_arrays import WRITES, constructors_of
from codemods.domain.graphs.tracing import entry_at, graph_control_flow, is_traced
from codemods.edits import code, replace
from codemods.infer.callees import project_class
from codemods.infer.calls import Call
from codemods.infer.models.instances import METRIC
from codemods.infer.values import Value
from codemods.project.classes import derives_from
from codemods.project.mentions import mentions
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.rules.graphs.metric_loop import hoisting, rebinding, repeats, writes
from codemods.rules.graphs.metric_loop.targets import parts_of
from codemods.syntax.tree import call_of, function_of, text_of

rule = Rule("metric-loop", __doc__)


@rule.on_call(when=lambda name: "metrics" in name)
def library_metric_made(call: Call) -> Iterator[Finding]:
    if derives_from(call.name or "", METRIC):
        if call.method != "__init__" and not project_class(call):
            yield from made_in_graph(call.node)


@rule.on_subclass(METRIC)
def own_metric_made(cls: ast.ClassDef) -> Iterator[Finding]:
    for call in filter(None, map(call_of, mentions(cls))):
        if project_class(Value(call)) is cls:
            yield from made_in_graph(call)


def made_in_graph(constructor: ast.Call) -> Iterator[Finding]:
    cause = "a metric made in traced code creates its variables on every call, which raises"
    for made in repeats.made_on_every_call(constructor):
        try:
            fix = hoisting.hoisted(made, constructor)
        except Immovable as obstacle:
            step = "make it once outside the traced function, and call reset_state() here"
            yield Finding(made, f"{cause}, and {obstacle}; {step}")
        else:
            yield Finding(made, f"{cause}; make it outside, and reset it here", fix)


@rule.on_module
def rebound(module: Module) -> Iterator[Finding]:
    for statement in rebinding.candidates(module):
        targets = rebinding.metrics_bound_by(statement)
        if not targets or not is_traced(statement) or not graph_control_flow(statement):
            continue
        name = text_of(targets[0])
        cause = f"{name} is a metric, and a loop or branch in a graph can only rebind tensors"
        if all(map(is_handed_back, targets)):
            fix = Fix(*rebinding.unbound(statement, targets))
            yield Finding(targets[0], f"{cause}; drop the assignment to it", fix)
        else:
            step = "it may be given another metric here, so update one metric in place"
            yield Finding(targets[0], f"{cause}; {step}")


@rule.on_node(ast.Return)
def returned_from_graph(statement: ast.Return) -> Iterator[Finding]:
    function = function_of(statement)
    if statement.value is None or function is None:
        return
    for result in filter(rebinding.is_updated, parts_of(statement.value)):
        entry = rebinding.is_metric(Value(result)) and entry_at(function)
        if entry and entry.by == "tf.function":
            step = f"return {text_of(result)}.result(), or let the caller keep the metric"
            yield Finding(result, f"a tf.function can only return tensors; {step}")


@rule.on_method(*(f".{method}" for method in WRITES))
def dropped_write(call: Call) -> Iterator[Finding]:
    statement = writes.dropping(call.node)
    if statement is None or not constructors_of(call) or not is_traced(call.node):
        return
    array, is_marked = writes.array_of(call.node), writes.is_marked_used(call.node)
    cause = f"in a graph, {call.method} returns the new TensorArray, and that is dropped"
    cause += " by mark_used, which is missing there" if is_marked else ", so the array stays empty"
    if not writes.can_be_rebound(array):
        step = "assign the result, and hand it to the code that reads the array"
        yield Finding(call, f"{cause}; {step}", silent=not is_marked)
        return
    kept = replace(statement, code("{array} = {write}", array=text_of(array), write=call))
    assumes = (
        None if is_marked else "the written values were meant, not the zeros that a graph gave"
    )
    step = f"assign it to {text_of(array)}"
    yield Finding(call, f"{cause}; {step}", Fix(kept, assumes=assumes), silent=not is_marked)
