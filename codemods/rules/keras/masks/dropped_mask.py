"""Masks get lost on their way through a model, so padding is taken for data.

- Recurrent layers and `TimeDistributed` no longer hand their mask on, to a second recurrent layer,
  a pooling layer or the loss.
- A layer that is called with several tensors no longer gets the mask of the first. That holds for
  a decoder with an `initial_state`, and for custom layers.

The fix uses subclasses of the same names that keep the mask. A custom layer gets a parameter
such as `inputs_mask`, which Keras fills in.
"""

import ast
from collections.abc import Iterator

from codemods.api.signature import Signature
from codemods.domain.keras.masks import (
    RECURRENT,
    applications,
    folding_class,
    is_given_mask,
    receives_mask,
    returns_sequences,
    wraps_a_source,
)
from codemods.domain.keras.standalone import is_standalone_before
from codemods.edits import add_parameter, code, insert_before, replace
from codemods.infer.callees import project_class
from codemods.infer.calls import Call
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.models.instances import LAYER
from codemods.project.classes import find_method, own_method
from codemods.project.era import era_of
from codemods.project.mentions import mentions
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, walk

rule = Rule("dropped-mask", __doc__)

TIME_DISTRIBUTED = "keras.layers.TimeDistributed"


@rule.on_call(*RECURRENT, "keras.layers.Bidirectional", TIME_DISTRIBUTED)
def masked_sequence(call: Call) -> Iterator[Finding]:
    name, callee, cls = str(call.name).rpartition(".")[2], call.node.func, project_class(call)
    if not era_of(callee).is_legacy or (cls and find_method(cls, "supports_masking")):
        return
    is_wrapper = call.calls(TIME_DISTRIBUTED)
    if receives_mask(call) or (is_wrapper and (wraps_a_source(call) or is_given_mask(call))):
        if is_wrapper or returns_sequences(call) or _gets_more_tensors(call):
            is_early = name == "Bidirectional" and is_standalone_before(callee, "2.3")
            own = folding_class(call) if is_wrapper else f"Standalone{name}" if is_early else name
            new = code(f"$support.{own}")
            fix = Fix(replace(callee, new)) if qualified(callee) else None
            cause = f"{name} now drops the mask, so padding is taken for data"
            yield Finding(call, f"{cause}; pass mask= to it and to what follows", fix, silent=True)


@rule.on_subclass(LAYER)
def custom_layer(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "call")
    if method is None or not era_of(cls).is_legacy or _finds_mask_itself(method):
        return
    signature = Signature.of(method.args)
    made = (Call(call) for mention in mentions(cls) if (call := call_of(mention)))
    inputs = next(iter(signature.positional[1:]), "")
    if signature.names(f"{inputs}_mask"):
        return  # Today's Keras fills that in.
    if signature.names("mask") and any(receives_mask(m) and _gets_more_tensors(m) for m in made):
        first = method.body[bool(ast.get_docstring(method))]
        taken = insert_before(first, code(f"if mask is None:\n    mask = {inputs}_mask"))
        fix = Fix(add_parameter(method, f"{inputs}_mask=None"), taken)
        cause = "a layer that is called with several tensors no longer gets the first one's mask"
        yield Finding(method, f"{cause}; pass mask= to it", fix, silent=True)


def _finds_mask_itself(method: ast.FunctionDef) -> bool:
    words = [a.attr for a in walk(method, ast.Attribute)]
    return "_keras_mask" in [*words, *(literal.value for literal in walk(method, ast.Constant))]


def _gets_more_tensors(layer: Call) -> bool:
    masks = ((call, call.argument("mask")) for call in applications(layer))
    unmasked = (call for call, mask in masks if mask is None or constant(mask) is None)
    others = (given for call in unmasked for given in call.written[1:])
    return any(one.keyword != "training" and not _is_literal(constant(one)) for one in others)


def _is_literal(known: object) -> bool:
    return known is not UNKNOWN and not isinstance(known, tuple)
