"""A layer is looked up by the name that Keras made up for it, and today's Keras makes up another.

Standalone Keras, up to 2.3, called the first `Dense` layer `dense_1`. Today that is the second, so
`get_layer("dense_1")` gives another layer without an error. In all of Keras 2 the first input was
`input_1`, which is now `input_layer`. A model that is loaded from a file keeps its names.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache

from codemods.api.snapshot import TODAY
from codemods.domain.keras.standalone import is_standalone
from codemods.infer import infer
from codemods.infer.calls import Call, calls_making
from codemods.infer.constants import constant
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Rule
from codemods.syntax.tree import last_name, module_of

rule = Rule("default-name", __doc__)

NUMBERED = re.compile(r"([a-z0-9_]+)_([1-9]\d*)")
KEYED = ("x", "y", "loss", "loss_weights", "metrics", "sample_weight")
METHODS = ("compile", "fit", "evaluate", "predict", "train_on_batch", "predict_on_batch")


@rule.on_method("keras.Model.get_layer")
def looked_up(call: Call) -> Iterator[Finding]:
    if name := call.argument("name", position=0):
        yield from renumbered(name, call)


@rule.on_method(*(f"keras.Model.{method}" for method in METHODS))
def as_a_key(call: Call) -> Iterator[Finding]:
    given = (argument for name, argument in call.arguments.items() if name in KEYED)
    for found in (found for argument in given for found in infer(argument)):
        if isinstance(found.node, ast.Dict) and module_of(found.node) is module_of(call.node):
            for key in filter(None, found.node.keys):
                yield from renumbered(found.at(key), call)


def renumbered(name: Value, call: Call) -> Iterator[Finding]:
    old = NUMBERED.fullmatch(str(constant(name)))
    if old is None or call.receiver is None or not era_of(call.node).is_legacy:
        return
    is_input = old[1] == "input"
    if not is_input and not (old[1].replace("_", "") in layer_kinds() and is_standalone(call.node)):
        return
    if calls_making(call.receiver, "keras.Model", "keras.Sequential") and not is_given(
        old[0], call
    ):
        kind, earlier = "input_layer" if is_input else old[1], int(old[2]) - 1
        new = f"{kind}_{earlier}" if earlier else kind
        step = "give the layer a name of your own, and use that"
        yield Finding(name, f"what Keras named {old[0]} is now {new}; {step}", silent=not is_input)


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
    texts = (getattr(part, "value", None) for value in values for part in ast.walk(value))
    pattern = re.compile(rf"{name}|{stem}_?(%.*|\{{.*)?")
    return any(isinstance(text, str) and pattern.fullmatch(text) for text in texts)
