"""The image orderings "tf" and "th" of Keras 1 are gone. They are today's data formats."""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_keras
from codemods.edits import Quoted, Text, code, name_argument, replace
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER, is_instance
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import parent

rule = Rule("dim-ordering", __doc__)

FORMATS = {"tf": "channels_last", "th": "channels_first"}
MODULES = ("keras.backend", "keras.backend.common")
CURRENT = "$tensorflow.keras.backend.image_data_format()"


@rule.on_call(*(f"{module}.image_dim_ordering" for module in MODULES))
def read(call: Call) -> Iterator[Finding]:
    match parent(call.node):
        case ast.Compare(comparators=[ast.Constant(value="tf" | "th") as old]):
            fix = Fix(replace(call, code(CURRENT)), replace(old, Quoted(FORMATS[str(old.value)])))
        case _:
            fix = Fix(replace(call, code(f'"tf" if {CURRENT} == "channels_last" else "th"')))
    yield Finding(call, "image_dim_ordering is gone; use image_data_format", fix)


@rule.on_call(*(f"{module}.set_image_dim_ordering" for module in MODULES))
def write(call: Call) -> Iterator[Finding]:
    if old := call.argument("dim_ordering", position=0):
        setting = code("$tensorflow.keras.backend.set_image_data_format({new})", new=as_format(old))
        message = "set_image_dim_ordering is gone; use set_image_data_format"
        yield Finding(call, message, Fix(replace(call, setting)))


@rule.on_call(when=is_keras)
def layer_option(call: Call) -> Iterator[Finding]:
    if not any(keyword.arg == "dim_ordering" for keyword in call.node.keywords):
        return
    old = call.arguments["dim_ordering"]
    if is_instance(call, LAYER):
        new = FORMATS.get(constant(old))
        fix = Fix(name_argument(old, "data_format"), replace(old, Quoted(new))) if new else None
        yield Finding(old, f"dim_ordering is gone; pass data_format, as in {FORMATS}", fix)


def as_format(ordering: Argument) -> Text:
    if known := FORMATS.get(constant(ordering)):
        return Quoted(known)
    return code('"channels_last" if {ordering} == "tf" else "channels_first"', ordering=ordering)
