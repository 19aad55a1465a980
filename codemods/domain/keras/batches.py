"""The batches that a generator or an image iterator gives to `fit` and its kin."""

import ast
from collections.abc import Iterator

from codemods.infer import infer
from codemods.infer.callees import callees
from codemods.infer.calls import as_call
from codemods.infer.models.instances import is_instance
from codemods.infer.values import Value, yielded

FLOWS = ("flow", "flow_from_directory", "flow_from_dataframe")
IMAGE = "keras.preprocessing.image"


def batches_of(source: Value) -> Iterator[Value]:
    for made in infer(source):
        if isinstance(made.node, ast.GeneratorExp):
            yield made.at(made.node.elt)
        elif isinstance(made.node, ast.Call):
            for frame in callees(made):
                yield from (Value(batch, frame) for batch in yielded(frame.function))


def is_flow(value: Value) -> bool:
    call = as_call(value)
    if call and call.receiver and call.method in FLOWS:
        return is_instance(call.receiver, f"{IMAGE}.ImageDataGenerator")
    return bool(call and call.calls(f"{IMAGE}.DirectoryIterator", f"{IMAGE}.NumpyArrayIterator"))
