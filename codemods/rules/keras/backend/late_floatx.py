"""`set_floatx` no longer bears on layers, once any layer has been made.

The first layer fixes the global dtype policy. The fix sets that too.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_keras, plain
from codemods.edits import code, insert_after
from codemods.infer.calls import Call
from codemods.infer.placement import is_pure
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.references import references
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, enclosing, module_of, parent, position, scope_of

rule = Rule("late-floatx", __doc__)

MAKERS = ("keras.layers.", "keras.applications.", "keras.Input", "keras.models.", "keras.Sequ")
POLICIES = ("set_dtype_policy", "set_global_policy", "set_policy")


@rule.on_call("keras.backend.set_floatx")
def after_a_layer(call: Call) -> Iterator[Finding]:
    home, dtype = module_of(call.node), call.argument("value")
    if dtype is None or any(is_in_code(word, home) for word in POLICIES):
        return
    earlier = [
        plain(found.name)
        for found in references(home)
        if is_keras(found.name) and call_of(found.node) and runs_before(found.node, call.node)
    ]
    is_late = any(name.startswith(MAKERS) or name.endswith("set_floatx") for name in earlier)
    if (is_late or enclosing(call.node, ast.For)) and era_of(call.node).is_legacy:
        new = code("$keras.config.set_dtype_policy({dtype})", dtype=dtype)
        can_fix = is_pure(dtype) and isinstance(parent(call.node), ast.Expr)
        message = "later layers now keep the dtype of the first; set the dtype policy too"
        yield Finding(call, message, Fix(insert_after(call, new)) if can_fix else None, silent=True)


def runs_before(node: ast.AST, call: ast.Call) -> bool:
    return scope_of(node) is scope_of(call) and position(node) < position(call)
