"""The batches that a generator or an image iterator gives to `fit` and its kin."""

import ast
from collections.abc import Iterator

from codemods.infer import infer
from codemods.infer.callees import callees, functions, project_class
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.instances import is_instance
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.values import Value, returned, yielded
from codemods.project.classes import derives_from, find_method
from codemods.project.support_code.copies import is_support, support_name
from codemods.syntax.tree import last_name, walk

FLOWS = ("flow", "flow_from_directory", "flow_from_dataframe")
IMAGE = "keras.preprocessing.image"
SEQUENCE = "keras.utils.Sequence"
SHUFFLING = ("shuffle", "permutation", "sample", "choice")
WRAPPERS = ("EpochsOf", "ExactEpochs", "endless", "dataset_of", "dataset_of_epochs")
STEPPING = ("next", "pop", "popleft", "append", "rotate")


def batches_of(source: Value) -> Iterator[Value]:
    for made in infer(source):
        if isinstance(made.node, ast.GeneratorExp):
            yield made.at(made.node.elt)
        elif isinstance(made.node, ast.Call):
            for frame in callees(made):
                yield from (Value(batch, frame) for batch in yielded(frame.function))


def unwrapped(data: Value) -> Value:
    """The generator or `Sequence` that support code was put round."""
    call = as_call(data)
    is_wrapped = call and call.written and support_name(call.node.func) in WRAPPERS
    return unwrapped(call.written[0]) if call and is_wrapped else data


def items_of_sequence(data: Value) -> Iterator[Value]:
    for frame in functions(data.member("__getitem__")):
        yield from (Value(batch, frame) for batch in returned(frame.function))


def is_flow(value: Value) -> bool:
    call = as_call(value)
    if call and call.receiver and call.method in FLOWS:
        return is_instance(call.receiver, f"{IMAGE}.ImageDataGenerator")
    return bool(call and call.calls(f"{IMAGE}.DirectoryIterator", f"{IMAGE}.NumpyArrayIterator"))


def is_sequence(made: Value) -> bool:
    return is_flow(made) or is_instance(made, SEQUENCE)


def own_sequence(made: Value) -> ast.ClassDef | None:
    """The class, if this origin is one of the project's `Sequence`s."""
    cls = project_class(made)
    return cls if cls and derives_from(cls, SEQUENCE) and not is_support(cls) else None


def is_generator(made: Value) -> bool:
    if isinstance(made.node, ast.Call):
        return any(yielded(frame.function) for frame in callees(made))
    return isinstance(made.node, ast.GeneratorExp)


def is_on_arrays(call: Call) -> bool:
    """Only arrays come with targets of their own."""
    x, y = call.argument("x"), call.argument("y")
    return bool(x and ((y and constant(y) is not None) or may_be(x, Kind.ARRAY)))


def has_several_epochs(fit: Call) -> bool:
    epochs = fit.argument("epochs")
    return epochs is not None and constant(epochs) != 1


def end_of_epoch(cls: ast.ClassDef) -> list[ast.FunctionDef]:
    """A `Sequence`'s `on_epoch_end`, and the methods of its own that this calls."""
    methods = [method for method in [find_method(cls, "on_epoch_end")] if method]
    for method in methods:
        called = (last_name(call.func) for call in walk(method, ast.Call))
        found = (find_method(cls, name) for name in dict.fromkeys(called) if name)
        methods += [other for other in found if other and other not in methods]
    return methods


def shuffles(code: ast.AST | list[ast.FunctionDef]) -> bool:
    return any(last_name(call.func) in SHUFFLING for call in walk(code, ast.Call))


def carried_state(cls: ast.ClassDef) -> list[ast.AST]:
    """What a `Sequence` steps on from its last value when an epoch ends, other than by chance."""
    methods = end_of_epoch(cls)
    stepped: list[ast.AST] = [step.target for step in walk(methods, ast.AugAssign)]
    stepped += [call for call in walk(methods, ast.Call) if last_name(call.func) in STEPPING]
    for assignment in walk(methods, ast.Assign):
        read = {part.attr for part in walk(assignment.value, ast.Attribute)}
        if not shuffles(methods):
            stepped += [t for t in walk(assignment.targets, ast.Attribute) if t.attr in read]
    return [step for step in stepped if not isinstance(step, ast.Name)]
