"""A Keras weight is no longer a `tf.Variable`.

It holds one in `.value`, and its dtype is a string. The few ops that look at that dtype refuse it:
`K.mean(weight)`, `tf.pow(weight, 2)` and `tf.stack([weight, other])`, among others.
"""

import ast
from collections.abc import Iterator, Sequence

from codemods.edits import code, drop_argument, replace
from codemods.infer import infer
from codemods.infer.callees import functions
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.constants import constants
from codemods.infer.models.instances import LAYER
from codemods.infer.models.kinds import Kind, is_weight, listed, may_be, must_be
from codemods.infer.models.python import builtin
from codemods.infer.placement import unused_name
from codemods.infer.values import Value
from codemods.project.classes import own_method
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code, mentions
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import Function, call_given, call_of, module_of, parent, walk

rule = Rule("variable-attribute", __doc__)

CAUSE = "a Keras weight is no longer a tf.Variable"
AVERAGES = "tensorflow.train.ExponentialMovingAverage"
PACKING = (
    *("tensorflow.stack", "tensorflow.convert_to_tensor", "tensorflow.nn.softmax"),
    *("tensorflow.reduce_sum", "tensorflow.reduce_mean"),
    *("keras.backend.stack", "keras.backend.sum"),
)
OF_DTYPE = (
    *("base_dtype", "name", "as_numpy_dtype", "is_floating", "is_integer", "is_complex"),
    *("real_dtype", "size", "min", "max"),
)
OF_TF_VARIABLE = (
    *("ref", "experimental_ref", "read_value", "device", "sparse_read", "gather_nd", "op"),
    *("scatter_add", "scatter_sub", "scatter_update", "scatter_max", "scatter_min"),
    *("scatter_nd_add", "scatter_nd_sub", "scatter_nd_update"),
)


@rule.on_attribute(*OF_DTYPE)
def dtype_member(node: ast.Attribute) -> Iterator[Finding]:
    for found in infer(node.value):
        match found.node:
            case ast.Attribute(value=weight, attr="dtype") if may_be(found.at(weight), Kind.WEIGHT):
                fix = Fix(
                    replace(node.value, code("$tensorflow.as_dtype({dtype})", dtype=node.value))
                )
                yield Finding(node, f"{CAUSE}, and its dtype is a string; use tf.as_dtype", fix)
                return


@rule.on_subclass("keras.initializers.Initializer")
def initializer_dtype(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "__call__")
    if method is None or era_of(cls).is_current:
        return
    yield from string_dtype(method)


@rule.on_keyword(when=lambda name: name.endswith("initializer"))
def function_dtype(keyword: ast.keyword) -> Iterator[Finding]:
    if isinstance(keyword.value, ast.Name | ast.Lambda) and is_in_code("dtype", module_of(keyword)):
        for frame in functions(Value(keyword.value)):
            if getattr(frame.function, "name", "") != "__call__" and era_of(keyword).is_legacy:
                yield from string_dtype(frame.function)


def string_dtype(initializer: Function) -> Iterator[Finding]:
    parameters = [p for p in initializer.args.args if p.arg == "dtype"]
    for read in (read for parameter in parameters for read in reads_of(parameter)):
        if isinstance(above := parent(read), ast.Attribute) and above.attr in OF_DTYPE:
            fix = Fix(replace(read, code("$tensorflow.as_dtype(dtype)")))
            yield Finding(above, "an initializer now gets a string for dtype; use tf.as_dtype", fix)


@rule.on_builtin("list", "tuple", "enumerate", "zip", "sum")
def iterated(node: ast.Call) -> Iterator[Finding]:
    for given in node.args:
        if isinstance(given, ast.Attribute) and given.attr in listed("layer_weights"):
            if is_weight(given):
                fix = Fix(replace(given, code("{weight}.value", weight=given)))
                yield Finding(given, f"{CAUSE}, and cannot be iterated; use its .value", fix)


@rule.on_reference("tensorflow.Variable")
def type_tested(reference: Reference) -> Iterator[Finding]:
    kind, test = reference.node, call_given(reference.node)
    if test and builtin(test.func) == "isinstance" and may_be(test.args[0], Kind.WEIGHT):
        if era_of(kind).is_legacy and kind is not test.args[0]:
            fix = Fix(replace(kind, code("({kind}, $keras.Variable)", kind=kind)))
            message = "a weight is no longer a tf.Variable; test for keras.Variable too"
            yield Finding(test, message, fix, silent=True)


@rule.on_reference("tensorflow.custom_gradient")
def given_to_a_custom_gradient(reference: Reference) -> Iterator[Finding]:
    function = parent(reference.node)
    if isinstance(function, ast.FunctionDef) and not era_of(function).is_current:
        for call in filter(None, map(call_of, mentions(function))):
            for weight in (given for given in call.args if may_be(given, Kind.WEIGHT)):
                fix = Fix(replace(weight, code("$tensorflow.convert_to_tensor({w})", w=weight)))
                message = "custom_gradient no longer takes a weight for an input; convert it"
                yield Finding(weight, message, fix)


@rule.on_call("keras.backend.dtype")
def backend_dtype(call: Call) -> Iterator[Finding]:
    if (weight := call.argument("x")) and may_be(weight, Kind.WEIGHT):
        fix = Fix(replace(call, code("$tensorflow.as_dtype({weight}.dtype).name", weight=weight)))
        yield Finding(call, f"{CAUSE}, so K.dtype fails on it; read its .dtype", fix)


@rule.on_call("keras.backend.mean", "keras.backend.std", "keras.backend.var")
def statistic(call: Call) -> Iterator[Finding]:
    yield from as_tensors(call, call.written[:1])


@rule.on_call("keras.backend.pow", "tensorflow.pow", "tensorflow.multiply")
def beside_an_integer(call: Call) -> Iterator[Finding]:
    if any(may_be(given, Kind.INT) for given in call.written[:2]):
        yield from as_tensors(call, call.written[:2])


@rule.on_call(*PACKING)
def packed(call: Call) -> Iterator[Finding]:
    """These make one tensor of a list. For any axis but the first, `stack` takes another way."""
    name = str(call.name).rpartition(".")[2]
    axis = call.argument("axis") if name == "stack" else None
    if not call.written or (axis and 0 not in constants(axis)):
        return
    listed = call.written[0]
    if isinstance(listed.node, ast.List | ast.Tuple):
        yield from as_tensors(call, [listed.at(item) for item in listed.node.elts])
    elif may_be(listed.each(), Kind.WEIGHT):
        each = unused_name("weight", call.node)
        new = code(f"[$tensorflow.convert_to_tensor({each}) for {each} in {{all}}]", all=listed)
        fix = (
            Fix(replace(listed, new)) if name == "stack" or must_be(listed, Kind.SEQUENCE) else None
        )
        yield Finding(listed, f"{CAUSE}, so {name} refuses it; convert each to a tensor", fix)


def as_tensors(call: Call, given: Sequence[Value]) -> Iterator[Finding]:
    if era_of(call.node).is_current:
        return
    for weight in (one for one in given if may_be(one, Kind.WEIGHT)):
        fix = Fix(replace(weight, code("$tensorflow.convert_to_tensor({weight})", weight=weight)))
        name = str(call.name).rpartition(".")[2]
        yield Finding(weight, f"{CAUSE}, so {name} refuses it; convert it to a tensor", fix)


@rule.on_attribute("get_shape", "value", *OF_TF_VARIABLE)
def member(node: ast.Attribute) -> Iterator[Finding]:
    call, weight = call_of(node), node.value
    if (node.attr == "value" and not call) or not may_be(weight, Kind.WEIGHT):
        return
    if node.attr == "get_shape" and call:
        fix = Fix(replace(call, code("{weight}.shape", weight=weight)))
        yield Finding(node, f"{CAUSE}, and has no get_shape; use .shape", fix)
    elif node.attr == "op":
        yield Finding(node, f"{CAUSE}, and has no op; its full name is in .path")
    else:
        inner = Fix(replace(weight, code("{weight}.value", weight=weight)))
        message = f"{CAUSE}; use .value.{node.attr}"
        yield Finding(node, message, inner if is_weight(weight) else None)


@rule.on_keyword("read_value", "use_locking")
def assign_option(node: ast.keyword) -> Iterator[Finding]:
    call = as_call(parent(node))
    if call and call.receiver and str(call.method).startswith("assign"):
        if may_be(call.receiver, Kind.WEIGHT):
            fix = Fix(drop_argument(Argument(call, node)))
            yield Finding(node, f"{CAUSE}, and {call.method} takes no {node.arg}; remove it", fix)


@rule.on_subclass(LAYER)
def truth(cls: ast.ClassDef) -> Iterator[Finding]:
    """A variable of TensorFlow 1 was always true, so `if self.bias` asked whether there is one."""
    if not era_of(cls).since("2.0"):
        tested = filter(is_tested, walk(cls, ast.Attribute))
        yield from (as_condition(node) for node in tested if may_be(node, Kind.WEIGHT))


def as_condition(node: ast.Attribute) -> Finding:
    above = parent(node)
    is_negated = isinstance(above, ast.UnaryOp) and isinstance(above.op, ast.Not)
    new = code("{weight} is None" if is_negated else "{weight} is not None", weight=node)
    # A flag that `build` replaces with the weight may still be False.
    is_plain = must_be(node, Kind.WEIGHT | Kind.NONE)
    fix = Fix(replace(above if above and is_negated else node, new)) if is_plain else None
    return Finding(node, "a Keras weight is neither true nor false; compare it with None", fix)


def is_tested(node: ast.AST) -> bool:
    match above := parent(node):
        case ast.UnaryOp(op=ast.Not()):
            return True
        case ast.BoolOp():
            return is_tested(above)
    return getattr(above, "test", None) is node


@rule.on_method("tensorflow.GradientTape.watch", f"{AVERAGES}.apply", f"{AVERAGES}.average")
def watched(call: Call) -> Iterator[Finding]:
    watched = call.argument("tensor", "var_list", "var")
    if watched is None:
        return
    if may_be(watched, Kind.WEIGHT):
        new, is_sure = code("{weight}.value", weight=watched), is_weight(watched)
    elif may_be(watched.each(), Kind.WEIGHT):
        each = unused_name("weight", call.node)
        new = code(f"[{each}.value for {each} in {{weights}}]", weights=watched)
        is_sure = is_weight(watched.each())
    else:
        return
    message = f"{CAUSE}, so {call.method} refuses it; pass its .value"
    yield Finding(watched, message, Fix(replace(watched, new)) if is_sure else None)
