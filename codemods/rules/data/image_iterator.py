"""The iterators of `ImageDataGenerator` have lost their `next` method."""

import ast
from collections.abc import Iterator

from codemods.domain.keras.batches import is_flow
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of

rule = Rule("image-iterator", __doc__)


@rule.on_attribute("next")
def next_batch(node: ast.Attribute) -> Iterator[Finding]:
    call = call_of(node)
    if call and not call.args and infer(node.value).may(is_flow):
        fix = Fix(replace(call, code("next({batches})", batches=node.value)))
        yield Finding(node, "an image iterator no longer has a next method; call next() on it", fix)
