"""A custom layer listed its trainable weights first, and now lists them sublayer by sublayer.

With BatchNormalization inside the layer, `set_weights` then puts arrays in the old order into the
wrong weights, or fails on their shapes. The fix restores the order of the layer's `weights`.

A model listed its own weights after its sublayers', which the fix restores too. The variables of
its metrics were in the list, and the layers in a dict came by their sorted keys: both reported.

Up to Keras 2.2, a model's `weights` had the trainable ones first too, unlike its `get_weights`.
"""

import ast
import re
from collections.abc import Iterator

from codemods.domain.keras.custom_layers import is_librarys
from codemods.domain.keras.standalone import is_standalone_before
from codemods.domain.keras.wiring import layers_in, made_by_class, parts_of
from codemods.edits import code, insert_after, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER, METRIC, MODEL, is_instance
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.classes import derives_from, find_method
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_given, last_name, module_of, parent, walk

rule = Rule("weight-order", __doc__)

WEIGHTLESS = re.compile(r"Activation|(Leaky|\.)ReLU|Dropout|Add$|Pool|Flatten|Padding|Concatenate")
TRAINABLE_FIRST = """
@property
def weights(self):
    # Stored lists of weights have the trainable ones first.
    return sorted(super().weights, key=lambda weight: not weight.trainable)
"""
SUBLAYERS_FIRST = """
@property
def weights(self):
    # Stored lists of weights have those of the sublayers first.
    inner = [id(weight) for layer in self.layers for weight in layer.weights]
    return sorted(super().weights, key=lambda weight: id(weight) not in inner)
"""


@rule.on_method(".set_weights")
def from_elsewhere(call: Call) -> Iterator[Finding]:
    if not (era_of(call.node).is_legacy and call.receiver and call.written):
        return
    makers = map(as_call, infer(call.written[0]))
    if all(maker and maker.method == "get_weights" for maker in makers):
        return
    for cls in dict.fromkeys(filter(None, map(project_class, parts_of(call.receiver)))):
        is_plain_layer = derives_from(cls, LAYER) and not derives_from(cls, MODEL)
        if is_plain_layer and not find_method(cls, "weights") and _has_statistics_first(cls):
            cause = (
                f"{cls.name} no longer lists its trainable weights first, as set_weights expects"
            )
            fix = Fix(insert_after(cls.body[-1], code(TRAINABLE_FIRST)))
            yield Finding(cls, f"{cause}; override weights to list those first", fix, silent=True)
        elif derives_from(cls, LAYER) and not find_method(cls, "weights"):
            yield from _other_order(cls)


def _other_order(cls: ast.ClassDef) -> Iterator[Finding]:
    made = made_by_class(cls)
    makes_weight = any(must_be(node, Kind.VARIABLE) for node in made)
    if derives_from(cls, MODEL) and makes_weight and any(is_instance(n, LAYER) for n in made):
        cause = f"{cls.name} now lists its own weights before its sublayers', unlike set_weights"
        fix = Fix(insert_after(cls.body[-1], code(SUBLAYERS_FIRST)))
        yield Finding(cls, f"{cause}; override weights to list them last", fix, silent=True)
    for node in made:
        if is_instance(node, METRIC):
            cause = "a metric's variables are no longer among the weights"
            yield Finding(node, f"{cause}; leave them out of a stored list for set_weights")
    for table in filter(_is_unsorted, walk(cls, ast.Dict, ast.Call)):
        cause = "the layers in a dict were listed by their sorted keys, and are now as written"
        yield Finding(table, f"{cause}; write them in that order", silent=True)


def _is_unsorted(table: ast.AST) -> bool:
    """Whether this is a dict of layers, with its keys out of order."""
    match table:
        case ast.Dict(keys, layers):
            names = [str(constant(key)) for key in keys]
        case ast.Call(func, [], keywords) if last_name(func) in ("dict", "OrderedDict"):
            names, layers = [str(k.arg) for k in keywords], [k.value for k in keywords]
        case _:
            return False
    return names != sorted(names) and all(is_instance(layer, LAYER) for layer in layers)


@rule.on_attribute("weights")
def of_a_model(node: ast.Attribute) -> Iterator[Finding]:
    above, taker = parent(node), call_given(node)
    is_unordered = isinstance(above, ast.For) or (taker and last_name(taker.func) == "len")
    if is_unordered or not is_standalone_before(node, "2.3") or not is_instance(node.value, MODEL):
        return
    model = Value(node.value)
    is_pretrained = any(
        call and ".applications." in str(call.name) for call in map(as_call, parts_of(model))
    )
    may_freeze = is_pretrained or is_in_code("trainable", module_of(node))
    if is_librarys(node) and (may_freeze or layers_in(model, "keras.layers.BatchNormalization")):
        new = code("{model}.trainable_weights + {model}.non_trainable_weights", model=model)
        message = "a model no longer lists its trainable weights first; join the two lists"
        fix = Fix(replace(node, new)) if is_pure(model) else None
        yield Finding(node, message, fix, silent=True)


def _has_statistics_first(cls: ast.ClassDef) -> bool:
    layers = [Call(node) for node in made_by_class(cls) if is_instance(node, LAYER)]
    weighted = [layer for layer in layers if not WEIGHTLESS.search(str(layer.name))]
    return any(layers_in(Value(x.node), "keras.layers.BatchNormalization") for x in weighted[:-1])
