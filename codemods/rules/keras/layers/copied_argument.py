"""A layer's `call` now gets a copy of each list and dict, so what it puts there is lost.

That silently breaks the usual cache of a decoder, `cache["k"] = k`, and a list in which layers
collect their results, or from which they `pop` their skip connections. Return the new entries, and
store them in the caller.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.custom_layers import is_filled, layer_method
from codemods.infer.models.instances import LAYER
from codemods.infer.uses import uses
from codemods.project.classes import own_method
from codemods.project.era import era_of
from codemods.rule import Finding, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import enclosing, parent

rule = Rule("copied-argument", __doc__)


@rule.on_subclass(LAYER)
def filled(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "call")
    if method is None or not era_of(cls).is_legacy:
        return
    for parameter in [*method.args.args[2:], *method.args.kwonlyargs]:
        if any(enclosing(r, ast.Return) and not is_indexed(r) for r in reads_of(parameter)):
            continue
        # A sublayer that fills its own copy is reported by itself.
        own = (use for use in uses(parameter) if layer_method(use, "call") in (method, None))
        if use := next(filter(is_filled, own), None):
            cause = f"call now gets a copy of {parameter.arg}, so the caller never sees this change"
            yield Finding(use, f"{cause}; return it, and store it there", silent=True)


def is_indexed(read: ast.Name) -> bool:
    return isinstance(parent(read), ast.Subscript | ast.Attribute)
