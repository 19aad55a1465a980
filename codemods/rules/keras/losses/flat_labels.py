"""1-D labels now reach a custom metric or loss flat, where Keras 2 made a column of them.

`y_true - y_pred` then broadcasts to a square, and the metric is wrong. A metric function also got
its labels as floats, and now gets them as they were given. The fix restores both at the top of the
function. It is left alone if the labels are known to have more axes, if it takes them for
images or sequences, or if it reshapes them itself.
"""

import ast
import re
from collections.abc import Iterator

from codemods.api.aliases import plain
from codemods.domain.data.ranks import output_width, rank
from codemods.domain.data.shapes import element_shape
from codemods.domain.keras.model_calls import calls_on, on_model
from codemods.domain.keras.objectives import custom_objectives
from codemods.domain.keras.outputs import leaves
from codemods.domain.keras.settings import words_in
from codemods.edits import Quoted, code, insert_before, replace
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.values import Value
from codemods.project.classes import self_parameter
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import (
    Function,
    contains,
    enclosing,
    function_of,
    last_name,
    parent,
    statement_of,
    walk,
)

rule = Rule("flat-labels", __doc__)

AS_COLUMN = """
# Flat labels would broadcast to a square.
if len({labels}.shape) == 1 and len({predictions}.shape) == 2:
    {labels} = $tensorflow.expand_dims({labels}, -1)"""
AS_FLOATS = "\n{labels} = $tensorflow.cast({labels}, {predictions}.dtype)"
ANY_RANK = ("reshape", "flatten", "size", "update_state")
ELEMENTWISE = ("abs", "cast", "clip", "log", "square", "squared_difference")
REDUCTION = re.compile("(reduce_)?(max|mean|min|sum)")
FEEDING = ("fit", "evaluate", "train_on_batch", "test_on_batch")
WRAPPED = "$keras.metrics.MeanMetricWrapper($keras.losses.BinaryCrossentropy({options}), {name})"
MAX_DEPTH = 4


@rule.on_method(".compile")
def custom_functions(found: Call) -> Iterator[Finding]:
    call = on_model(found) if era_of(found.node).is_legacy else None
    if call is None or call.receiver is None:
        return
    for parameter in ("loss", "metrics", "weighted_metrics"):
        for function, kind in custom_objectives(call.argument(parameter)):
            # Keras still makes the column for a loss function, if the output is one wide.
            is_loss_function = parameter == "loss" and kind == "function"
            if _may_get_flat_labels(call, call.receiver, is_loss_function):
                yield from _restored(function, casts=parameter != "loss" and kind == "function")


@rule.on_method(".compile")
def binary_metric(found: Call) -> Iterator[Finding]:
    """Unlike the loss of the same name, it no longer makes the column."""
    call = on_model(found) if era_of(found.node).is_legacy else None
    given = filter(None, map(call.arguments.get, ("metrics", "weighted_metrics"))) if call else ()
    for leaf in (leaf for metrics in given for leaf in leaves(metrics)):
        made = as_call(leaf)
        is_made = made and made.calls("keras.metrics.BinaryCrossentropy")
        if not (call and call.receiver and (is_made or constant(leaf) == "binary_crossentropy")):
            continue
        if 1 in set(map(_label_rank, calls_on(call.receiver, *FEEDING))) or (
            output_width(call.receiver) == 1 and _may_get_flat_labels(call, call.receiver, False)
        ):
            named = made.arguments if made else {}
            options = [one.written for name, one in named.items() if name != "name"]
            name = named.get("name") or Quoted("binary_crossentropy")
            new = code(WRAPPED, options=[*options, "reduction=None"], name=name)
            is_plain = all(one.keyword for one in named.values()) and not (made and made.unpacks)
            can_fix = is_plain and (made or contains(call.node, leaf.node))
            message = "this metric now raises on flat labels; wrap the loss of the same name"
            yield Finding(leaf, message, Fix(replace(leaf, new)) if can_fix else None)


def _may_get_flat_labels(call: Call, model: Value, is_loss_function: bool) -> bool:
    fits = calls_on(model, *FEEDING)
    ranks = set(map(_label_rank, fits)) or {None}
    width = output_width(model)
    if is_loss_function:
        return 1 in ranks and width != 1
    given = call.argument("loss")
    losses = leaves(given) if given else []
    loss = " ".join(word for found in losses for word in words_in(found.node)).lower()
    is_one_hot = "categorical" in loss
    is_likely = "sparse" in loss or (width in (None, 1) and not is_one_hot)
    return 1 in ranks or (None in ranks and is_likely)


def _label_rank(fit: Call) -> int | None:
    if labels := fit.argument("y", position=1):
        return rank(labels)
    batch = element_shape(fit.argument("x", position=0), (1,))
    return len(batch) if batch else None


def _restored(function: Function, casts: bool) -> Iterator[Finding]:
    parameters = function.args.args[bool(self_parameter(function)) :]
    if len(parameters) < 2 or not any(map(_depends_on_rank, reads_of(parameters[0]))):
        return
    if any(_is_rank_test(read) for read in reads_of(parameters[0])):
        return
    if any(_needs_three_axes(read) for given in parameters[:2] for read in reads_of(given)):
        return
    labels, predictions = (parameter.arg for parameter in parameters[:2])
    fix = None
    if not isinstance(function, ast.Lambda):
        form = AS_COLUMN + AS_FLOATS if casts else AS_COLUMN
        new = code(form, labels=labels, predictions=predictions)
        fix = Fix(insert_before(function.body[bool(ast.get_docstring(function))], new))
    cause = f"1-D labels now arrive in {labels} flat, not as a column"
    yield Finding(function, f"{cause}; add the last axis when it is missing", fix, silent=True)


def _is_rank_test(read: ast.Name) -> bool:
    test = enclosing(read, ast.Compare)
    words = {last_name(node) for node in walk(test, ast.Name, ast.Attribute)} if test else set()
    return bool(words & {"len", "ndim", "rank"})


def _needs_three_axes(use: ast.AST) -> bool:
    """Whether it, or what is worked out from it item by item, always meets a third axis."""
    match above := parent(use):
        case ast.BinOp() | ast.UnaryOp():
            return _needs_three_axes(above)
        case ast.Subscript(value, ast.Tuple(indices)) if value is use:
            is_needed = (
                sum(not isinstance(i, ast.Constant) or type(i.value) is int for i in indices) > 2
            )
        case ast.Call(func, [first, *_]) if first is use and qualified(func):
            name = last_name(func) or ""
            if name in ELEMENTWISE:
                return _needs_three_axes(above)
            axes = constant(Call(above).argument("axis")) if REDUCTION.fullmatch(name) else ()
            axes = axes if isinstance(axes, tuple | list) else [axes]
            is_needed = "pool" in name or any(type(axis) is int and axis > 1 for axis in axes)
        case _:
            return False
    return (
        is_needed
        and parent(statement_of(use)) is function_of(use)
        and not enclosing(use, ast.IfExp)
    )


def _depends_on_rank(use: ast.AST, depth: int = 0) -> bool:
    match above := parent(use):
        case ast.Assign(targets=[ast.Name() as target]) if depth < MAX_DEPTH:
            return any(_depends_on_rank(read, depth + 1) for read in reads_of(target))
        case ast.Call(func=func) if last_name(func) in ("cast", "convert_to_tensor"):
            return _depends_on_rank(above, depth)
        case ast.Call(func=func):
            is_builtin = plain(qualified(func) or "").startswith(("keras.losses", "keras.metrics"))
            is_flattened = last_name(func) == "squeeze" and len(Call(above).written) == 1
            return not (is_builtin or is_flattened or last_name(func) in ANY_RANK)
        case ast.Attribute(attr="dtype"):
            return False
    return True
