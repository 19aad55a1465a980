"""An initializer object now draws the same numbers each time that it is used, even without a seed.

Layers that share one start with equal weights. Up to TensorFlow 2.9 each got its own. The fix
shares the initializer's config, from which each layer makes an initializer for itself.
"""

import ast
import re
from collections.abc import Iterator

from codemods.api.aliases import KERAS, V1
from codemods.domain.keras.model_calls import precedes
from codemods.edits import code, comment, replace
from codemods.infer.calls import Call, calls_making
from codemods.infer.constants import constants
from codemods.infer.uses import final_uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.assignments import entries
from codemods.syntax.tree import dotted, enclosing, function_of, own_nodes, parent

rule = Rule("shared-initializer", __doc__, training_only=True)

MESSAGE = "an initializer now repeats its values, so weights start out equal; make one for each"
WHY = "As a config, the initializer draws anew for each weight."
RANDOM = (
    *("RandomNormal", "RandomUniform", "TruncatedNormal", "VarianceScaling", "Orthogonal"),
    *(family + kind for family in ("Glorot", "He", "Lecun") for kind in ("Normal", "Uniform")),
)


@rule.on_call(*(f"keras.initializers.{name}" for name in RANDOM))
def shared(call: Call) -> Iterator[Finding]:
    seed = call.argument("seed")
    if seed and None not in constants(seed):
        return
    if not KERAS.match(name := call.name or "") or name.startswith(V1):
        return
    uses, loop = final_uses(call.node), enclosing(call.node, ast.For)
    options = [found for use in uses for found in as_options(use)]
    if len(uses + options[1:]) < 2 and all(enclosing(u, ast.For) is loop for u in uses + options):
        return
    if not era_of(call.node).before("2.10"):
        return
    if all(goes_to_keras(parent(given)) for use in uses for given in as_options(use) or [use]):
        fix = Fix(
            replace(call, code("$keras.initializers.serialize({made})", made=call)),
            comment(call, WHY),
        )
        yield Finding(call, MESSAGE, fix, silent=True)
    elif isinstance(parent(call.node), ast.Assign):
        yield Note(call, MESSAGE)


@rule.on_method("keras.layers.Layer.add_weight")
def twin_weight(call: Call) -> Iterator[Finding]:
    """As a layer's query and key kernels are, with `self.init = initializers.get(init)`."""
    given, method = call.argument("initializer"), function_of(call.node)
    if not (given and method and era_of(call.node).before("2.10") and may_be_random(given)):
        return
    others = [Call(node) for node in own_nodes(method, ast.Call) if precedes(node, call.node)]
    if any(other.method == call.method and recipe(other) == recipe(call) for other in others):
        fix = Fix(
            replace(given, code("$keras.initializers.serialize({made})", made=given)),
            comment(given, WHY),
        )
        yield Finding(given, MESSAGE, fix, silent=True)


@rule.on_method(".kernel_initializer", ".recurrent_initializer", ".embeddings_initializer")
def drawn_again(call: Call) -> Iterator[Finding]:
    """As where a model's weights are reset between the folds of a cross-validation."""
    if call.receiver and dotted(call.receiver.node) != "self" and era_of(call.node).before("2.10"):
        config = code("$keras.initializers.serialize({made})", made=call.node.func)
        new = code("$keras.initializers.get({config})", config=config)
        message = "an initializer now repeats its values, so this gives the first weights again"
        fix = Fix(replace(call.node.func, new))
        yield Finding(call, f"{message}; make a new one from its config", fix, silent=True)


def recipe(add_weight: Call) -> list[str]:
    parts = filter(None, map(add_weight.argument, ("shape", "initializer")))
    return [ast.dump(part.node) for part in parts]


def may_be_random(initializer: Value) -> bool:
    getters = calls_making(initializer, "keras.initializers.get")
    names = (name for call in getters for given in call.written for name in constants(given))
    return any(re.search("(?i)normal|uniform|orthogonal", str(name)) for name in names)


def as_options(use: ast.expr) -> list[ast.expr]:
    """The places that take the dict of options which holds this value, if one does."""
    holder = enclosing(use, ast.Dict, ast.Call)
    return final_uses(holder) if holder and entries(holder) is not None else []


def goes_to_keras(taker: ast.AST | None) -> bool:
    call = parent(taker) if isinstance(taker, ast.keyword) else None
    return isinstance(call, ast.Call) and "keras.layers." in str(Call(call).name)
