"""How many outputs a model has, and how `compile` spreads losses and metrics over them."""

import ast
from dataclasses import dataclass

from codemods.api.aliases import is_tensorflow
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.constants import constant
from codemods.infer.containers import contents, held_by
from codemods.infer.models.instances import METRIC, MODEL, is_instance
from codemods.infer.values import Value, returned
from codemods.project.classes import find_method
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.syntax.assignments import entries
from codemods.syntax.tree import FUNCTIONS

SEQUENCES = (ast.List, ast.Tuple, ast.ListComp)
MAPPINGS = (ast.Dict, ast.DictComp)


@dataclass(frozen=True)
class Outputs:
    """The outputs of a model that may have several."""

    count: int | None
    names: list[str] | None = None
    """In the model's order, where all are written out."""
    is_dict: bool = False
    is_functional: bool = False
    """The model is known to have `outputs` and `output_names`."""
    has_unsorted_keys: bool = False

    @property
    def is_alphabetical(self) -> bool:
        return self.names is not None and self.names == sorted(self.names)


def several_outputs(compile_call: Call) -> Outputs | None:
    """Judged by how the model is made, or else by how many losses it is given."""
    model = compile_call.receiver
    found = [_outputs_of(made) for made in infer(model)] if model else []
    if found and found[0] and all(found):
        agree = all(other == found[0] for other in found)
        functional = all(other and other.is_functional for other in found)
        return found[0] if agree else Outputs(None, is_functional=functional)
    sizes = (size(compile_call.argument(name)) or 0 for name in ("loss", "loss_weights"))
    return Outputs(count) if (count := max(sizes)) > 1 else None


def _outputs_of(model: Value) -> Outputs | None:
    call, cls = as_call(model), project_class(model)
    method = find_method(cls, "call") if cls else None
    given: Value | None = None
    if method and returned(method):
        given = Value(returned(method)[-1])
    elif call and call.calls(MODEL):
        given = call.argument("outputs", "output")
    held = infer(given).only if given else None
    if held is None or not isinstance(held.node, SEQUENCES + MAPPINGS) or size(held) in (0, 1):
        return None
    names = [_layer_name(output) for output in items(held)]
    known = [name for name in names if name] if size(held) and all(names) else None
    keys = [str(constant(key)) for key, _ in entries(held.node) or []]
    is_dict = isinstance(held.node, MAPPINGS)
    return Outputs(size(held), known, is_dict, method is None, keys != sorted(keys))


def _layer_name(tensor: Value) -> str | None:
    applied = as_call(infer(tensor).only)
    layer = as_call(infer(applied.at(applied.node.func)).only) if applied else None
    name = constant(layer.argument("name")) if layer else None
    return name if isinstance(name, str) else None


def size(container: Value | None) -> int | None:
    """The length of a list, tuple or dict, if that is always the same."""
    held = held_by(container) if container else None
    return held.length if held else None


def items(container: Value) -> list[Value]:
    """What this origin holds, if it is a list, tuple or dict."""
    held = contents(container)
    return (
        [entry.value for entry in held.entries if not entry.is_merged]
        if held and held.kind in (list, tuple, dict)
        else []
    )


def leaves(nested: Value, depth: int = 4) -> list[Value]:
    """The origins of all that lists and dicts hold, however deep."""
    found = []
    for held in infer(nested):
        if depth and (isinstance(held.node, SEQUENCES + MAPPINGS) or items(held)):
            found += [leaf for item in items(held) for leaf in leaves(item, depth - 1)]
        else:
            found.append(held)
    return found


def is_a(value: Value, kinds: tuple[type[ast.AST], ...]) -> bool:
    return all(isinstance(found.node, kinds) for found in infer(value))


def is_metric(value: Value) -> bool:
    """Whether this origin is a single loss or metric: a name, a function or an object."""
    match value.node:
        case ast.Constant(value=str(name)):
            return bool(name)
        case ast.Call():
            return is_instance(value, METRIC, "keras.losses.Loss")
    return isinstance(value.node, FUNCTIONS) or is_tensorflow(qualified(value.node) or "")


def is_flat_list(metrics: Value) -> bool:
    """Whether this is a list of metrics, as opposed to a list with an entry for each output."""
    held = [found for one in infer(metrics) for item in items(one) for found in infer(item)]
    is_nested = any(isinstance(h.node, SEQUENCES + MAPPINGS) or constant(h) is None for h in held)
    return is_a(metrics, SEQUENCES) and bool(held) and not is_nested


def is_for_every_output(metrics: Value, outputs: Outputs) -> bool:
    """A flat list with one metric per output is right in Keras 3, so there the era decides."""
    lengths = size(metrics), outputs.count
    cannot_pair = None not in lengths and lengths[0] != lengths[1]
    return is_flat_list(metrics) and (cannot_pair or era_of(metrics.node).is_legacy)


def is_keras2_compile(call: Call) -> bool:
    """Whether the era, or else a form that only Keras 2 accepted, dates this call to `compile`."""
    metrics, outputs = call.argument("metrics"), several_outputs(call)
    is_old_form = metrics and outputs and is_for_every_output(metrics, outputs)
    return era_of(call.node).is_legacy or bool(is_old_form)


def has_one_output(model: Value) -> bool:
    built = calls_making(model, "keras.Sequential")
    for call in calls_making(model, MODEL):
        given = call.argument("outputs", "output")
        only = given.item(0) if given and is_a(given, SEQUENCES) and size(given) == 1 else given
        made = [as_call(found) for found in infer(only)] if only else [None]
        built += [call] if all(one and _gives_one_tensor(one) for one in made) else []
    return len(built) == len(infer(model))


def _gives_one_tensor(applied: Call) -> bool:
    layers = [as_call(found) for found in infer(applied.at(applied.node.func))]
    is_built_in = all(layer and ".layers." in str(layer.name) for layer in layers)
    return is_built_in or isinstance(applied.node.func, ast.Call)
