"""`Bidirectional` now makes both of its layers anew, from a config that names only known objects.

So it raises on a cell of the project's own that is not registered, and on TensorFlow's functions
and initializers. It also takes `weights=` without ever using them.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_keras, is_tensorflow, symbols
from codemods.api.snapshot import TODAY
from codemods.edits import Quoted, code, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER
from codemods.infer.values import Value
from codemods.project.classes import derives_from, is_decorated
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import enclosing

rule = Rule("copied-layer", __doc__)

BIDIRECTIONAL = "keras.layers.Bidirectional"
SAME_BY_NAME = ("relu", "relu6", "tanh", "sigmoid", "elu", "selu", "softplus", "softsign", "silu")
CAUSE = "Bidirectional can no longer copy a layer that holds this"


@rule.on_call(BIDIRECTIONAL)
def ignored_weights(call: Call) -> Iterator[Finding]:
    weights = call.argument("weights")
    if weights and constant(weights) is not None and not era_of(call.node).is_current:
        message = "Bidirectional now ignores weights; call its set_weights once it is built"
        yield Finding(weights, message, silent=True)


@rule.on_call(BIDIRECTIONAL)
def unknown_objects(call: Call) -> Iterator[Finding]:
    layer = call.argument("layer")
    if layer is None or era_of(call.node).is_current or enclosing(call.node, ast.With):
        return
    for made in filter(None, map(as_call, infer(layer))):
        for name, given in made.arguments.items():
            if name.endswith(("activation", "_initializer", "_regularizer")):
                yield from of_tensorflow(given)
            elif name == "cell":
                yield from own_cell(given)


def of_tensorflow(given: Argument) -> Iterator[Finding]:
    names = {qualified(getattr(origin.node, "func", origin.node)) or "" for origin in infer(given)}
    for name in sorted(n for n in names if is_tensorflow(n) and not is_keras(n))[:1]:
        last = name.rpartition(".")[2]
        is_same = len(names) == 1 and last in SAME_BY_NAME and any(symbols(name, [TODAY]))
        fix = Fix(replace(given, Quoted(last))) if is_same else None
        yield Finding(given, f"{CAUSE}; use Keras's own, or register a function of yours", fix)


def own_cell(given: Value) -> Iterator[Finding]:
    for origin in infer(given):
        cls, made = project_class(origin), as_call(origin)
        if cls and made and derives_from(cls, LAYER) and not support_name(made.node.func):
            if not is_decorated(cls, "register_keras_serializable") and not any(
                "register_keras_serializable" in ast.dump(one) for one in cls.decorator_list
            ):
                yield Finding(given, f"{CAUSE}; register the cell's class", registered(cls))


def registered(cls: ast.ClassDef) -> Fix:
    new = code("@$keras.utils.register_keras_serializable()\n{cls}", cls=cls)
    return Fix(replace(cls, new))
