"""Where code depends on a value's dtype, and the dtypes that the source shows."""

import ast
import re

from codemods.api.aliases import is_tensorflow
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.flows import flows_to
from codemods.infer.models.python import builtin
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.syntax.tree import call_given, last_name, parent, walk

REFUSE_FLOATS = {
    **dict.fromkeys(("one_hot", "gather", "gather_nd", "scatter_nd"), "indices"),
    **dict.fromkeys(("tensor_scatter_nd_update", "tensor_scatter_nd_add"), "indices"),
    **dict.fromkeys(("segment_sum", "segment_mean", "unsorted_segment_sum"), "segment_ids"),
    **dict.fromkeys(("logical_and", "logical_or", "logical_not"), "x"),
    "sparse_softmax_cross_entropy_with_logits": "labels",
    "embedding_lookup": "ids",
    "in_top_k": "targets",
    "bincount": "arr",
    "reverse_sequence": "seq_lengths",
    "reduce_any": "input_tensor",
    "reduce_all": "input_tensor",
    "where": "condition",
}
KEEP_DTYPE = (
    *("reshape", "squeeze", "expand_dims", "flatten", "transpose", "permute_dimensions", "tile"),
    *("stack", "concat", "concatenate", "identity", "stop_gradient", "boolean_mask", "gather"),
    *("reduce_sum", "reduce_max", "maximum", "minimum", "clip_by_value", "split", "unstack"),
)
WRAPPERS = ("array", "asarray", "ravel", "constant", "Variable")
GIVE_NO_FLOATS = (
    *("argmax", "argmin", "argsort", "equal", "not_equal", "greater", "greater_equal", "less"),
    *("less_equal", "logical_and", "logical_or", "logical_not", "sequence_mask", "any", "all"),
    *("reduce_any", "reduce_all", "randint", "integers", "pad_sequences", "count_nonzero"),
)
DECODERS = re.compile(r"decode_(jpeg|png|gif|bmp|image|and_crop_jpeg)")
KEEP_IMAGE_DTYPE = re.compile(
    r"reshape|transpose|squeeze|expand_dims|ensure_shape|pad\w*|rot90|rgb_to_grayscale"
    r"|\w*(flip|crop)_\w+|\w+_crop|(random|adjust)_(brightness|contrast|hue|saturation)"
)
DTYPE = re.compile(r"(u?int|float|bool|double|string)(\d*|_)")


def carriers(parameter: ast.arg) -> list[ast.expr]:
    """The expressions that have the parameter's dtype, also in the helpers that it is passed to."""

    def same_dtype(node: ast.expr, path: tuple[object, ...]) -> list[ast.expr] | None:
        call, above = as_call(call_given(node)), parent(node)
        found.append(node)
        match above:
            case ast.Return() | ast.Lambda():
                return None
            case ast.Assign(targets):
                return [*walk(targets, ast.Name)]
            case ast.Subscript() | ast.BinOp() if not isinstance(getattr(above, "op", 0), ast.Div):
                return [above]
        keeps = call and _op(call) in KEEP_DTYPE and call.written[0].node is node
        return [call.node] if call and keeps else []

    found: list[ast.expr] = []
    flows_to(parameter, visit=same_dtype)
    return found


def refuses_floats(use: ast.expr) -> bool:
    """Whether the op that is given this takes only integers, booleans or strings there."""
    call = as_call(call_given(use))
    if call is None or not (name := _op(call)):
        return False
    if ".strings." in str(call.name):
        return call.written[0].node is use and name not in ("as_string", "format")
    strict = call.argument(REFUSE_FLOATS[name]) if name in REFUSE_FLOATS else None
    return strict is not None and strict.node is use and (name != "where" or bool(call.written[1:]))


def _op(call: Call) -> str | None:
    name = qualified(call.node.func) or ""
    return name.rpartition(".")[2] if is_tensorflow(name) else None


def shown_dtypes(value: Value) -> set[str | None]:
    """What an array may be: "float", "float64", "other", or None where nothing shows it."""
    found = (one for one in search(value, _same_dtype) if not _same_dtype(one))
    return set(map(_shown, found)) or {None}


def may_be_half(value: Value) -> bool:
    calls = filter(None, map(as_call, search(value, _same_dtype)))
    return "float16" in map(_spelt, calls)


def _same_dtype(value: Value) -> list[Value]:
    match value.node:
        case ast.Subscript(value=whole):
            return [value.at(whole)]
        case ast.List() | ast.Tuple() | ast.ListComp():
            return [value.each()]
        case ast.Call(func=func) if (call := as_call(value)) and not _spelt(call):
            if last_name(func) in (*KEEP_DTYPE, *WRAPPERS):
                return list(filter(None, call.written[:1] if qualified(func) else [call.receiver]))
    return []


def _shown(value: Value) -> str | None:
    match value.node:
        case ast.Constant(value=int()) | ast.Compare():
            return "other"
        case ast.Constant(value=float()) | ast.BinOp(op=ast.Div()):
            return "float"
        case ast.Call(func=func) if call := as_call(value):
            if name := _spelt(call):
                is_float = name.startswith(("float", "double"))
                return (
                    "float64" if name in ("float64", "double") else "float" if is_float else "other"
                )
            if last_name(func) in ("to_categorical", "one_hot", "eye", "zeros", "ones", "rand"):
                return "float"
            return "other" if last_name(func) in GIVE_NO_FLOATS else None
    return None


def _spelt(call: Call) -> str | None:
    """The dtype that a call asks for."""
    is_cast = last_name(call.node.func) in ("astype", "cast")
    last = call.written[-1:] if is_cast or len(call.written) > 1 else []
    for given in [*(one for one in call.written if one.keyword == "dtype"), *last]:
        if len(names := dtype_names(given)) == 1 and None not in names:
            return names.pop()
    return None


def dtype_names(dtype: Value) -> set[str | None]:
    """What a `dtype` argument may be, such as "uint8". None stands for what is not shown."""
    names = (
        str(qualified(found.node) or builtin(found.node) or constant(found)).rpartition(".")[2]
        for found in infer(dtype)
    )
    return {name if DTYPE.fullmatch(name) else None for name in names}


def may_be_integer_image(image: Value) -> bool:
    """Whether it may have been decoded or cast to integers, and kept that type since."""
    return any(map(_makes_integers, search(image, _earlier_image)))


def _earlier_image(image: Value) -> list[Value]:
    if isinstance(image.node, ast.Subscript):
        return [image.at(image.node.value)]
    call = as_call(image)
    return [*call.written[:1]] if call and KEEP_IMAGE_DTYPE.fullmatch(_op(call) or "") else []


def _makes_integers(image: Value) -> bool:
    call = as_call(image)
    if call is None or not (name := _op(call)):
        return False
    if dtype := call.argument("dtype", "out_type"):
        return any("int" in found for found in filter(None, dtype_names(dtype)))
    return bool(DECODERS.fullmatch(name))
