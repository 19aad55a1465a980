"""A few helpers return another type or shape.

- `to_categorical` gives float64, not float32, and no longer takes `dtype`. That is left alone where
  the result only goes to `fit` and the like, which convert it.
- `metrics.binary_accuracy` gives a value for each entry, not the mean over the last axis.
- The functions for top-k accuracy give a value for each sample. Keras 2.2 gave their mean.
- `to_categorical` and `normalize` give a tensor for a tensor, and `normalize` for a list too.
  It no longer makes a row of a vector.
- The lookup layers give their counts and hot vectors as int64, not float32, and `Discretization`
  its bins as int32, not int64. That is left alone where only layers get the result.
- `metrics.get` gives a metric with a state for a name such as "mse", and no longer a function.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_class, is_keras, is_tensorflow
from codemods.domain.data.dtypes import dtype_names
from codemods.domain.data.ranks import rank
from codemods.domain.keras.standalone import is_standalone_before
from codemods.edits import Quoted, Text, code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, calls_making
from codemods.infer.constants import constants
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.uses import final_uses, uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.tree import call_given, call_of, last_name, parent

rule = Rule("changed-result", __doc__)

LOOKUPS = [f"keras.layers.{n}" for n in ("StringLookup", "IntegerLookup", "TextVectorization")]
BINS = "keras.layers.Discretization"


@rule.on_call("keras.utils.to_categorical")
def one_hot(call: Call) -> Iterator[Finding]:
    dtype = call.argument("dtype")
    if dtype is None and not (era_of(call.node).is_legacy and any(map(_is_typed, uses(call.node)))):
        return
    kept = [
        given.written for given in call.written if dtype is None or given.node is not dtype.node
    ]
    wanted: Text = dtype or Quoted("float32")
    new = code("$numpy.asarray({f}({kept}), {dtype})", f=call.node.func, kept=kept, dtype=wanted)
    message = "to_categorical now always gives float64; convert the result"
    covers = [dtype.written] if dtype else []
    yield Finding(call, message, Fix(replace(call, new)), covers, silent=dtype is None)


def _is_typed(use: ast.expr) -> bool:
    """Whether the array goes where its dtype counts."""
    above = parent(use)
    while isinstance(above, ast.Tuple | ast.keyword | ast.Subscript):
        above = parent(above)
    if isinstance(above, ast.Call):
        name = qualified(above.func) or ""
        converts = last_name(above.func) == "cast" or is_class(name) or len(above.args) > 2
        return is_tensorflow(name) and not converts and ".keras." not in f".{name}"
    return isinstance(above, ast.Attribute) and above.attr in ("dtype", "tobytes", "tofile")


@rule.on_call("keras.metrics.binary_accuracy")
def accuracy(call: Call) -> Iterator[Finding]:
    above = parent(call.node)
    is_averaged = isinstance(above, ast.Call) and "mean" in str(last_name(above.func))
    if era_of(call.node).is_legacy and not is_averaged:
        fix = Fix(replace(call, code("$tensorflow.reduce_mean({call}, axis=-1)", call=call)))
        message = "binary_accuracy no longer averages over the last axis; take the mean"
        yield Finding(call, message, fix, silent=True)


@rule.on_call(*(f"keras.metrics.{kind}top_k_categorical_accuracy" for kind in ("", "sparse_")))
def top_k(call: Call) -> Iterator[Finding]:
    above = parent(call.node)
    is_averaged = isinstance(above, ast.Call) and "mean" in str(last_name(above.func))
    # A metric's result is averaged anyway.
    is_returned = isinstance(above, ast.Return | ast.Lambda)
    if not (is_averaged or is_returned) and is_standalone_before(call.node, "2.3"):
        fix = Fix(replace(call, code("$tensorflow.reduce_mean({call})", call=call)))
        message = "this now gives a value for each sample; take the mean"
        yield Finding(call, message, fix, silent=True)


@rule.on_call("keras.utils.to_categorical", "keras.utils.normalize")
def not_an_array(call: Call) -> Iterator[Finding]:
    given, is_norm = call.argument("y", "x"), call.calls("keras.utils.normalize")
    if given is None or not era_of(call.node).is_legacy:
        return
    if infer(given).may(_is_made_by_op) or (is_norm and must_be(given, Kind.LIST)):
        fix = Fix(replace(given, code("$numpy.asarray({given})", given=given)))
        yield Finding(given, "this now gives a tensor for anything but an array; pass one", fix)
    elif is_norm and rank(given) == 1:
        fix = Fix(replace(given, code("$numpy.reshape({given}, (1, -1))", given=given)))
        message = "normalize no longer makes a row of a vector; reshape it"
        yield Finding(given, message, None if call.argument("axis") else fix, silent=True)


def _is_made_by_op(origin: Value) -> bool:
    """What Keras's own functions give, such as a dataset's labels, is mostly an array."""
    name = qualified(origin.node.func) if isinstance(origin.node, ast.Call) else None
    is_op = bool(name and is_tensorflow(name) and not is_keras(name))
    return is_op and must_be(origin, Kind.TENSOR)


@rule.on_call("keras.metrics.get")
def metric_function(call: Call) -> Iterator[Finding]:
    names = [name for name in constants(call.argument("identifier")) if isinstance(name, str)]
    if any(map(str.islower, names)) and era_of(call.node).is_legacy:
        if any(map(call_of, uses(call.node))):
            cause = "this name now gives a Metric, which averages over all its calls"
            yield Finding(call, f"{cause}; use the function of that name", silent=True)


@rule.on_application(*LOOKUPS, BINS)
def encoded(node: ast.Call) -> Iterator[Finding]:
    dtypes = set(map(_old_dtype, calls_making(node.func, *LOOKUPS, BINS)))
    if dtypes - {None} and era_of(node).is_legacy and not is_symbolic(node):
        if any(map(_meets_other_code, final_uses(node))):
            dtype = Quoted(min(filter(None, dtypes)))
            new = code("$tensorflow.cast({result}, {dtype})", result=node, dtype=dtype)
            fix = Fix(replace(node, new)) if len(dtypes) == 1 else None
            message = f"this layer no longer gives {dtype.value}; cast the result"
            yield Finding(node, message, fix, silent=True)


@rule.on_method("tensorflow.data.Dataset.map")
def mapped(call: Call) -> Iterator[Finding]:
    layer = call.argument("map_func", position=0)
    if layer and is_instance(layer, *LOOKUPS, BINS) and era_of(call.node).is_legacy:
        for dtype in filter(None, set(map(_old_dtype, calls_making(layer, *LOOKUPS, BINS)))):
            message = f"this layer no longer gives {dtype}; map a cast after it"
            yield Note(layer, message)


def _old_dtype(layer: Call) -> str | None:
    modes = set(constants(layer.argument("output_mode"))) or {"int"}
    if layer.calls(BINS):
        dtype = layer.argument("dtype")
        was_short = era_of(layer.node).before("2.6") or (dtype and dtype_names(dtype) == {"int32"})
        return "int64" if modes == {"int"} and not was_short else None
    return "float32" if modes <= {"one_hot", "multi_hot", "count", "binary"} else None


def _meets_other_code(use: ast.expr) -> bool:
    if taker := call_given(use):
        return last_name(taker.func) != "cast" and not is_instance(taker.func, LAYER)
    return isinstance(parent(use), ast.BinOp | ast.Attribute)
