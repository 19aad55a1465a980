"""Finds the code that serialized what a `parse_tensor` call reads."""

import ast
from collections.abc import Iterator

from codemods.domain.data.datasets import dataset_step, results_of_mapped, steps_of
from codemods.domain.data.shape_rules import Shape
from codemods.domain.data.shapes import element_parameters, element_shape, mappings_into, shape_of
from codemods.domain.graphs.tracing import entries_to, mappings_of
from codemods.infer import infer
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.solver import search
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.names import refers_to
from codemods.project.project import Module, Project
from codemods.project.references import calls_to
from codemods.syntax.implied import Each
from codemods.syntax.tree import call_of, module_of, parent, statement_of

SERIALIZE = "tensorflow.io.serialize_tensor"
WRITERS = ("tensorflow.io.TFRecordWriter", "tensorflow.data.experimental.TFRecordWriter")


def written_shapes(payload: Value, pipelines: list[Value]) -> list[Shape | None]:
    """The shape that each matching writer gives to a record. The same program's come first."""
    home = module_of(payload.node)
    sources = [as_call(found) for pipeline in pipelines for _, found in steps_of(pipeline)]
    readers = [call for call in sources if call and dataset_step(call) == "TFRecordDataset"]
    files = {name for reader in readers for name in _file_names(reader)}
    key = _feature_key(payload)
    if shapes := [shape for earlier in _mapped_from(payload) for shape in _own_tensors(earlier)]:
        return shapes
    for pipeline in pipelines:
        if shapes := list(_serialized(pipeline, key)):
            return shapes
    matches = [
        (write, shapes)
        for write, names in _writes(home.project)
        if (None in files | names or not files or files & names)
        and (shapes := list(_serialized(write, key)))
    ]
    if not matches and isinstance(key, str):
        matches = [(value, list(_tensors_in(value))) for value in _filled_in(home, key)]
    if not matches and key is not None:
        examples = map(Value, calls_to(home.project, "tensorflow.train.Features"))
        is_unwritten = not any(list(_serialized(w, key)) for w, _ in _writes(home.project))
        matches = [(e, list(_serialized(e, key))) for e in examples if is_unwritten]
    group = home.group
    near = [shapes for write, shapes in matches if shapes and module_of(write.node).path in group]
    return [shape for shapes in near or [shapes for _, shapes in matches] for shape in shapes]


def pipelines_into(place: ast.AST) -> list[Value]:
    """The datasets whose elements the function round this place is mapped over."""
    mappings = (m for entry in entries_to(place) for m in mappings_of(entry.function))
    return [mapping.receiver for mapping in mappings if mapping.receiver]


def _feature_key(payload: Value) -> object:
    """The `"image"` of `example["image"]`. It is None where the payload is the whole record."""
    keys = _keys(payload) or {key for found in _mapped_from(payload) for key in _keys(found)}
    return keys.pop() if len(keys) == 1 else UNKNOWN if keys else None


def _mapped_from(payload: Value) -> Iterator[Value]:
    """What an earlier `map` returns, where the payload is a parameter of the next one."""
    for parameter in (found.node for found in infer(payload)):
        for mapping in mappings_into(parameter):
            given: list[ast.AST] = [*element_parameters(mapping)]
            maps = (found for step, found in steps_of(mapping.receiver or mapping) if step == "map")
            earlier = as_call(next(maps, None))
            if earlier is None or parameter not in given:
                continue
            for result in results_of_mapped(earlier):
                yield result.item(given.index(parameter)) if len(given) > 1 else result


def _own_tensors(value: Value) -> Iterator[Shape | None]:
    return (shape_of(next(iter(c.written), None)) for c in calls_making(value, SERIALIZE))


def _filled_in(near: Module, key: str) -> Iterator[Value]:
    """What `example.features.feature[key].bytes_list.value.append(...)` is given."""
    modules = near.project.mentioning("bytes_list")
    for field in (field for module in modules for field in module.attributes("bytes_list")):
        if isinstance(field.value, ast.Subscript) and constant(field.value.slice) == key:
            match statement_of(field):
                case ast.Expr(ast.Call(args=[given])) | ast.Assign(value=given):
                    yield Value(given)


def _keys(value: Value) -> set[object]:
    return {constant(f.at(f.node.slice)) for f in infer(value) if type(f.node) is ast.Subscript}


def _file_names(call: Call) -> set[str | None]:
    """The base names of the files that a reader or writer opens. None stands for any."""
    path = next(iter(call.written), None)
    found = [constant(name) for name in infer(path)] if path else [None]
    names = [name for item in found for name in (item if isinstance(item, tuple) else [item])]
    return {name.rpartition("/")[2] if isinstance(name, str) else None for name in names}


def _writes(project: Project) -> Iterator[tuple[Value, set[str | None]]]:
    """What is written to record files, with the names of those files."""
    for write in map(Call, calls_to(project, "tensorflow.io.write_file")):
        if written := write.argument("contents"):
            yield written, _file_names(write)
    for writer in calls_to(project, *WRITERS):
        for member in map(parent, uses(writer)):
            if isinstance(member, ast.Attribute) and member.attr == "write":
                if (call := call_of(member)) and call.args:
                    yield Value(call.args[0]), _file_names(Call(writer))


def _serialized(record: Value, key: object) -> Iterator[Shape | None]:
    """The shapes of the tensors that go into a record, under this feature key."""
    if key is None:
        yield from _tensors_in(record)
        return
    for found in search(record, _ingredients):
        call = as_call(found)
        features = call.argument("feature") if call and _is_example(call) else None
        if features and isinstance(key, str):
            yield from _tensors_in(features.item(key))


def _tensors_in(value: Value) -> Iterator[Shape | None]:
    for found in search(value, _ingredients):
        call = as_call(found)
        first = next(iter(call.written), None) if call else None
        if call and call.calls(SERIALIZE):
            yield shape_of(first)
        elif call and call.method == "map" and first and refers_to(first.node, SERIALIZE):
            yield element_shape(call.receiver)


def _is_example(call: Call) -> bool:
    return call.calls("tensorflow.train.Features")


def _ingredients(value: Value) -> list[Value]:
    """What a record is put together from, short of tensors and of an example's features."""
    call = as_call(value)
    match value.node:
        case ast.Call() if call and not call.calls(SERIALIZE) and not _is_example(call):
            if call.method == "map" or call.calls("tensorflow.py_function"):
                return results_of_mapped(call)
            return [*call.written, *filter(None, [call.receiver])]
        case ast.List() | ast.ListComp() | ast.GeneratorExp():
            return [found for found in infer(value.each()) if not isinstance(found.node, Each)]
        case Each(value=items):
            return [value.at(items)]
    return []
