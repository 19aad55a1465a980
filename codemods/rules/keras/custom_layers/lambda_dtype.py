"""A `Lambda` is now connected as if all its inputs and outputs were floats.

So one that needs indices, a mask or strings "could not automatically infer the shape", and so does
whatever gets such a tensor from one. The fix uses a subclass that goes by the real dtypes.
"""

import ast
from collections.abc import Iterator, Sequence

from codemods.domain.data.dtypes import REFUSE_FLOATS, carriers, refuses_floats, shown_dtypes
from codemods.domain.keras.captures import captures_of
from codemods.domain.keras.custom_layers import lambdas_giving, layer_method
from codemods.domain.keras.masks import applications
from codemods.domain.keras.sequential import sequential_of
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.callees import functions, project_class
from codemods.infer.calls import Call, as_call
from codemods.infer.indirect import IndirectCall, callee_names
from codemods.infer.models.instances import MODEL
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.uses import uses
from codemods.infer.values import Value, returned
from codemods.project.classes import find_method
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_given, function_of, own_nodes, parent

rule = Rule("lambda-dtype", __doc__)

LAMBDA = "keras.layers.Lambda"


@rule.on_call(LAMBDA)
def traced_with_floats(call: Call) -> Iterator[Finding]:
    function = call.argument("function", position=0)
    if function is None or not is_built_in(call) or era_of(call.node).is_current:
        return
    if call.argument("dtype") or captures_of(function).reads:
        return  # What it captures has to be passed in first.
    takes = not call.argument("output_shape") and refuses_float_input(function)
    if not takes and not (gives_no_floats(function) and feeds_a_strict_layer(call)):
        return
    inputs = [given for one in applications(call) for given in one.written[:1]]
    if is_wired(call, inputs):
        layers = [call, *(layer for given in inputs for layer in lambdas_giving(given))]
        callees = dict.fromkeys(layer.node.func for layer in layers if is_built_in(layer))
        fix = Fix(*(replace(callee, code("$support.Lambda")) for callee in callees))
        cause = "a Lambda is now connected as if its tensors were floats"
        yield Finding(call, f"{cause}; write it as a layer class", fix)


def is_wired(layer: Call, inputs: Sequence[Value]) -> bool:
    """Whether it is part of a functional model, as one is that a model's builder makes."""
    builder = function_of(layer.node)
    if builder and any(Call(call).calls(MODEL) for call in own_nodes(builder, ast.Call)):
        return layer_method(layer.node, "call") is None
    return any(map(is_symbolic, inputs)) or any(map(sequential_of, uses(layer.node)))


def is_built_in(layer: Call) -> bool:
    return isinstance(layer, IndirectCall) or qualified(layer.node.func) is not None


def refuses_float_input(function: Value) -> bool:
    names = filter(None, callee_names(function))
    if any(".strings." in name or name.rpartition(".")[2] in REFUSE_FLOATS for name in names):
        return True
    inputs = (given for frame in functions(function) for given in frame.function.args.args[:2])
    firsts = (one for one in inputs if one.arg != "self" and is_first_input(one))
    return any(refuses_floats(use) for one in firsts for use in carriers(one))


def is_first_input(parameter: ast.arg) -> bool:
    listed = getattr(parent(parameter), "args", [])
    return parameter is next(one for one in listed if one.arg != "self")


def gives_no_floats(function: Value) -> bool:
    results = (result for frame in functions(function) for result in returned(frame.function))
    return any(shown_dtypes(Value(result)) == {"other"} for result in results)


def feeds_a_strict_layer(layer: Call) -> bool:
    for use in (use for one in applications(layer) for use in uses(one.node)):
        holder = parent(use)
        taker = as_call(call_given(holder if isinstance(holder, ast.List | ast.Tuple) else use))
        if refuses_floats(use):
            return True
        if taker is None:
            continue
        for cls in filter(None, map(project_class, infer(taker.node.func))):
            method = find_method(cls, "call")
            parameters = method.args.args[1:] if method else []
            if any(refuses_floats(one) for given in parameters for one in carriers(given)):
                return True
    return False
