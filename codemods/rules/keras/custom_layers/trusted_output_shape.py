"""Keras now trusts a layer's `compute_output_shape` where it used to trace `call`.

So the layer's sublayers have no weights until the first batch, and whatever is set, loaded or
counted before then misses them. A method that was wrong, and never ran, now misleads the layers
that follow. One line in the class restores the tracing.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import canonical
from codemods.domain.keras.custom_layers import is_dynamic, leaves_weights_unbuilt
from codemods.edits import code, insert_before
from codemods.infer.models.instances import LAYER
from codemods.project.classes import library_bases, own_ancestry, own_method, subclasses
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.scopes import inner_scope

rule = Rule("trusted-output-shape", __doc__)

OLD_CELL = "keras.layers.AbstractRNNCell"
CAUSE = "Keras now trusts compute_output_shape and does not trace call"
STEP = "set compute_output_spec = keras.Operation.compute_output_spec in the class"
TRACING = """
    # Trace `call` to connect a model, as Keras 2 did.
    compute_output_spec = $keras.Operation.compute_output_spec
"""


@rule.on_subclass(LAYER)
def trusted(cls: ast.ClassDef) -> Iterator[Finding]:
    bases, era = own_ancestry(cls)[1:], era_of(cls)
    if not era.is_legacy or not declares_shape(cls) or any(map(declares_shape, bases)):
        return
    family = [cls, *subclasses(cls)]
    if any(is_exempt(member) for member in [*bases, cls]):
        return
    methods = (statement for statement in cls.body if isinstance(statement, ast.FunctionDef))
    fix = insert_before(next(methods), code(TRACING))
    if any(map(leaves_weights_unbuilt, family)):
        message = f"{CAUSE}, so the sublayers have no weights until the first batch; {STEP}"
        yield Finding(cls, message, Fix(fix), silent=True)
    elif not era.is_tf1:
        assumes = "call can be traced, as it was on Keras 2"
        message = f"{CAUSE}, which Keras 2 never checked; if it may be wrong, {STEP}"
        yield Note(cls, message, Fix(fix, assumes=assumes))


def declares_shape(cls: ast.ClassDef) -> bool:
    """Whether the class has the method, or changes the `call` of a built-in layer that has."""
    general = {*map(canonical, (LAYER, "keras.Model", "keras.layers.Wrapper", OLD_CELL))}
    built_in = [b for b in map(canonical, library_bases(cls)) if b.startswith("keras.layers.")]
    changes_call = own_method(cls, "call") and not general.issuperset(built_in)
    return bool(own_method(cls, "compute_output_shape") or changes_call)


def is_exempt(cls: ast.ClassDef) -> bool:
    return is_dynamic(cls) or "compute_output_spec" in inner_scope(cls).bindings
