"""A few helpers return another type or shape.

- `to_categorical` gives float64, not float32, and no longer takes `dtype`. That is left alone where
  the result only goes to `fit` and the like, which convert it.
- `metrics.binary_accuracy` gives a value for each entry, not the mean over the last axis.
- Outside training, `RandomCrop` no longer cuts an image to size. This is only reported.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_class, is_tensorflow
from codemods.edits import Quoted, Text, code, replace
from codemods.infer.calls import Call
from codemods.infer.uses import uses
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name, module_of, parent

rule = Rule("changed-result", __doc__)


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


@rule.on_call("keras.layers.RandomCrop")
def crop(call: Call) -> Iterator[Finding]:
    keywords = (keyword.arg for keyword in module_of(call.node).nodes(ast.keyword))
    if era_of(call.node).is_legacy and "crop_to_aspect_ratio" not in keywords:
        cause = "outside training, RandomCrop now leaves an image at its full size"
        step = "follow it with Resizing to the same size, with crop_to_aspect_ratio=True"
        yield Finding(call, f"{cause}; {step}", silent=True)
