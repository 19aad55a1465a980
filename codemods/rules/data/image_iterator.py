"""The iterators of `ImageDataGenerator` have lost their `next` method."""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import as_call
from codemods.analysis.instances import is_instance
from codemods.analysis.tree import call_of
from codemods.analysis.values import Value, origins
from codemods.edits import code, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("image-iterator", __doc__)

FLOWS = ("flow", "flow_from_directory", "flow_from_dataframe")
IMAGE = "keras.preprocessing.image"


@rule.on_attribute("next")
def next_batch(node: ast.Attribute) -> Iterator[Finding]:
    call = call_of(node)
    if call and not call.args and any(map(is_flow, origins(node.value))):
        fix = Fix(replace(call, code("next({batches})", batches=node.value)))
        yield Finding(node, "an image iterator no longer has a next method; call next() on it", fix)


def is_flow(value: Value) -> bool:
    call = as_call(value)
    if call and call.receiver and call.method in FLOWS:
        return is_instance(call.receiver, f"{IMAGE}.ImageDataGenerator")
    return bool(call and call.calls(f"{IMAGE}.DirectoryIterator", f"{IMAGE}.NumpyArrayIterator"))
