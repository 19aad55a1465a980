"""The `kernel` of `Dense` and of convolutions, and `Embedding.embeddings`, are now read-only.

A subclass that makes its own kernel has to keep it in `_kernel`, where the base class looks. The
property also raises until the layer is built, so `build` reads `_kernel` as well.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import canonical
from codemods.domain.keras.custom_layers import layer_method
from codemods.edits import rename
from codemods.infer.models.instances import classes_of
from codemods.project.classes import Ancestor, derives_from, library_bases, own_ancestry
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import dotted, enclosing, walk

rule = Rule("kernel-property", __doc__)

OWNERS = {
    "kernel": [f"keras.layers.{n}" for n in ("Dense", "EinsumDense", "Conv1D", "Conv2D", "Conv3D")],
    "embeddings": ["keras.layers.Embedding"],
}


@rule.on_subclass(*(owner for owners in OWNERS.values() for owner in owners))
def in_subclass(cls: ast.ClassDef) -> Iterator[Finding]:
    name = next((name for name in OWNERS if has_property(cls, name)), None)
    if name is None or any(name in inner_scope(owner).bindings for owner in own_ancestry(cls)):
        return
    uses = [node for node in walk(cls, ast.Attribute) if dotted(node) == f"self.{name}"]
    if stores := [use for use in uses if isinstance(use.ctx, ast.Store)]:
        early = [use for use in uses if use in stores or layer_method(use, "__init__", "build")]
        fix = Fix(*(rename(use, f"_{name}") for use in early))
        yield Finding(stores[0], f"{name} is now read-only; set _{name}", fix)


def has_property(cls: Ancestor, name: str) -> bool:
    """`Conv2DTranspose` and its kin used to derive from these, but have a plain attribute."""
    return any(canonical(base) in map(canonical, OWNERS[name]) for base in library_bases(cls))


@rule.on_attribute(*OWNERS)
def from_outside(node: ast.Attribute) -> Iterator[Finding]:
    if not isinstance(node.ctx, ast.Store) or dotted(node.value) == "self":
        return
    cls = enclosing(node, ast.ClassDef) if dotted(node.value) == "self.layer" else None
    is_wrapped = cls and derives_from(cls, "keras.layers.Wrapper") and not era_of(cls).is_current
    if is_wrapped or any(has_property(c, node.attr) for c in classes_of(node.value) if c):
        step = (
            f"copy a value in with .{node.attr}.assign, or use the new weight in a call of your own"
        )
        yield Finding(node, f"{node.attr} is now read-only; {step}")
