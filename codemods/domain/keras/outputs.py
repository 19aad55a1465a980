"""How many outputs a model has, and how `compile` spreads losses and metrics over them."""

import ast
from dataclasses import dataclass

from codemods.api.aliases import is_tensorflow
from codemods.infer import infer
from codemods.infer.callees import functions, project_class
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant, is_skipped
from codemods.infer.containers import contents, held_by
from codemods.infer.models.instances import METRIC, MODEL, is_instance
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.values import Value, returned
from codemods.project.classes import find_method
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.syntax.tree import last_name

NESTS = (list, tuple, dict)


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
    found = [each for made in _models(compile_call.receiver) for each in _outputs_of(made)]
    if found and found[0] and all(other == found[0] for other in found):
        return found[0]
    if not (found and all(found)):
        sizes = (size(compile_call.argument(name)) or 0 for name in ("loss", "loss_weights"))
        if (count := max(sizes)) > 1:
            return Outputs(count)
    is_functional = all(other and other.is_functional for other in found)
    return Outputs(None, is_functional=is_functional) if any(found) else None


def _models(model: Value | None) -> list[Value]:
    """A None that holds the place of a model is never compiled or trained."""
    return [made for made in infer(model) if constant(made) is not None] if model else []


def _outputs_of(model: Value) -> list[Outputs | None]:
    call, cls = as_call(model), project_class(model)
    method = find_method(cls, "call") if cls else None
    if method and returned(method):
        return [_listed(found, False) for found in infer(returned(method)[-1])]
    given = call.argument("outputs", "output") if call and call.calls(MODEL) else None
    if given is None:
        return [None]
    return [_listed(one, True) for found in infer(given) for one in _of_cell(found) or [found]]


def _of_cell(output: Value) -> list[Value]:
    """A recurrent layer's output has the form of its cell's."""
    layer = (
        as_call(infer(output.at(applied.node.func)).only) if (applied := as_call(output)) else None
    )
    if not (layer and last_name(layer.node.func) in ("RNN", "NestedRNN")):
        return []
    cell = None if layer.argument("return_state") else layer.argument("cell", position=0)
    frames = functions(cell.member("call")) if cell else []
    steps = (Value(step, frame) for frame in frames for step in returned(frame.function))
    return [found for step in steps for found in infer(step.item(0))]


def _listed(outputs: Value, is_functional: bool) -> Outputs | None:
    held = contents(outputs)
    if held is None or held.kind not in NESTS or held.length in (0, 1):
        return None
    added = (entry.value for entry in held.entries if entry.key is None)
    if held.sure == {0} and not held.gap and all(map(is_skipped, added)):
        return None
    names = [name for name in map(layer_name, items(outputs)) if name]
    keys = [entry.key for entry in held.entries if isinstance(entry.key, str)]
    is_named, is_dict = len(names) == len(held.entries) == held.length, held.kind is dict
    is_unsorted = is_dict and keys != sorted(keys)
    return Outputs(held.length, names if is_named else None, is_dict, is_functional, is_unsorted)


def layer_name(tensor: Value) -> str | None:
    applied = as_call(infer(tensor).only)
    layer = as_call(infer(applied.at(applied.node.func)).only) if applied else None
    name = constant(layer.argument("name")) if layer else None
    return name if isinstance(name, str) else None


def size(container: Value | None) -> int | None:
    """The length of a list, tuple or dict, if that is always the same."""
    held = held_by(container) if container else None
    return held.length if held else None


def items(container: Value) -> list[Value]:
    """What this origin is seen to hold, if it is a list, tuple or dict."""
    held = contents(container)
    if held is None or held.kind not in NESTS:
        return []
    return [entry.value for entry in held.entries if not entry.is_merged]


def is_list(origin: Value) -> bool:
    """Whether this is a list that the project puts together, unlike what `tolist` gives."""
    held = contents(origin)
    return held is not None and held.kind is list


def leaves(nested: Value, depth: int = 4) -> list[Value]:
    """The origins of all that lists and dicts are seen to hold, however deep."""
    found = []
    for origin in infer(nested):
        if depth and (held := contents(origin)) and held.kind in NESTS:
            found += [leaf for item in items(origin) for leaf in leaves(item, depth - 1)]
        else:
            found.append(origin)
    return found


def is_metric(value: Value) -> bool:
    """Whether this origin is a single loss or metric: a name, a function or an object."""
    match value.node:
        case ast.Constant(value=str(name)):
            return bool(name)
        case ast.Call() if is_instance(value, METRIC, "keras.losses.Loss"):
            return True
    return must_be(value, Kind.FUNCTION) or is_tensorflow(qualified(value.node) or "")


def is_flat_list(metrics: Value) -> bool:
    """Whether this origin is a list of metrics, and not one with an entry for each output."""
    is_nested = any(may_be(item, Kind.CONTAINER | Kind.NONE) for item in items(metrics))
    return must_be(metrics, Kind.SEQUENCE) and not is_nested


def is_for_every_output(metrics: Value, outputs: Outputs) -> bool:
    """A flat list with one metric per output is right in Keras 3, so there the era decides."""
    lengths = {size(found) for found in infer(metrics) if items(found) and is_flat_list(found)}
    cannot_pair = outputs.count and lengths - {None, outputs.count}
    return bool(lengths) and bool(cannot_pair or era_of(metrics.node).is_legacy)


def is_keras2_compile(call: Call) -> bool:
    """Whether the era, or else a form that only Keras 2 accepted, dates this call to `compile`."""
    metrics, outputs = call.argument("metrics"), several_outputs(call)
    is_old_form = metrics and outputs and is_for_every_output(metrics, outputs)
    return era_of(call.node).is_legacy or bool(is_old_form)


def has_one_output(model: Value) -> bool:
    return all(call and _has_one_output(call) for call in map(as_call, _models(model) or [model]))


def _has_one_output(model: Call) -> bool:
    given = model.argument("outputs", "output") if model.calls(MODEL) else None
    if given is None:
        return model.calls("keras.Sequential")
    is_wrapped = must_be(given, Kind.SEQUENCE) and size(given) == 1
    return infer(given.item(0) if is_wrapped else given).must(_is_one_tensor)


def _is_one_tensor(output: Value) -> bool:
    if not isinstance(output.node, ast.Call):
        return False
    layers = map(as_call, infer(output.at(output.node.func)))
    is_built_in = all(layer and ".layers." in str(layer.name) for layer in layers)
    return is_built_in or isinstance(output.node.func, ast.Call)
