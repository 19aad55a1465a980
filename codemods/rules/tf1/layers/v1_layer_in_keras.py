"""A layer of `tf.layers` or slim is used in a Keras model or in eager code.

Support code keeps these layers working in graphs. Keras would not see their variables, so it would
neither train nor save them. A class with a namesake in `keras.layers` can become that one.
"""

from collections.abc import Iterator

from codemods.api.carried import Piece, carried
from codemods.api.snapshot import TODAY
from codemods.domain.graphs.support_uses import is_beside_keras
from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constants
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of

rule = Rule("v1-layer-in-keras", __doc__)

ASSUMPTION = "no checkpoint, variable scope or collection relies on this layer's variables"


@rule.on_reference(when=carried)
def beside_keras(reference: Reference) -> Iterator[Finding]:
    name = carried(reference.name)
    if name is None or not reference.missing or not is_beside_keras(reference):
        return
    twin, node = f"tensorflow.keras.layers.{name.removeprefix('Scoped')}", call_of(reference.node)
    cause = f"{reference.name} is gone, and its stand-in serves only graphs"
    if not TODAY.has(twin):
        yield Finding(reference.node, f"{cause}; make a Keras layer once, and call that here")
    else:
        is_same = node is not None and means_the_same(Call(node), Piece(name), twin)
        fix = Fix(replace(reference.node, code(f"${twin}")), assumes=ASSUMPTION)
        yield Finding(reference.node, f"{cause}; use {twin}", fix if is_same else None)


def means_the_same(call: Call, piece: Piece, twin: str) -> bool:
    symbol = TODAY.get(twin)
    old, new, count = piece.old_signature, symbol and symbol.signature, len(call.node.args)
    # Keras's batch normalization freezes differently, and feeds another variance to its average.
    if not old or not new or call.unpacks or twin.endswith("BatchNormalization"):
        return False
    given = call.arguments.items()
    if any(key.endswith("_initializer") and None in constants(value) for key, value in given):
        return False
    keywords = (keyword.arg or "" for keyword in call.node.keywords)
    is_known = all(new.names(key) or key in ("name", "trainable", "dtype") for key in keywords)
    return is_known and old.positional[:count] == new.positional[:count]
