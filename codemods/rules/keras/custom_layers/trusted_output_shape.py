"""Keras now trusts a layer's `compute_output_shape` where it used to trace `call`.

So the layer's sublayers have no weights until the first batch, and whatever is set, loaded or
counted before then misses them. A method that was wrong, and never ran, now misleads the layers
that follow. One line in the class restores the tracing.

A layer without that method can no longer be asked for it, as `TimeDistributed` does. The fix adds
one that traces `call`.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import canonical
from codemods.domain.keras.custom_layers import is_dynamic, leaves_weights_unbuilt
from codemods.domain.keras.wiring import stacked
from codemods.edits import code, insert_after, insert_before
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, calls_making
from codemods.infer.models.instances import LAYER
from codemods.infer.values import Value
from codemods.project.classes import (
    derives_from,
    find_method,
    library_bases,
    own_ancestry,
    own_method,
    subclasses,
)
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
BY_TRACING = """
# Trace `call` to connect a model, as Keras 2 did.
compute_output_spec = $keras.Operation.compute_output_spec

def compute_output_shape(self, input_shape):
    return self.compute_output_spec($keras.KerasTensor(input_shape)).shape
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


@rule.on_call("keras.layers.TimeDistributed")
def wrapped(call: Call) -> Iterator[Finding]:
    if layer := call.argument("layer"):
        yield from never_declared(layer)


@rule.on_method("keras.layers.Layer.compute_output_shape")
def asked(call: Call) -> Iterator[Finding]:
    if call.receiver:
        yield from never_declared(call.receiver)


def never_declared(layer: Value) -> Iterator[Finding]:
    stacks = calls_making(layer, "keras.Sequential") if era_of(layer.node).is_legacy else None
    parts = [] if stacks is None else [*infer(layer), *(one for s in stacks for one in stacked(s))]
    for cls in dict.fromkeys(filter(None, map(project_class, parts))):
        is_plain = derives_from(cls, LAYER) and find_method(cls, "call") and not is_dynamic(cls)
        if is_plain and not any(map(declares_shape, own_ancestry(cls))):
            fix = Fix(insert_after(cls.body[-1], code(BY_TRACING)))
            cause = f"{cls.name} is asked for its output shape, which Keras no longer works out"
            yield Finding(cls, f"{cause}; add compute_output_shape", fix)


def declares_shape(cls: ast.ClassDef) -> bool:
    """Whether the class has the method, or changes the `call` of a built-in layer that has."""
    general = {*map(canonical, (LAYER, "keras.Model", "keras.layers.Wrapper", OLD_CELL))}
    built_in = [b for b in map(canonical, library_bases(cls)) if b.startswith("keras.layers.")]
    changes_call = own_method(cls, "call") and not general.issuperset(built_in)
    return bool(own_method(cls, "compute_output_shape") or changes_call)


def is_exempt(cls: ast.ClassDef) -> bool:
    return is_dynamic(cls) or "compute_output_spec" in inner_scope(cls).bindings
