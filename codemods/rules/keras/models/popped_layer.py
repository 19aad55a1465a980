"""`model.layers.pop()` shortened the model's own list in standalone Keras, and now changes a copy.

So in the old recipe for cutting off a classifier, the `model.layers[-1]` that follows is still the
classifier. The fix drops the call, and has the code that follows leave out the last layers itself.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import is_untraced
from codemods.domain.keras.standalone import imports_tf_keras, is_standalone
from codemods.edits import Edit, code, delete, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.instances import MODEL, is_instance
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import (
    block_of,
    contains,
    enclosing,
    module_of,
    parent,
    position,
    scope_of,
    statement_of,
)

rule = Rule("popped-layer", __doc__)

MESSAGE = "popping from model.layers no longer shortens it; index past the last layers instead"
ASSUMES = "this ran on standalone Keras, and only the code below looks at the shortened list"


@rule.on_attribute("layers")
def popped(layers: ast.Attribute) -> Iterator[Finding]:
    if not (pop := pop_of(layers)) or not had_one_list(layers):
        return
    near = (a for a in module_of(layers).attributes("layers") if scope_of(a) is scope_of(layers))
    same = sorted((a for a in near if infer(a.value) == infer(layers.value)), key=position)
    pops = list(filter(None, map(pop_of, same)))
    if pop is not pops[0]:
        return
    reads = [a for a in same if not pop_of(a) and position(a) > position(pop)]
    counts = (sum(position(p) < position(read) for p in pops) for read in reads)
    edits = [*(delete(statement_of(p)) for p in pops), *map(shortened, reads, counts)]
    fix = Fix(*edits, assumes=ASSUMES) if reads and run_once_before(pops, reads) else None
    yield Finding(pop, MESSAGE, fix, silent=True)


def run_once_before(pops: list[ast.Call], reads: list[ast.Attribute]) -> bool:
    """Whether the pops are plain statements of one block, which holds the reads as well."""
    block = block_of(statement_of(pops[0]))
    are_plain = all(isinstance(parent(p), ast.Expr) and parent(p) in block for p in pops)
    is_repeated = any(p.args or enclosing(p, ast.For, ast.While) for p in pops)
    are_inside = all(any(contains(statement, read) for statement in block) for read in reads)
    return are_plain and are_inside and not is_repeated


def pop_of(layers: ast.Attribute) -> ast.Call | None:
    call = parent(parent(layers) or layers)
    return call if isinstance(call, ast.Call) and Call(call).method == "pop" else None


def had_one_list(layers: ast.Attribute) -> bool:
    """`tf.keras` always gave a copy, and so did a `Sequential`."""
    era, model = era_of(layers), Value(layers.value)
    is_open = era.is_legacy and not era.since("2.0") and not era.keras
    if not (is_standalone(layers) or (is_open and not imports_tf_keras(module_of(layers)))):
        return False
    is_model = is_instance(model, MODEL) or is_untraced(model)
    return is_model and not is_instance(model, "keras.Sequential")


def shortened(read: ast.Attribute, count: int) -> Edit:
    match parent(read):
        case ast.Subscript(slice=ast.UnaryOp() as index) if isinstance(constant(index), int):
            return replace(index, str(constant(index) - count))
    return replace(read, code(f"{{layers}}[:-{count}]", layers=read))
