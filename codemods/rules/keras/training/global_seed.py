"""NumPy's and TensorFlow's seeds no longer fix a model's starting weights or its dropout.

Keras now takes its seeds from Python's `random`. Standalone Keras took them from NumPy, and
`tf.keras` went by TensorFlow's seed: for dropout always, and for weights up to 2.9.

The fix seeds `random` as well, so runs agree with each other again. No seed gives the very weights
that it gave before. `keras.utils.set_random_seed` would do too, but restarts NumPy's stream.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.standalone import is_standalone
from codemods.edits import code, insert_after
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER, is_within_reach
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.placement import is_pure
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.names import qualified
from codemods.project.references import calls_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import enclosing, function_of, module_of, parent, walk

rule = Rule("global-seed", __doc__, training_only=True)

NUMPY = "numpy.random.seed"
TENSORFLOW = ("tensorflow.random.set_seed", "tensorflow.compat.v1.set_random_seed")
PYTHON = ("random.seed", "keras.utils.set_random_seed")
GAUSSIAN = ("GaussianNoise", "GaussianDropout")
NOISY = ("Dropout", "dropout", "SpatialDropout1D", "SpatialDropout2D", *GAUSSIAN)


@rule.on_call(NUMPY, *TENSORFLOW)
def no_longer_heeded(call: Call) -> Iterator[Finding]:
    seed, module, era = call.argument("seed", position=0), module_of(call.node), era_of(call.node)
    if not (seed and is_within_reach(module, LAYER)) or not reached_keras(call):
        return
    seedings = calls_to(module.project, *PYTHON, near=module)
    if any(is_beside(other, call.node) for other in seedings) or not is_the_one(call):
        return
    fixed_weights = era.before("2.10")
    if not (fixed_weights or any(is_in_code(word, module) for word in NOISY)):
        return
    doubt = None
    if seedings:
        doubt = "Python's random numbers, which are seeded elsewhere, may restart here"
    elif not fixed_weights and (function_of(call.node) or enclosing(call.node, ast.For, ast.While)):
        doubt = "models that are made after the same seed may start with the same weights"
    is_plain = must_be(seed, Kind.INT) or may_be(seed, Kind.NONE)
    form = "$random.seed({seed})" if is_plain else "$random.seed(int({seed}))"
    new = code(f"# Keras draws its seeds from here.\n{form}", seed=seed)
    can_fix = is_pure(seed) and isinstance(parent(call.node), ast.Expr)
    fix = Fix(insert_after(call, new), assumes=doubt) if can_fix else None
    message = "this seed no longer reaches starting weights and dropout; also call random.seed"
    yield Finding(call, message, fix, silent=True)


def reached_keras(call: Call) -> bool:
    if constant(call.argument("seed", position=0)) is None or not era_of(call.node).is_legacy:
        return False
    if not call.calls(NUMPY):
        return True
    has_noise = any(is_in_code(layer, module_of(call.node)) for layer in GAUSSIAN)
    is_drawn_on = is_standalone(call.node) or (has_noise and era_of(call.node).is_tf1)
    return is_drawn_on and not only_seeds_data(call)


def only_seeds_data(call: Call) -> bool:
    """Whether it is in a function that draws numbers of its own, and has no part of Keras."""
    function = function_of(call.node)
    names = [qualified(other.func) or "" for other in walk(function or [], ast.Call)]
    draws = any(name.startswith("numpy.random.") and name != NUMPY for name in names)
    makes_model = any("keras." in name for name in names) or any(
        node.attr in ("compile", "fit") for node in walk(function or [], ast.Attribute)
    )
    return draws and not makes_model


def is_beside(one: ast.AST, other: ast.AST) -> bool:
    return module_of(one) is module_of(other) and function_of(one) is function_of(other)


def is_the_one(call: Call) -> bool:
    """Where one block seeds both libraries, it is enough to report TensorFlow's."""
    module, block = module_of(call.node), parent(parent(call.node) or call.node)
    others = calls_to(module.project, *TENSORFLOW, near=module) if call.calls(NUMPY) else []
    return not any(parent(parent(other) or other) is block for other in others)
