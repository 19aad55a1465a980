"""The steps of `tf.data` pipelines, and whether they put examples together."""

import ast
from collections.abc import Iterator
from enum import Enum

from codemods.api.aliases import plain
from codemods.domain.graphs.tracing import takers_of
from codemods.infer import infer
from codemods.infer.callees import functions
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant, is_skipped
from codemods.infer.containers import contents
from codemods.infer.solver import search
from codemods.infer.values import Value, returned
from codemods.project.names import externals, qualified, refers_to
from codemods.syntax.tree import function_of, last_name, walk

BATCHING = ("batch", "padded_batch", "ragged_batch", "sparse_batch", "bucket_by_sequence_length")
SAME_ELEMENTS = (
    *("cache", "concatenate", "filter", "ignore_errors", "prefetch", "repeat", "shard"),
    *("shuffle", "skip", "snapshot", "take", "take_while", "unique", "with_options"),
    *("assert_cardinality", "copy_to_device", "prefetch_to_device"),
)
MIXING = ("choose_from_datasets", "sample_from_datasets")
NESTING = ("flat_map", "interleave")
SAME_GROUPING = (*SAME_ELEMENTS, *MIXING, "enumerate", "map", "zip")
METHODS = {*BATCHING, *SAME_ELEMENTS, *NESTING}
METHODS |= {"apply", "enumerate", "map", "rebatch", "unbatch", "window"}
ROW_SOURCES = (
    *("from_tensor_slices", "range", "list_files", "unbatch", "CsvDataset", "SqlDataset"),
    *("TFRecordDataset", "TextLineDataset", "FixedLengthRecordDataset"),
)
SPLIT = "keras.utils.split_dataset"
STACKING = (
    *("expand_dims", "newaxis", "stack", "reshape", "gather", "slice"),
    *("py_function", "numpy_function", "parse_example"),
)


class Grouping(Enum):
    """What the elements of a dataset are, judged by the steps that made it."""

    ROWS = "rows"
    BATCHES = "batches"
    EITHER = "either"
    """A generator's or a single tensor's elements, which only their shapes can tell."""
    UNKNOWN = "unknown"


def dataset_step(call: Call) -> str | None:
    """The name of the method or source, if the call is one that makes a dataset."""
    callee = call.at(call.node.func)
    called = [e.name for found in infer(callee) for e in externals(found.node)]
    if not called and call.method == "apply" and (applied := as_call(call.argument(position=0))):
        name = (applied.name or "").rpartition(".")[2].removesuffix("_and_repeat")
        return name if name in SAME_ELEMENTS else call.method
    if not called:
        return call.method if call.method in METHODS and not functions(callee) else None
    name = plain(called[0])
    is_source = name.startswith("tensorflow.data.") or "_dataset_from_" in name
    return name.rpartition(".")[2] if is_source else None


def steps_of(dataset: Value) -> Iterator[tuple[str | None, Value]]:
    """Each step of every pipeline that the dataset may be, last first. None is an unknown start."""
    for found in search(dataset, _upstream):
        call = as_call(found)
        yield dataset_step(call) if call else None, found


def _upstream(value: Value) -> list[Value]:
    call = as_call(value)
    step = dataset_step(call) if call else None
    if call is None or step is None:
        return []
    if step == "zip":
        return _zipped(call)
    if step in MIXING:
        return [datasets.each() for datasets in call.written[:1]]
    is_method = step in METHODS and not qualified(call.node.func)
    return [call.receiver] if call.receiver and is_method else []


def _zipped(call: Call) -> list[Value]:
    def parts(value: Value) -> list[Value]:
        held = contents(value)
        return held.at(None) if held else []

    given = (call.at(a.node.value) if type(a.node) is ast.Starred else a for a in call.written)
    return [found for argument in given for found in search(argument, parts) if not parts(found)]


def groupings(dataset: Value) -> set[Grouping]:
    """How the elements are grouped, on each way by which the dataset may have been made."""

    def inherited(value: Value) -> list[Value]:
        call = as_call(value)
        step = dataset_step(call) if call else None
        if call and step in NESTING and not _flattens_windows(call):
            return results_of_mapped(call) or [*call.written[:1]]
        return _upstream(value) if step in SAME_GROUPING else stands_for(value)

    ends = (found for found in search(dataset, inherited) if not inherited(found))
    return {_own_grouping(found) for found in ends if not is_skipped(found)}


def stands_for(value: Value) -> list[Value]:
    """The datasets that have the same elements, across `apply(function)` and `split_dataset`."""
    match value.node:
        case ast.Call(func=ast.Attribute(attr="apply")):
            return results_of_mapped(Call(value.node, value.frame))
        case ast.Subscript(value=ast.Call() as split) if refers_to(split.func, SPLIT):
            return [*Call(split, value.frame).written[:1]]
        case ast.arg() if function := function_of(value.node):
            return [c.receiver for c in takers_of(function) if c.method == "apply" and c.receiver]
    return []


def results_of_mapped(call: Call) -> list[Value]:
    """What the function returns that is given to `map` or the like."""
    mapped = call.argument("map_func", "func", position=0)
    frames = functions(mapped) if mapped else []
    return [Value(result, frame) for frame in frames for result in returned(frame.function)]


def _flattens_windows(call: Call) -> bool:
    """In `window(n).flat_map(lambda w: w.batch(n))` each batch is one example."""
    return any(step == "window" for step, _ in steps_of(call))


def _has_sliding_windows(call: Call) -> bool:
    """Windows that overlap are examples. Others may be meant as batches."""
    windows = [as_call(found) for step, found in steps_of(call) if step == "window"]
    shifts = [constant(window.argument("shift", position=1)) for window in windows if window]
    return bool(shifts) and all(shift == 1 for shift in shifts)


def _own_grouping(value: Value) -> Grouping:
    call = as_call(value)
    step = dataset_step(call) if call else last_name(value.node) if qualified(value.node) else None
    if step in ROW_SOURCES or _is_catalogue_rows(value):
        return Grouping.ROWS
    if call is None or step is None:
        return Grouping.UNKNOWN
    if step in NESTING and _has_sliding_windows(call):
        return Grouping.ROWS
    if step in ("from_generator", "from_tensors", *NESTING):
        return Grouping.EITHER
    stated = call.argument("batch_size")
    if "_dataset_from_" in step:
        return Grouping.ROWS if constant(stated) is None else Grouping.BATCHES
    return Grouping.BATCHES if step in BATCHING else Grouping.UNKNOWN


def _is_catalogue_rows(value: Value) -> bool:
    """A split from `tfds.load`, which batches only when told to."""
    node = value.node
    while isinstance(node, ast.Subscript):
        node = node.value
    if not isinstance(node, ast.Call) or qualified(node.func) != "tensorflow_datasets.load":
        return False
    return all(keyword.arg not in ("batch_size", None) for keyword in node.keywords)


def may_stack_in_map(dataset: Value) -> bool:
    """Whether a mapped function may turn an element into a batch."""
    mapped = (as_call(found) for step, found in steps_of(dataset) if step == "map")
    given = (call.argument("map_func", position=0) for call in mapped if call)
    bodies = [frame.function for function in given if function for frame in functions(function)]
    indices = [subscript.slice for subscript in walk(bodies, ast.Subscript)]
    return any(
        last_name(node) in STACKING for node in walk(bodies, ast.Attribute, ast.Name)
    ) or any(item.value is None for item in walk(indices, ast.Constant))
