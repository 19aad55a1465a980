"""A layer no longer tells a `Sequential` model its batch size, or an `Embedding` its input length.

`batch_input_shape` and `batch_size` raise. An `Embedding` in front leaves the model unbuilt, with
no weights to set or count. A `keras.Input` before the layer does the job. On any layer but the
first of a `Sequential` these arguments never had an effect.
"""

import ast
from collections.abc import Iterator

from codemods.api.moves import current_name, rejects_keyword
from codemods.domain.data.ranks import rank
from codemods.domain.keras.sequential import SEQUENTIAL, is_first, sequential_of
from codemods.domain.keras.wiring import stacked
from codemods.edits import Code, Edit, code, drop_argument, insert_before, insert_item, keyword
from codemods.infer.calls import Argument, Call, as_call, calls_making
from codemods.infer.constants import constant
from codemods.infer.keywords import received
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.placement import portable
from codemods.infer.uses import final_uses, uses
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, parent

rule = Rule("first-layer-shape", __doc__)

NEED_A_BUILT_MODEL = {
    *("get_weights", "set_weights", "load_weights", "save_weights", "count_params", "summary"),
    *("weights", "trainable_weights", "trainable_variables", "layers", "get_layer"),
    *("input", "inputs", "output", "outputs", "input_shape", "output_shape"),
}


@rule.on_keyword("batch_input_shape", "batch_size")
def batch_shape(node: ast.keyword) -> Iterator[Finding]:
    argument = received(node)
    if argument is None or not is_instance(argument.call, LAYER) or constant(argument) is None:
        return
    layer = argument.call
    if not rejects_keyword(current_name(layer.name or ""), node.arg or ""):
        return
    shape, whole = layer.argument("input_shape"), layer.argument("batch_input_shape")
    moved: dict[str, Argument | None]
    moved = {"batch_shape": whole} if whole else {"shape": shape, "batch_size": argument}
    dropped = [a for a in (shape, whole, layer.argument("batch_size")) if a]
    if given := whole or shape:
        edits = None if may_be(given, Kind.NONE) else with_input(layer, moved)
    else:
        edits = None if layer.argument("input_dim") or layer.unpacks else []
    fix = None if edits is None else Fix(*edits, *map(drop_argument, dropped))
    yield Finding(node, f"layers no longer take {node.arg}; put a keras.Input in front", fix)


@rule.on_call("keras.layers.Embedding")
def embedding_first(layer: Call) -> Iterator[Finding]:
    length = layer.argument("input_length")
    has_shape = layer.argument("input_shape", "batch_input_shape", "batch_size") or layer.unpacks
    if has_shape or not (era_of(layer.node).is_legacy or length) or era_of(layer.node).is_current:
        return
    places = [use for use in final_uses(layer.node) if sequential_of(use) and is_first(use)]
    if len(places) == 1 and is_inspected(sequential_of(places[0])):
        size = portable(length, places[0]) if length else "None"
        edit = in_front(places[0], code("$keras.Input(shape=({size},))", size=size or ""))
        fix = Fix(edit, *map(drop_argument, filter(None, [length]))) if size else None
        message = (
            "an Embedding no longer builds the Sequential that it starts; put a keras.Input first"
        )
        yield Finding(layer, message, fix)


@rule.on_method("keras.Sequential.fit")
def flat_samples(call: Call) -> Iterator[Finding]:
    """Up to TensorFlow 2.6, `fit` made a column of them even for a model that had no shape yet."""
    samples, model = call.argument("x"), call.receiver
    if samples is None or model is None or rank(samples) != 1:
        return
    for made in calls_making(model, SEQUENTIAL):
        first = as_call(next(iter(stacked(made)), None))
        if first and first.calls("keras.layers.Dense") and not first.unpacks:
            if not first.argument("input_shape", "input_dim", "batch_input_shape"):
                places = [use for use in final_uses(first.node) if sequential_of(use)]
                edits = [in_front(use, code("$keras.Input(shape=(1,))")) for use in places]
                message = (
                    "1-D samples no longer become a column by themselves; put a keras.Input first"
                )
                yield Finding(first, message, Fix(*edits) if len(edits) == 1 else None)


def with_input(layer: Call, options: dict[str, Argument | None]) -> list[Edit] | None:
    """The edits that put an input before the layer wherever it starts a model."""
    edits: list[Edit] = []
    for use in final_uses(layer.node):
        if sequential_of(use) is None:
            if not (call_of(use) or is_wrapped(use) or isinstance(parent(use), ast.Attribute)):
                return None
        elif is_first(use) is not False:
            given = options | {"dtype": layer.argument("dtype")}
            values = {
                k: a if use is layer.node else portable(a, use) for k, a in given.items() if a
            }
            if None in values.values():
                return None
            written = [keyword(name, value) for name, value in values.items() if value]
            edits.append(in_front(use, code("$keras.Input({options})", options=written)))
    return edits


def is_wrapped(use: ast.expr) -> bool:
    wrapper = as_call(parent(use))
    return wrapper is not None and is_instance(wrapper, LAYER)


def in_front(use: ast.expr, start: Code) -> Edit:
    model = sequential_of(use)
    if isinstance(parent(use), ast.List):
        return insert_item(use, start)
    line = code("{model}.add({start})", model=model or "", start=start)
    guarded = code("if not {model}.layers:\n    {line}", model=model or "", line=line)
    return insert_before(use, line if is_first(use) else guarded)


def is_inspected(model: ast.expr | None) -> bool:
    """Whether the code asks the model for what only a built one has."""
    made = calls_making(model, SEQUENTIAL) if model else []
    asked = (parent(use) for call in made for use in uses(call.node))
    return any(isinstance(a, ast.Attribute) and a.attr in NEED_A_BUILT_MODEL for a in asked)
