"""Some layers no longer take the dtypes, ranks or structures of input that they took.

- Layers that made floats of integers now compute in their type. `Resizing` rounds its pixels,
  `LayerNormalization` gives zeros, and `RandomContrast` raises. The fix casts the input.
- Global average pooling rounded the mean of integers down, and now gives floats.
- Convolutions and `RandomContrast` no longer take several batch axes.
- `OrthogonalRegularizer` no longer takes float64.
- `TimeDistributed` no longer takes or gives several tensors.
- A model with a dict of inputs no longer takes a list. In TensorFlow 1, a call on a dict went by
  the sorted keys, not by the inputs' names.
- A model refuses data of another shape than it declares, where older releases only warned.
- A `Sequential` that declares no input keeps to the rank of its first one, and takes it for floats.
- A stateful recurrent layer starts from its `initial_state` in every call, not only after a reset.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.dtypes import dtype_names, may_be_integer_image, shown_dtypes
from codemods.domain.data.shape_rules import numbers
from codemods.domain.data.shapes import shape_of
from codemods.domain.keras.masks import RECURRENT, applications
from codemods.domain.keras.model_calls import calls_on
from codemods.domain.keras.wiring import stacked
from codemods.edits import Quoted, code, replace
from codemods.infer import infer
from codemods.infer.callees import functions, project_class
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.constants import constant, constants
from codemods.infer.models.instances import MODEL, is_instance
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import derives_from, find_method
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_given, last_name, module_of, walk

rule = Rule("layer-input", __doc__)

CAST = [
    f"keras.layers.{name}"
    for name in (
        *("Resizing", "RandomBrightness", "RandomContrast", "RandomHeight", "RandomWidth"),
        *("LayerNormalization", "SpectralNormalization"),
    )
]
ROUNDED = [f"keras.layers.GlobalAveragePooling{rank}D" for rank in (1, 2, 3)]
CONVOLUTIONS = {f"keras.layers.Conv{rank}D": rank for rank in (1, 2, 3)}
RANKS = CONVOLUTIONS | {"keras.layers.RandomContrast": 2}


@rule.on_application(*CAST, *ROUNDED)
def not_cast(node: ast.Call) -> Iterator[Finding]:
    for given in Call(node).placed[:1]:
        is_integer = "other" in shown_dtypes(given) or may_be_integer_image(given)
        if not is_integer or not era_of(node).is_legacy:
            return
        if is_instance(node.func, *ROUNDED):
            message = "the mean of integers is no longer rounded; cast the result if it should be"
            yield Finding(given, message, silent=True)
        else:
            new = code("$keras.ops.cast({given}, {dtype})", given=given, dtype=Quoted("float32"))
            message = "this layer no longer makes floats of integers; cast its input"
            yield Finding(given, message, Fix(replace(given, new)), silent=True)


@rule.on_call(*RANKS)
def batch_axes(call: Call) -> Iterator[Finding]:
    most = next(rank for name, rank in RANKS.items() if call.calls(name)) + 1
    inputs = (given for one in applications(call) for given in one.placed[:1])
    sources = (made for given in inputs for made in calls_making(given, "keras.Input"))
    shapes = [call.arguments.get("input_shape"), *(one.arguments.get("shape") for one in sources)]
    if any(isinstance(s, tuple) and len(s) > most for shape in shapes for s in constants(shape)):
        message = "this layer no longer takes several batch axes; wrap it in TimeDistributed"
        yield Finding(call, message)


@rule.on_call("keras.regularizers.OrthogonalRegularizer")
def in_float64(call: Call) -> Iterator[Finding]:
    holders = filter(None, (as_call(call_given(use)) for use in uses(call.node)))
    dtypes = [dtype_names(dtype) for layer in holders if (dtype := layer.argument("dtype"))]
    dtypes += [shown_dtypes(given) for one in applications(call) for given in one.placed[:1]]
    if {"float64"} in dtypes and not is_in_code("set_floatx", module_of(call.node)):
        message = "this penalty now raises on float64; cast the weight to float32 in a function"
        yield Finding(call, message)


@rule.on_call("keras.layers.TimeDistributed")
def several_tensors(call: Call) -> Iterator[Finding]:
    inputs = [given for one in applications(call) for given in one.placed[:1]]
    layer = call.argument("layer")
    lambdas = calls_making(layer, "keras.layers.Lambda") if layer else []
    bodies = [f.function for made in lambdas for g in made.placed[:1] for f in functions(g)]
    gives = any(isinstance(f, ast.Lambda) and must_be(f.body, Kind.SEQUENCE) for f in bodies)
    if gives or any(must_be(given, Kind.SEQUENCE) for given in inputs):
        cause = "TimeDistributed now takes and gives one tensor"
        yield Finding(call, f"{cause}; concatenate them, and split them again inside")


@rule.on_call("keras.Sequential")
def two_ranks(call: Call) -> Iterator[Finding]:
    inputs = [given for one in applications(call) for given in one.placed[:1]]
    ranks = {len(shape) for shape in map(shape_of, inputs if inputs[1:] else []) if shape}
    if len(ranks) > 1 and era_of(call.node).is_legacy:
        cause = "a Sequential now takes only inputs of the rank that it was first called with"
        yield Finding(call, f"{cause}; call its layers in turn")


@rule.on_call("keras.Sequential")
def made_floats(call: Call) -> Iterator[Finding]:
    first = next(map(as_call, stacked(call)), None) if era_of(call.node).is_legacy else None
    if first is None or first.argument("input_shape", "input_dim", "batch_input_shape", "dtype"):
        return
    cls = project_class(first)
    lambdas = first.placed[:1] if first.calls("keras.layers.Lambda") else []
    bodies = [f.function for given in lambdas for f in functions(given)]
    bodies += filter(
        None, [find_method(cls, "call")] if cls and not derives_from(cls, MODEL) else []
    )
    if not bodies:
        return
    fed = [*applications(call), *calls_on(call, "fit", "evaluate", "predict")]
    dtypes = {dtype for one in fed for given in one.written[:1] for dtype in shown_dtypes(given)}
    names = map(last_name, walk(bodies, ast.Attribute))
    if "other" in dtypes or "convert_image_dtype" in names:
        cause = "a Sequential with no Input now makes floats of the integers that it is given"
        yield Finding(first, f"{cause}; put an Input with their dtype before this", silent=True)


@rule.on_call(*RECURRENT)
def stateful(call: Call) -> Iterator[Finding]:
    if any(constants(call.arguments.get("stateful"))) and era_of(call.node).is_legacy:
        for state in filter(None, (one.argument("initial_state") for one in applications(call))):
            if constant(state) is not None and not era_of(call.node).is_tf1:
                cause = "a stateful layer took initial_state only after a reset, and now always"
                yield Finding(state, f"{cause}; assign it to the layer's states once", silent=True)


@rule.on_application(MODEL)
def called(node: ast.Call) -> Iterator[Finding]:
    for given in Call(node).placed[:1]:
        yield from list_for_dict(given, Value(node.func))
        yield from other_shape(given, Value(node.func))
        if isinstance(given.node, ast.Dict) and len(given.node.keys) > 1 and era_of(node).is_tf1:
            message = "this dict was taken in the order of its sorted keys, and now by name"
            yield Finding(given, f"{message}; pass a list", silent=True)


@rule.on_method("keras.Model.fit", "keras.Model.evaluate", "keras.Model.predict")
def fed(call: Call) -> Iterator[Finding]:
    if call.receiver and (given := call.arguments.get("x")):
        yield from list_for_dict(given, call.receiver)
        yield from other_shape(given, call.receiver)


def list_for_dict(given: Value, model: Value) -> Iterator[Finding]:
    if isinstance(given.node, ast.List | ast.Tuple) and len(given.node.elts) > 1:
        inputs = [made.arguments.get("inputs") for made in calls_making(model, MODEL)]
        if inputs and all(one and must_be(one, Kind.DICT) for one in inputs):
            cause = "a model with a dict of inputs no longer takes a list"
            yield Finding(given, f"{cause}; pass a dict. Keras 2 went by the sorted keys")


def other_shape(given: Value, model: Value) -> Iterator[Finding]:
    if not era_of(given.node).is_legacy or not isinstance(wanted := declared(model), tuple):
        return
    shape = None if may_be(given, Kind.CONTAINER) else shape_of(given)
    source = as_call(infer(given).only)
    found = numbers(shape)[1:] if shape else declared_by(source)
    if not isinstance(found, tuple):
        return
    if len(found) == len(wanted):
        pairs = zip(found, wanted, strict=True)
        differs = any(isinstance(a, int) and isinstance(b, int) and a != b for a, b in pairs)
    else:  # A last axis of 1 is still added or dropped.
        differs = len(found) > len(wanted) and isinstance(found[-1], int) and found[-1] > 1
    if differs:
        cause = f"the model declares the shape {wanted}, and now refuses {found}"
        yield Finding(given, f"{cause}; declare None for each size that varies")


def declared(model: Value) -> object:
    """The shape of a sample, if the model is made in one place and has one input."""
    made = as_call(infer(model).only)
    if made and made.calls("keras.Sequential"):
        first = next(map(as_call, stacked(made)), None)
    else:
        inputs = made.arguments.get("inputs") if made and made.calls(MODEL) else None
        first = as_call(infer(inputs).only) if inputs else None
    if first and first.calls("keras.layers.Dense") and (size := first.arguments.get("input_dim")):
        return (constant(size),)
    return declared_by(first) or (first and constant(first.arguments.get("input_shape")))


def declared_by(source: Call | None) -> object:
    shape = source.arguments.get("shape") if source and source.calls("keras.Input") else None
    return known if isinstance(known := constant(shape), tuple) else None
