"""The static shapes of arrays and tensors, and of the elements of datasets.

A value may be a structure of tuples and dicts, so each question takes the path to one part of it.
An answer is None where not even the rank can be told.
"""

import ast

from codemods.domain.data import shape_rules
from codemods.domain.data.datasets import (
    BATCHING,
    MIXING,
    SAME_ELEMENTS,
    dataset_step,
    results_of_mapped,
    stands_for,
)
from codemods.domain.data.shape_rules import UNKNOWN_SIZE, Shape, broadcast, common, sizes
from codemods.domain.graphs.tracing import mappings_of
from codemods.infer import infer
from codemods.infer.callees import functions
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant, is_skipped
from codemods.infer.containers import contents
from codemods.infer.keys import ANY, Key, key_of
from codemods.infer.models.kinds import Kind, may_be, must_be, operands
from codemods.infer.parameters import passed
from codemods.infer.solver import search, sources
from codemods.infer.values import Value, yielded
from codemods.project.queries import current_query, remembered
from codemods.syntax.implied import Each
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import call_of, function_of, last_name, module_of, position

Path = tuple[Key, ...]
MAX_NESTING = 40


def shape_of(value: Value | None, path: Path = ()) -> Shape | None:
    if value is None:
        return None
    memo, key = current_query().memo, ("shape", Value(value.node, value.frame), path)
    if key not in memo and memo.setdefault("shape nesting", 0) >= MAX_NESTING:
        return None

    def work_out() -> Shape | None:
        memo["shape nesting"] += 1
        try:
            stated = None if path else _stated(value)
            return (
                common(_shape(found, path) for found in infer(value)) if stated is None else stated
            )
        finally:
            memo["shape nesting"] -= 1

    return remembered(key, work_out, None)  # A value in a loop may be computed from itself.


def _stated(value: Value) -> Shape | None:
    """The shape that `set_shape` gives to a variable, before the read that this value is."""
    for _ in range(MAX_NESTING):
        if call := shape_setter(value.node):
            return sizes(value.at(call.args[0]))
        if len(earlier := sources(value)) != 1:
            break
        value = earlier[0]
    return None


def shape_setter(read: ast.AST, path: Path = ()) -> ast.Call | None:
    """The earlier call to `set_shape` on the variable that is read here, or on that item of it."""
    if not isinstance(read, ast.Name):
        return None
    for method in module_of(read).attributes("set_shape"):
        call, owner, key = call_of(method), method.value, Path()
        if isinstance(owner, ast.Subscript):
            key, owner = (key_of(Value(owner.slice)),), owner.value
        if not (call and call.args and isinstance(owner, ast.Name) and owner.id == read.id):
            continue
        is_same = key in (path, (ANY,) * len(path)) and definitions(owner) == definitions(read)
        if is_same and position(call) < position(read):
            return call
    return None


def _shape(value: Value, path: Path) -> Shape | None:
    match value.node:
        case _ if path and (held := contents(value)) and held.kind in (tuple, dict):
            part = value.item(path[0])
            return None if infer(part) == (part,) else shape_of(part, path[1:])
        case ast.arg() as parameter:
            return _mapped_argument(parameter, path)
        case Each(value=items):
            inside = element_shape(value.at(items), path)
            return _rows(shape_of(value.at(items), path)) if inside is None else inside
        case ast.Subscript(value=whole, slice=index):
            key = constant(value.at(index))
            inside = shape_of(value.at(whole), (key, *path)) if isinstance(key, int | str) else None
            if inside is not None or path:
                return inside
            return shape_rules.indexed(shape_of(value.at(whole)), value.at(index))
        case ast.Call():
            return shape_rules.of_call(Call(value.node, value.frame), path, shape_of)
    return None if path else _plain_shape(value)


def _plain_shape(value: Value) -> Shape | None:
    match value.node:
        case ast.Constant(value=int() | float() | str() | bytes()):
            return ()
        case ast.List() | ast.ListComp():
            item, literal = shape_of(value.each()), constant(value)
            length = shape_rules.Size(len(literal)) if isinstance(literal, tuple) else UNKNOWN_SIZE
            return None if item is None else (length, *item)
        case ast.BinOp(op=op) if isinstance(op, ast.MatMult) or may_be(value, Kind.SEQUENCE):
            return None
        case ast.BinOp() | ast.Compare() | ast.UnaryOp():
            return broadcast(map(shape_of, operands(value)))
        case ast.Attribute(value=owner, attr="T"):
            shape = shape_of(value.at(owner))
            return shape and shape[::-1]
    return None


def _rows(shape: Shape | None) -> Shape | None:
    return shape[1:] if shape else None


def _mapped_argument(parameter: ast.arg, path: Path) -> Shape | None:
    """A function given to `Dataset.map` gets the parts of a tuple as separate arguments."""
    shapes = []
    for mapping in mappings_into(parameter):
        place = _place_of(parameter, mapping)
        shapes.append(None if place is None else element_shape(mapping.receiver, place + path))
    return common(shapes)


def mappings_into(parameter: ast.AST) -> list[Call]:
    """The calls like `dataset.map(function)`, if this is a parameter of that function."""
    function = function_of(parameter) if isinstance(parameter, ast.arg) else None
    return mappings_of(function) if function else []


def _place_of(parameter: ast.AST, mapping: Call) -> Path | None:
    """The part of each element that a mapped function's parameter gets."""
    given: list[ast.AST] = [*element_parameters(mapping)]
    return (given.index(parameter),) * (len(given) > 1) if parameter in given else None


def element_parameters(mapping: Call) -> list[ast.arg]:
    """The parameters that `dataset.map(function)` fills."""
    mapped = mapping.argument("map_func", position=0)
    if mapped is None or not (frames := functions(mapped)):
        return []
    frame, arguments = frames[0], frames[0].function.args
    parameters = [*arguments.posonlyargs, *arguments.args]
    required = parameters[: len(parameters) - len(arguments.defaults)] or parameters
    return [p for p in required[bool(frame.receiver) :] if not passed(frame, p.arg)]


def element_shape(dataset: Value | None, path: Path = (), depth: int = 0) -> Shape | None:
    """The shape of one part of each element of a dataset."""
    if dataset is None or depth > MAX_NESTING:
        return None
    taken = (found for found in infer(dataset) if not is_skipped(found))
    return common(_element(found, path, depth + 1) for found in taken)


def _element(dataset: Value, path: Path, depth: int) -> Shape | None:
    call = as_call(dataset)
    step = dataset_step(call) if call else None
    if call is None or step in (None, "apply"):
        return _held(dataset, path, depth)
    first = next(iter(call.written), None)
    match step:
        case "from_tensor_slices":
            return _rows(shape_of(first, path))
        case "from_tensors":
            return shape_of(first, path)
        case "range" | "list_files" | "TFRecordDataset" | "TextLineDataset":
            return None if path else ()
        case "from_generator":
            return _generated(call, path)
        case "zip" if first and path and isinstance(path[0], int):
            part = call.written[path[0] :][:1] if len(call.node.args) > 1 else [first.item(path[0])]
            return common(element_shape(dataset, path[1:], depth) for dataset in part)
        case "map":
            return common(shape_of(result, path) for result in results_of_mapped(call))
        case "flat_map" | "interleave":
            return common(element_shape(inner, path, depth) for inner in results_of_mapped(call))
        case "enumerate" if path[:1] == (1,):
            return element_shape(call.receiver, path[1:], depth)
        case "unbatch":
            return _rows(element_shape(call.receiver, path, depth))
    if step in MIXING and first:
        return element_shape(first.each(), path, depth)
    if step in BATCHING:
        shape = element_shape(call.receiver, path, depth)
        return None if shape is None else (_batch_axis(call), *shape)
    return element_shape(call.receiver, path, depth) if step in SAME_ELEMENTS else None


def _held(dataset: Value, path: Path, depth: int) -> Shape | None:
    """The elements of a dataset that no step makes here, such as a window given to `flat_map`."""
    if same := stands_for(dataset):
        return common(element_shape(other, path, depth) for other in same)
    parameter, shapes = dataset.node, list[Shape | None]()
    for mapping in mappings_into(parameter):
        window = as_call(infer(mapping.receiver).only) if mapping.receiver else None
        rows = window.receiver if window and window.method == "window" else None
        place = _place_of(parameter, mapping)
        shapes.append(None if place is None else element_shape(rows, place + path, depth))
    return common(shapes)


def _batch_axis(batch: Call) -> shape_rules.Size:
    """A window is batched whole, which makes one example of that length."""
    source = infer(batch.receiver).only if batch.receiver else None
    is_window = source and mappings_into(source.node)
    return shape_rules.size(batch.argument("batch_size", position=0)) if is_window else UNKNOWN_SIZE


def _generated(call: Call, path: Path) -> Shape | None:
    if declared := call.argument("output_signature") or call.argument("output_shapes", position=2):
        return declared_shape(declared, path)
    frames = functions(generator) if (generator := call.argument("generator", position=0)) else []
    return common(shape_of(Value(y, f), path) for f in frames for y in yielded(f.function))


def declared_shape(declaration: Value, path: Path) -> Shape | None:
    """One part of a structure of shapes, `TensorShape`s or `TensorSpec`s."""
    for key in path:
        declaration = declaration.item(key)
    shapes = []
    for found in infer(declaration):
        call = as_call(found)
        if call and last_name(call.node.func) in ("TensorSpec", "TensorShape"):
            shapes.append(sizes(call.argument("shape", "dims", position=0)))
        else:
            is_flat = contents(found) and not may_be(found.each(), Kind.CONTAINER | Kind.OBJECT)
            shapes.append(sizes(found) if is_flat else None)
    return common(shapes)


def with_same_shape(value: Value) -> list[Value]:
    """Its origins, and what those cast or scale by a number."""
    return list(search(value, _scaled))


def _scaled(value: Value) -> list[Value]:
    match value.node:
        case ast.Call(ast.Attribute(attr="cast"), [inner, *_]):
            return [value.at(inner)]
    others = [part for part in operands(value) if not must_be(part, Kind.NUMBER)]
    return others if len(others) == 1 else []
