"""The name of a layer, model or weight can no longer hold a slash.

The fix writes `_` for it, also where the same name is looked up. It is unsafe, since names also
live in weight files and in the keys of logs.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_class, is_keras
from codemods.domain.keras.custom_layers import layer_method
from codemods.domain.keras.names import fixed_text, with_slashes
from codemods.edits import Edit, code, replace
from codemods.infer.calls import Call
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import contains, module_of, parent, text_of

rule = Rule("slash-in-name", __doc__)

CAUSE = "a name can no longer hold a slash"
ASSUMES = "no weight file that is loaded by name, and no log key, relies on the old name"


@rule.on_keyword("name")
def given(node: ast.keyword) -> Iterator[Finding]:
    owner = parent(node)
    if not isinstance(owner, ast.Call) or is_op(owner) or not with_slashes(Value(node.value)):
        return
    call = Call(owner)
    is_chained = call.method == "__init__" and layer_method(owner, "__init__")
    is_layer = is_chained or is_instance(call, LAYER) or is_layer_function(call)
    if call.method == "add_weight" or is_layer:
        edits = [*without_slashes(node.value), *same_keys(node.value)]
        yield Finding(node, f"{CAUSE}; write _ instead", Fix(*edits, assumes=ASSUMES))


@rule.on_method(".get_layer")
def looked_up(call: Call) -> Iterator[Finding]:
    name = call.argument("name", position=0)
    if name and with_slashes(name):
        fix = Fix(*without_slashes(name.node), assumes=ASSUMES)
        yield Finding(name, f"{CAUSE}; look for it with _ instead", fix)


def is_op(call: ast.Call) -> bool:
    """Most names go to TensorFlow's own functions, and need not be traced."""
    name = qualified(call.func)
    return name is not None and not is_keras(name) and not is_class(name)


def is_layer_function(call: Call) -> bool:
    return call.calls("keras.Input") or "keras.layers." in (call.name or "")


def without_slashes(name: ast.AST) -> list[Edit]:
    """Literals from elsewhere may serve as paths too, so those are left as they are."""
    found = with_slashes(Value(name))
    if all(contains(name, n) and text_of(n).count("/") == fixed_text(n).count("/") for n in found):
        return [replace(literal, text_of(literal).replace("/", "_")) for literal in found]
    return [replace(name, code('{name}.replace("/", "_")', name=name))]


def same_keys(name: ast.expr) -> list[Edit]:
    """The dict keys and comparisons that spell the same name, as a dict of losses does."""
    if not isinstance(name, ast.Constant):
        return []
    home = module_of(name)
    modules = home.project.mentioning(str(name.value).partition("/")[0], near=home) or [home]
    same = (literal for module in modules for literal in module.literals(str(name.value)))
    keys = (c for c in same if isinstance(parent(c), ast.Dict | ast.Compare | ast.Subscript))
    return [replace(key, text_of(key).replace("/", "_")) for key in keys]
