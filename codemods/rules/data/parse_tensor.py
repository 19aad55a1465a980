"""In a dataset, the result of `parse_tensor` has no shape, not even a rank.

Keras 3 refuses such a tensor wherever a graph hands it to a layer: in a `tf.function` loop over the
dataset, with `steps_per_execution`, in `map` and in `adapt`. `tf.image.resize`, `tf.unstack` and
`padded_batch` always did.

The fix wraps the call in `tf.ensure_shape`, which raises on a record of another shape where
`reshape` would scramble it. The shape is that of one record. It comes from the code that wrote
the records, matched by feature key and file name, or else from the input of a model that the
tensor reaches with its shape unchanged. With no such source, or with sources that disagree, the
call is only reported.

Plain `fit` and `predict` fetch each batch eagerly and run without the shape, so they get a note.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.model_inputs import input_shapes
from codemods.domain.data.rank_needs import ELEMENT, RankNeeds, rank_needs
from codemods.domain.data.record_writers import pipelines_into, written_shapes
from codemods.domain.data.shape_rules import (
    UNKNOWN_SIZE,
    Shape,
    Size,
    are_compatible,
    common,
    numbers,
)
from codemods.domain.graphs.tracing import entries_to, entry_at
from codemods.edits import Text, code, replace
from codemods.infer.callers import callers
from codemods.infer.calls import Call, as_call
from codemods.infer.placement import free_names, is_pure, means_the_same_at
from codemods.infer.uses import final_uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import refers_to
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import (
    call_given,
    call_of,
    enclosing,
    function_of,
    last_name,
    module_of,
    parent,
    position,
    scope_of,
    text_of,
    walk,
    where,
)

rule = Rule("parse-tensor", __doc__)

PARSE = "tensorflow.io.parse_tensor"
SHAPED = "$tensorflow.ensure_shape({site}, [{shape}])"
MAPPED = "{site}.map(lambda tensor: $tensorflow.ensure_shape(tensor, [{shape}]))"
CAUSE = "in a graph, the result of parse_tensor has no shape"


@rule.on_call(PARSE)
def shapeless(call: Call) -> Iterator[Finding]:
    for site, parse in sites(call):
        if entries_to(site):
            payload = parse.argument("serialized", position=0)
            written = written_shapes(payload, pipelines_into(site)) if payload else []
            yield from judged(site, rank_needs(site), written, SHAPED)


@rule.on_call("functools.partial")
def mapped_directly(partial: Call) -> Iterator[Finding]:
    """In `map(partial(parse_tensor, out_type=...))` the shape goes into a further `map`."""
    if not partial.node.args or not refers_to(partial.node.args[0], PARSE):
        return
    for use in final_uses(partial.node):
        taker = as_call(call_of(use) or call_given(use))
        if taker and call_of(use):
            yield from shapeless(taker)
        elif taker and taker.method == "map" and taker.receiver:
            needs = rank_needs(taker.node, (ELEMENT,))
            yield from judged(taker.node, needs, written_shapes(taker, [taker.receiver]), MAPPED)


def judged(
    site: ast.AST, needs: RankNeeds, written: list[Shape | None], form: str
) -> Iterator[Finding]:
    readers = [*needs.rank, *(node for node, _ in needs.sizes)]
    is_advice = not readers and not (needs.has_gap and not era_of(site).is_current)
    if is_advice and (not needs.models or era_of(site).is_current):
        return
    kind = Note if is_advice else Finding
    cause = f"{CAUSE}, which {needed_by(readers[0])} needs" if readers else CAUSE
    shape, obstacle = traced_shape(written, needs)
    if shape is None or not is_enough(shape, site, needs):
        step = "wrap it in tf.ensure_shape(..., shape), with the shape of one record"
        yield kind(site, f"{cause}, and {obstacle}; {step}")
    else:
        shaped = code(form, site=site, shape=[spelt(size, site) for size in shape])
        fix = Fix(replace(site, shaped), assumes=assumption(shape, written))
        yield kind(site, f"{cause}; state it with tf.ensure_shape: {list(numbers(shape))}", fix)


def sites(call: Call) -> list[tuple[ast.AST, Call]]:
    """Where the shape goes. A helper that parses several features gets it at each of its calls."""
    function = function_of(call.node)
    is_result = isinstance(parent(call.node), ast.Return | ast.Lambda)
    frames = callers(function) if function and is_result and not entry_at(function) else []
    if len(frames) < 2:
        return [(call.node, call)]
    return [(frame.site.node, Call(call.node, frame)) for frame in frames]


def needed_by(node: ast.AST) -> str:
    shown = node.func if isinstance(node, ast.Call) else node
    words = " ".join(text_of(shown).split())
    name = words if len(words) < 30 else words.rpartition(".")[2]
    return f"{name} ({where(shown, at_end=True)})"


def traced_shape(written: list[Shape | None], needs: RankNeeds) -> tuple[Shape | None, str]:
    """The shape of a record, and what to say if that will not do."""
    taken = list(shapes_taken_by_models(needs))
    sources = [shape for shape in [common(written), common(taken)] if shape is not None]
    known = {numbers(s) for s in written if s is not None and None not in numbers(s)}
    if len(sources) == 2 and not are_compatible(*sources) and is_adjusted(*sources):
        return sources[0], ""
    if len({len(s) for s in written if s is not None}) > 1 or (taken and common(taken) is None):
        return None, f"its sources disagree: {sorted(known | set(map(numbers, taken)), key=str)}"
    if len(sources) == 2 and not are_compatible(*sources):
        return None, "it is written as {} but the model takes {}".format(*map(numbers, sources))
    axes = zip(*sources, strict=True)
    shape = tuple(next((size for size in axis if size.number), axis[0]) for axis in axes)
    return shape if sources else None, "nothing in the project tells the shape"


def assumption(shape: Shape, written: list[Shape | None]) -> str | None:
    if numbers(shape)[-1:] == (1,) and common(written) is None:
        return "the records have the model's last axis of one, which Keras would also add itself"
    return None


def is_adjusted(written: Shape, taken: Shape) -> bool:
    """Keras adds or drops a last axis of one to suit a model's input."""
    short, long = sorted([written, taken], key=len)
    return numbers(long)[-1:] == (1,) and are_compatible(short, long[:-1])


def shapes_taken_by_models(needs: RankNeeds) -> Iterator[Shape]:
    for model, path, state in needs.models:
        inputs = input_shapes(model)
        shape = inputs.get(path, inputs.get(()) if path == (0,) else None)
        if shape is not None and state.batch_axes == 1 and not state.is_reshaped:
            padded = (UNKNOWN_SIZE,) * max(len(shape) - 1, 1) if state.is_padded else ()
            yield (*padded, *shape[len(padded) :])


def is_enough(shape: Shape, site: ast.AST, needs: RankNeeds) -> bool:
    """Whether the shape has every size that later code reads."""
    axes = [axis for _, axis in needs.sizes]
    read = [size for axis in axes for size in (shape if axis is None else shape[axis:][:1])]
    return all(spelt(size, site) != "None" for size in read)


def spelt(size: Size, site: ast.AST) -> Text:
    """The name that the project has for a size, where that is in reach; else the number."""
    written = size.written
    if isinstance(written, Value) and is_pure(written) and means_the_same_at(written.node, site):
        if all(_is_settled(name, site) for name in free_names(written.node)):
            if size.number is not None or _is_one_value(written):
                return text_of(written.node)
    return str(size.number)


def _is_settled(name: ast.Name, site: ast.AST) -> bool:
    """Whether a name is bound once, before the site. A loop's keeps only the last record's size."""
    found = definitions(name)
    if len(found) != 1 or position(found[0]) > position(site) or _is_repeated(found[0]):
        return False
    return len(scope_of(found[0]).bindings.get(name.id, [])) == 1


def _is_one_value(size: Value) -> bool:
    """A member or an item may change while the name of its owner stays."""
    if isinstance(size.node, ast.Name):
        return True
    parts: list[ast.Attribute | ast.Subscript] = walk(size.node, ast.Attribute, ast.Subscript)
    module = module_of(size.node)
    targets: list[ast.Attribute | ast.Subscript]
    targets = [*module.nodes(ast.Attribute), *module.nodes(ast.Subscript)]
    stored = [t for t in targets if isinstance(t.ctx, ast.Store) and not _is_set_up(t)]
    return {*map(_member, parts)}.isdisjoint(map(_member, stored))


def _member(node: ast.Attribute | ast.Subscript) -> str | None:
    return node.attr if isinstance(node, ast.Attribute) else last_name(node.value)


def _is_set_up(target: ast.AST) -> bool:
    return getattr(function_of(target), "name", "") == "__init__" and not _is_repeated(target)


def _is_repeated(binding: ast.AST) -> bool:
    return enclosing(binding, ast.For, ast.AsyncFor, ast.While, ast.comprehension) is not None
