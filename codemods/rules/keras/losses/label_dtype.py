"""A loss now gets its arguments as float32, and a metric function gets its labels uncast.

Keras 2 did the opposite. So `tf.one_hot(y_true, n)` fails in a loss, and `y_true * y_pred` fails in
a metric if the labels are integers or booleans. The fix casts at the top of the function. A loss
that works in float64 now has to be told so.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.dtypes import carriers, refuses_floats, shown_dtypes
from codemods.domain.keras.model_calls import calls_on, on_model
from codemods.domain.keras.objectives import custom_objectives
from codemods.domain.keras.settings import words_in
from codemods.edits import Quoted, Text, add_argument, code, insert_before, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, as_call
from codemods.infer.models.instances import LOSS
from codemods.infer.values import Value
from codemods.project.classes import library_bases, own_method, self_parameter
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.references import references_to
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import Function, call_given, last_name, module_of, parent, walk

rule = Rule("label-dtype", __doc__)

FEEDING = ("fit", "evaluate", "train_on_batch", "test_on_batch", "fit_generator")
SET_FLOATX = "keras.backend.set_floatx"
NEED_ONE_DTYPE = ("multiply", "subtract", "add", "dot", "matmul", "binary_crossentropy")


@rule.on_method(".compile")
def compiled(found: Call) -> Iterator[Finding]:
    call = None if era_of(found.node).is_current else on_model(found)
    if call is None or call.receiver is None:
        return
    for name in ("loss", "metrics", "weighted_metrics"):
        for function, kind in custom_objectives(call.argument(name)):
            if kind == "function" and name == "loss":
                yield from integer_labels(function)
            elif kind == "function" and era_of(call.node).is_legacy:
                yield from float_labels(function, call.receiver)


@rule.on_subclass(LOSS)
def loss_class(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "call")
    if method and not era_of(cls).is_current and not own_method(cls, "__call__"):
        yield from integer_labels(method)


def integer_labels(loss: Function) -> Iterator[Finding]:
    for labels in pair(loss)[:1]:
        if any(map(refuses_floats, carriers(labels))):
            is_mask = all(is_condition(use) for use in carriers(labels) if refuses_floats(use))
            # Keras 2 kept the data's width, so go by what the labels are likely to meet.
            width = "int64" if words_in(loss) & {"int64", "argmax"} else "int32"
            dtype = "bool" if is_mask else width
            message = f"a loss now gets {labels.arg} as floats; cast it to {dtype}"
            yield Finding(labels, message, cast(loss, labels, Quoted(dtype)))


def is_condition(use: ast.expr) -> bool:
    name = str(last_name(getattr(call_given(use), "func", use)))
    return name.startswith(("where", "logical_", "reduce_"))


def float_labels(metric: Function, model: Value) -> Iterator[Finding]:
    if len(pair(metric)) < 2:
        return
    labels, predictions = pair(metric)
    floats = set(carriers(predictions))
    if not any(meets(use, floats) for use in carriers(labels)):
        return
    targets = [fit.argument("y", position=1) for fit in calls_on(model, *FEEDING)]
    dtypes = {dtype for y in targets for dtype in (shown_dtypes(y) if y else [None])} or {None}
    cause = f"a metric now gets {labels.arg} uncast, and fails on integers or booleans"
    message, dtype = f"{cause}; cast it to floats", code(f"{predictions.arg}.dtype")
    if "other" in dtypes or None in dtypes:
        kind, doubt = (Finding, None) if "other" in dtypes else (Note, "labels may be integers")
        # Where `flat-labels` mends the function, it casts too.
        yield kind(labels, message, cast(metric, labels, dtype, doubt), unless_covered=[metric])


def meets(labels: ast.expr, floats: set[ast.expr]) -> bool:
    """Whether the labels are an operand beside the predictions, or beside a float."""
    above, call = parent(labels), call_given(labels)
    if call and last_name(call.func) in NEED_ONE_DTYPE:
        return not floats.isdisjoint(call.args) and ".losses." not in str(qualified(call.func))
    if not isinstance(above, ast.BinOp):
        return False
    other = above.left if above.right is labels else above.right
    is_float = isinstance(other, ast.Constant) and isinstance(other.value, float)
    return is_float or not floats.isdisjoint(walk(other, ast.Name))


def pair(function: Function) -> list[ast.arg]:
    return function.args.args[bool(self_parameter(function)) :][:2]


def cast(function: Function, labels: ast.arg, dtype: Text, assumes: str | None = None) -> Fix:
    new = code(f"$tensorflow.cast({labels.arg}, {{dtype}})", dtype=dtype)
    if isinstance(function, ast.Lambda):
        return Fix(*(replace(read, new) for read in reads_of(labels)), assumes=assumes)
    first = function.body[bool(ast.get_docstring(function))]
    return Fix(insert_before(first, code(f"{labels.arg} = {{new}}", new=new)), assumes=assumes)


@rule.on_application(LOSS)
def doubles(node: ast.Call) -> Iterator[Finding]:
    if len(node.args) < 2 or references_to(module_of(node).project, SET_FLOATX):
        return
    is_double = "float64" in shown_dtypes(Value(node.args[1]))
    for made in filter(None, map(as_call, infer(node.func))):
        cls = project_class(made)
        if made.argument("dtype") or not (is_double or (cls and mixes_doubles(cls))):
            continue
        if era_of(node).is_legacy:
            takes_it = cls is None or (made.name in library_bases(cls) and not made.unpacks)
            fix = Fix(add_argument(made, "dtype", Quoted("float64"))) if takes_it else None
            message = "a loss now casts float64 to float32; make it with dtype='float64'"
            yield Finding(made, message, fix, silent=True)


def mixes_doubles(loss: ast.ClassDef) -> bool:
    """Whether `call` does arithmetic between its uncast predictions and a float64 tensor."""
    method = own_method(loss, "call")
    uses = [use for given in (pair(method)[1:] if method else []) for use in carriers(given)]
    sums = [above for above in map(parent, uses) if isinstance(above, ast.BinOp)]
    sides = (Value(side) for one in sums for side in (one.left, one.right) if side not in uses)
    return any(shown_dtypes(side) == {"float64"} for side in sides)
