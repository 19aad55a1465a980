"""`model.layers` no longer lists the steps that operators and ops add to a model.

From TensorFlow 2.0 on, `x + y` or `tf.exp(x)` on a symbolic tensor became a layer and took up a
position. Today it does not, so an index past such a step picks another layer. Nothing raises.
MobileNetV3 and ConvNeXt have such steps. MobileNet and MobileNetV2 began with a padding layer up to
TensorFlow 2.3. The ResNet50 of Keras 2.2 had other names for its layers.
"""

import ast
import re
from collections.abc import Iterator, Sequence

from codemods.domain.keras.model_classes import kind_of
from codemods.domain.keras.op_layers import passes_an_op
from codemods.domain.keras.standalone import is_standalone_before
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constants
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Note, Rule
from codemods.syntax.tree import call_of, last_name, parent, statement_of, walk

rule = Rule("layer-index", __doc__)

OLD_RESNET = re.compile(
    r"(res|bn)\d[a-f]_branch\w+|(bn_)?conv1|(activation|add|max_pooling2d)_\d+|fc1000"
)


@rule.on_attribute("layers")
def subscript(layers: ast.Attribute) -> Iterator[Finding]:
    if isinstance(picked := parent(layers), ast.Subscript) and picked.value is layers:
        key = picked.slice
        ends = [key.lower, key.upper] if isinstance(key, ast.Slice) else [key]
        yield from shifted(picked, Value(layers.value), list(filter(None, ends)))


@rule.on_method("keras.Model.get_layer")
def by_index(call: Call) -> Iterator[Finding]:
    if (index := call.argument("index")) and call.receiver:
        yield from shifted(call.node, call.receiver, [index.node])


def shifted(place: ast.AST, model: Value, bounds: Sequence[ast.AST]) -> Iterator[Finding]:
    if not era_of(place).is_legacy:
        return
    indexes = [index for bound in bounds for index in constants(bound) if isinstance(index, int)]
    made = (call for call in map(as_call, infer(model)) if call)
    functional = (c for c in made if (kind_of(c.node.func) or "").endswith("Model"))
    for outputs in filter(None, (call.argument("outputs", position=1) for call in functional)):
        if any(passes_an_op(outputs, index) for index in indexes):
            cause = "this model's ops are no longer among its layers, so the index may pick another"
            yield Finding(place, f"{cause}; name the layer, and use get_layer", silent=True)
            return


@rule.on_call(when=lambda name: ".MobileNetV3" in name or ".ConvNeXt" in name)
def in_an_application(call: Call) -> Iterator[Finding]:
    members = (m for m in map(parent, uses(call.node)) if isinstance(m, ast.Attribute))
    for member in members if era_of(call.node).is_legacy else ():
        if member.attr == "layers" and isinstance(parent(member), ast.Subscript):
            cause = "this network now lists fewer layers, so a position means another one"
            yield Finding(member, f"{cause}; find the layer in summary()", silent=True)
        elif member.attr == "get_layer" and (lookup := call_of(member)) and lookup.args:
            if any(str(name).startswith("Conv") for name in constants(lookup.args[0])):
                yield Finding(lookup.args[0], "this layer's name is now in lower case; write it so")


@rule.on_call("keras.applications.MobileNet", "keras.applications.MobileNetV2")
def after_the_padding(call: Call) -> Iterator[Finding]:
    members = (m for m in map(parent, uses(call.node)) if isinstance(m, ast.Attribute))
    for member in members if era_of(call.node).before("2.4") else ():
        picked, lookup = parent(member), as_call(call_of(member))
        places: list[ast.AST | Value | None] = []
        if member.attr == "layers" and isinstance(picked, ast.Subscript):
            key = picked.slice
            places += [key.lower, key.upper] if isinstance(key, ast.Slice) else [key]
        elif member.attr == "get_layer" and lookup:
            places.append(lookup.argument("index"))
        is_counted = member.attr == "layers" and last_name(getattr(picked, "func", member)) == "len"
        if any(map(counts_from_the_start, filter(None, places))):
            cause = "this network has lost its second layer, a padding, so the later ones move up"
            yield Finding(member, f"{cause}; count one fewer, or go by name", silent=True)
        elif is_counted:
            yield Note(member, "this network has lost a padding layer; expect one layer fewer")


def counts_from_the_start(index: ast.AST | Value) -> bool:
    return any(isinstance(number, int) and number > 0 for number in constants(index))


@rule.on_call(*(f"keras.applications.{name}" for name in ("InceptionV3", "Xception", "ResNet50")))
def listed_by_name(call: Call) -> Iterator[Finding]:
    """`keras_applications` numbered from 1, and its ResNet50 was another port of the network."""
    if not is_standalone_before(call.node, "2.3"):
        return
    is_resnet = call.calls("keras.applications.ResNet50")
    for member in (m for m in map(parent, uses(call.node)) if isinstance(m, ast.Attribute)):
        lookup = as_call(call_of(member)) if member.attr == "get_layer" else None
        names = constants(lookup.argument("name", position=0)) if lookup else []
        if is_resnet and any(OLD_RESNET.fullmatch(str(name)) for name in names):
            cause = "ResNet50's layers now have names like conv5_block3_out"
            yield Finding(member, f"{cause}; find this one in summary()")
        elif member.attr == "layers":
            if "name" in (read.attr for read in walk(statement_of(member), ast.Attribute)):
                yield Note(member, "this network's layers now have other names; see summary()")
