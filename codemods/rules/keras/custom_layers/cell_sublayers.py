"""An RNN no longer traces its cell to connect a model, so the cell's sublayers stay unbuilt.

They have no weights until the first batch, and whatever is set, loaded or counted before then
misses them. The fix has the cell's `build` trace one step.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import canonical
from codemods.domain.graphs.cells import reaches_keras
from codemods.domain.keras.custom_layers import leaves_weights_unbuilt
from codemods.edits import code, insert_after, insert_before
from codemods.infer.models.instances import LAYER
from codemods.project.classes import find_method, library_bases, own_ancestry, own_method
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import dotted, module_of, own_nodes, walk

rule = Rule("cell-sublayers", __doc__)

BUILD = """
    def build(self, input_shape):
        $support.build_sublayers(self, input_shape)
"""


@rule.on_subclass(LAYER)
def unbuilt(cls: ast.ClassDef) -> Iterator[Finding]:
    call = own_method(cls, "call")
    if call is None or len(call.args.args) < 3 or not era_of(cls).is_legacy:
        return
    if call.args.args[2].arg in ("training", "mask"):
        return  # A cell takes its states there.
    if not is_cell(cls) or not leaves_weights_unbuilt(cls) or not is_given_to_rnn(cls):
        return
    if any(support_name(c.func) == "build_sublayers" for c in walk(own_ancestry(cls), ast.Call)):
        return
    cause = "an RNN no longer builds its cell's sublayers, so they have no weights until it runs"
    yield Finding(cls, f"{cause}; build them in the cell's build", traced(cls, call), silent=True)


def is_cell(cls: ast.ClassDef) -> bool:
    family = own_ancestry(cls)
    stored = (a for a in walk(family, ast.Attribute) if isinstance(a.ctx, ast.Store))
    is_stored = any(dotted(attribute) == "self.state_size" for attribute in stored)
    return is_stored or any("state_size" in inner_scope(member).bindings for member in family)


def is_given_to_rnn(cls: ast.ClassDef) -> bool:
    """A cell that is only stepped by hand is built by its first call, as it always was."""
    return is_in_code("RNN", module_of(cls)) and reaches_keras(cls)


def traced(cls: ast.ClassDef, call: ast.FunctionDef) -> Fix | None:
    """A `build` that is inherited, or that changes its parameter or returns, takes a person."""
    build = own_method(cls, "build")
    if build is None:
        is_plain = all(canonical(base) == canonical(LAYER) for base in library_bases(cls))
        is_first = is_plain and not find_method(cls, "build")
        return Fix(insert_before(call, code(BUILD))) if is_first else None
    this, *shape = (parameter.arg for parameter in build.args.args[:2])
    stored = {name.id for name in walk(build, ast.Name) if isinstance(name.ctx, ast.Store)}
    if not shape or shape[0] in stored or own_nodes(build, ast.Return):
        return None
    return Fix(insert_after(build.body[-1], code(f"$support.build_sublayers({this}, {shape[0]})")))
