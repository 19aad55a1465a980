"""An op on weights or on noise, outside any layer or loss, now runs only once.

In a graph, `tf.transpose(layer.kernel)` followed the kernel as it trained, and a random op drew
anew at each step. With eager execution both become constants while the model is built, and nothing
raises. Where only a loss reads such a tensor, it becomes a function that the loss calls.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.frozen import Frozen, frozen_in, ingredients, is_noise, is_weight
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.models.symbolic import tensor_parts
from codemods.infer.placement import free_names
from codemods.infer.uses import is_only_used
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import contains, enclosing, scope_of

rule = Rule("frozen-tensor", __doc__)


@rule.on_module
def worked_out_once(module: Module) -> Iterator[Finding]:
    for frozen in frozen_in(module):
        if any(map(is_noise, ingredients(frozen.tensor))):
            message = "this noise was drawn at each step, and is now drawn once; draw it in a layer"
            yield Finding(frozen.tensor, message, silent=True)
        else:
            cause = "this followed the weights as they trained, and now keeps its first value"
            step = "work it out in the loss or layer that reads it"
            yield Finding(frozen.tensor, f"{cause}; {step}", deferred(frozen), silent=True)


def deferred(frozen: Frozen) -> Fix | None:
    tensor, reads = frozen.tensor, list(dict.fromkeys(frozen.loss_reads))
    inner = (part for part in ingredients(tensor) if tensor_parts(part) and not is_weight(part))
    if not all(contains(tensor.node, part.node) for part in inner):
        return None
    is_only_source = all(infer(read).must(lambda o: o.node is tensor.node) for read in reads)
    if not reads or not is_only_source or not is_only_used(tensor.node, reads.__contains__):
        return None
    if not all(map(is_bound_once, free_names(tensor.node))):
        return None
    calls = (replace(read, code("{read}()", read=read)) for read in reads)
    return Fix(replace(tensor, code("lambda: {tensor}", tensor=tensor)), *calls)


def is_bound_once(name: ast.Name) -> bool:
    """Whether a function that reads the name later finds what it holds now."""
    return all(
        len(scope_of(binding).bindings.get(name.id, [])) == 1
        and not enclosing(binding, ast.For, ast.While)
        for binding in definitions(name)
    )
