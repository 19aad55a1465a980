"""A layer is looked up by the name that Keras made up for it, and today's Keras makes up another.

Standalone Keras, up to 2.3, called the first `Dense` layer `dense_1`. Today that is the second, so
`get_layer("dense_1")` gives another layer without an error. In all of Keras 2 the first input was
`input_1`, which is now `input_layer`. A model that is loaded from a file keeps its names.

MobileNetV3, NASNet and the metric `KLDivergence` have other names too, which the fix passes.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache

from codemods.api.snapshot import TODAY
from codemods.domain.keras.logs import keys_near
from codemods.domain.keras.names import fixed_text, literals_in
from codemods.domain.keras.standalone import is_standalone
from codemods.edits import Quoted, add_argument
from codemods.infer.calls import Call, calls_making
from codemods.infer.constants import constants
from codemods.infer.containers import held_by
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import is_implied, last_name, module_of, parent

rule = Rule("default-name", __doc__)

NUMBERED = re.compile(r"([a-z0-9_]+)_([1-9]\d*)")
KEYED = ("x", "y", "loss", "loss_weights", "metrics", "sample_weight")
METHODS = ("compile", "fit", "evaluate", "predict", "train_on_batch", "predict_on_batch")
NAMELESS = ["keras.Model", "keras.Sequential"]
NAMELESS += [f"keras.applications.{n}" for n in ("InceptionV3", "InceptionResNetV2", "Xception")]
"""What may have layers with made-up names."""
RENAMED = {
    "keras.applications.MobileNetV3Large": "MobilenetV3large",
    "keras.applications.MobileNetV3Small": "MobilenetV3small",
    "keras.applications.NASNetLarge": "NASNet",
    "keras.applications.NASNetMobile": "NASNet",
    "keras.metrics.KLDivergence": "kullback_leibler_divergence",
}


@rule.on_call(*RENAMED)
def renamed(call: Call) -> Iterator[Finding]:
    old = next(name for made, name in RENAMED.items() if call.calls(made))
    if call.argument("name") or not era_of(call.node).is_legacy:
        return
    home = module_of(call.node)
    members = {getattr(parent(use), "attr", None) for use in uses(call.node)}
    if members & {"name", "get_config"} or is_in_code(old, home) or keys_near(home, old):
        fix = None if call.unpacks else Fix(add_argument(call, "name", Quoted(old)))
        yield Finding(call, f"this is no longer named {old}; pass that name", fix, silent=True)


@rule.on_method("keras.Model.get_layer")
def looked_up(call: Call) -> Iterator[Finding]:
    name = call.argument("name", position=0)
    if name and era_of(call.node).is_legacy:
        yield from renumbered(name, constants(name), call)
        if any(str(old).startswith("conv_lst_m") for old in constants(name)) and is_made_here(call):
            yield Finding(name, "this layer is now named conv_lstm2d; give it a name of your own")


@rule.on_method(*(f"keras.Model.{method}" for method in METHODS))
def as_a_key(call: Call) -> Iterator[Finding]:
    if not era_of(call.node).is_legacy:
        return
    for argument in (call.arguments[name] for name in KEYED if name in call.arguments):
        if (held := held_by(argument)) is None:
            continue
        for entry in held.entries:
            key = entry.written_key
            is_near = key and module_of(key.node) is module_of(call.node)
            place = key if key and is_near and not is_implied(key.node) else argument
            yield from renumbered(place, constants(key) or [entry.key], call)


def renumbered(place: Value, names: list[object], call: Call) -> Iterator[Finding]:
    for old in filter(None, (NUMBERED.fullmatch(str(name)) for name in names)):
        is_input = old[1] == "input"
        is_layer = old[1].replace("_", "") in layer_kinds() and is_standalone(call.node)
        if not (is_input or is_layer) or not is_made_here(call) or is_given(old[0], call):
            continue
        kind, earlier = "input_layer" if is_input else old[1], int(old[2]) - 1
        new = f"{kind}_{earlier}" if earlier else kind
        step = "give the layer a name of your own, and use that"
        yield Finding(place, f"what Keras named {old[0]} is now {new}; {step}", silent=not is_input)
        return


def is_made_here(call: Call) -> bool:
    return bool(call.receiver and calls_making(call.receiver, *NAMELESS))


@cache
def layer_kinds() -> set[str]:
    names = (name.rpartition(".") for name in TODAY.symbols)
    return {last.lower() for module, _, last in names if module == "keras.layers"}


def is_given(name: str, call: Call) -> bool:
    """Whether the project names a layer so itself, in full or with a number filled in."""
    stem, home = name.rpartition("_")[0], module_of(call.node)
    modules = dict.fromkeys([home, *home.project.mentioning("name", near=home)])
    calls = (c for m in modules for c in m.nodes(ast.Call) if last_name(c.func) != "get_layer")
    values = (k.value for made in calls for k in made.keywords if k.arg == "name")
    literals = (literal for value in values for literal in literals_in(Value(value)))
    pattern = re.compile(rf"{name}|{stem}_?(%.*|\{{.*)?")
    return any(map(pattern.fullmatch, map(fixed_text, literals)))
