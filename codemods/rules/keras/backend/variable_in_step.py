"""`K.zeros`, `K.ones`, `K.eye` and `K.variable` make variables, which a step may no longer do.

While Keras built a graph, `call`, losses and regularizers ran only once, and old code uses these
functions there for constants. Today that raises. The fix makes a plain tensor, unless the code goes
on to update it.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.graph_mode import programs_of
from codemods.domain.keras.captures import compile_calls, objectives
from codemods.domain.keras.objectives import custom_objectives
from codemods.edits import code, replace
from codemods.infer.callers import callers
from codemods.infer.calls import Call, as_call
from codemods.infer.models.instances import LAYER, LOSS
from codemods.infer.uses import uses
from codemods.project.classes import class_of_method, derives_from
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.project.queries import query
from codemods.project.references import calls_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import Function, call_given, function_of, last_name, module_of, parent

rule = Rule("variable-in-step", __doc__)

STEPS = {
    "call": (LAYER, LOSS),
    "__call__": ("keras.regularizers.Regularizer", "keras.constraints.Constraint"),
}
FILLED = ("zeros", "ones", "eye")
DRAWN = ("random_normal_variable", "random_uniform_variable")
UPDATES = ("assign", "update", "set_value", "scatter")
MAX_DEPTH = 3


@rule.on_call(*(f"keras.backend.{name}" for name in ("variable", *FILLED, *DRAWN)))
@rule.on_call("tensorflow.Variable")
def made(call: Call) -> Iterator[Finding]:
    name, era = str(call.name).rpartition(".")[2], era_of(call.node)
    if not (era.is_tf1 if name == "Variable" else era.is_legacy) or not call.written:
        return
    function = function_of(call.node)
    if function is None or is_kept(call.node) or not runs_at_each_step(function):
        return
    if all(program.is_graph for program in programs_of(module_of(call.node))):
        return
    cause = f"{name} makes a variable, which raises in code that runs at each step"
    if name in DRAWN or call.unpacks or any(map(is_updated, uses(call.node))):
        yield Finding(call, f"{cause}; make it once, in build or outside the function")
        return
    first, dtype = call.written[0], call.argument("dtype")
    if name in FILLED:
        form = f"$tensorflow.{name}({{first}}, dtype={{dtype}})"
        form = form if dtype or has_floatx(call) else f"$tensorflow.{name}({{first}})"
    elif name == "variable" or dtype:
        form = "$tensorflow.cast({first}, {dtype})"
    else:
        form = "$tensorflow.convert_to_tensor({first})"
    new = code(form, first=first, dtype=dtype or code("$keras.config.floatx()"))
    is_plain = first.keyword in (None, "shape", "size", "value", "initial_value")
    yield Finding(call, f"{cause}; make a tensor", Fix(replace(call, new)) if is_plain else None)


def has_floatx(near: Call) -> bool:
    return bool(calls_to(module_of(near.node).project, "keras.backend.set_floatx"))


def is_kept(node: ast.Call) -> bool:
    """One that is stored on an object may well be made only once."""
    targets = getattr(parent(node), "targets", [])
    return any(not isinstance(target, ast.Name) for target in targets)


def is_updated(use: ast.expr) -> bool:
    above, call = parent(use), as_call(call_given(use))
    above = parent(above) if isinstance(above, ast.Subscript) else above
    name = last_name(call.node.func) if call and call.written[0].node is use else None
    return any(word in str(name or getattr(above, "attr", "")) for word in UPDATES)


def runs_at_each_step(function: Function, depth: int = 0) -> bool:
    if cls := class_of_method(function):
        if derives_from(cls, *STEPS.get(getattr(function, "name", ""), ())):
            return True
    takers = map(call_given, uses(function))
    if any(call and last_name(call.func) == "Lambda" for call in takers):
        return True
    if function in compiled_functions(module_of(function)):
        return True
    if depth == MAX_DEPTH:
        return False
    places = (frame.site.node for frame in callers(function))
    return any(runs_at_each_step(f, depth + 1) for f in filter(None, map(function_of, places)))


@query
def compiled_functions(near: Module) -> set[Function]:
    modules = near.project.mentioning("compile", near)
    given = (one for m in modules for call in compile_calls(m) for one in objectives(call))
    return {function for one in given for function, _ in custom_objectives(one)}
