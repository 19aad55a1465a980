"""The iterators of `ImageDataGenerator` have lost their `next` method."""

import ast
from collections.abc import Iterator

from codemods.analysis.batches import is_flow
from codemods.analysis.origins import origins
from codemods.analysis.tree import call_of
from codemods.edits import code, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("image-iterator", __doc__)


@rule.on_attribute("next")
def next_batch(node: ast.Attribute) -> Iterator[Finding]:
    call = call_of(node)
    if call and not call.args and any(map(is_flow, origins(node.value))):
        fix = Fix(replace(call, code("next({batches})", batches=node.value)))
        yield Finding(node, "an image iterator no longer has a next method; call next() on it", fix)
