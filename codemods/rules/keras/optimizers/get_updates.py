"""A custom optimizer of standalone Keras does its work in `get_updates`, which is never called.

The fix gives it a base class that calls the method for each step. Each `K.update(x, value)` becomes
the pair `(x, value)`, so that every formula still sees the values from before the step.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.standalone import imports_tf_keras
from codemods.edits import Edit, code, replace
from codemods.infer.calls import Call
from codemods.infer.models.instances import OPTIMIZER
from codemods.infer.placement import is_pure
from codemods.project.classes import find_method, own_ancestry, own_method, subclasses
from codemods.project.names import refers_to
from codemods.project.support_code.copies import is_support
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import dotted, last_name, module_of, parent, walk

rule = Rule("get-updates", __doc__)

MESSAGE = (
    "get_updates is never called; make the slots in build, and do the update in "
    "update_step(gradient, variable, learning_rate)"
)
ASSUMES = (
    "each update is meant to read the values from before the step, which a graph left to chance"
)
NEXT_VALUE = {
    **dict.fromkeys(("update", "assign"), "({x}, {value})"),
    **dict.fromkeys(("update_add", "assign_add"), "({x}, {x} + {value})"),
    **dict.fromkeys(("update_sub", "assign_sub"), "({x}, {x} - {value})"),
}
OTHER_WAYS = {"control_dependencies", "group", "gradients", "get_updates", "moving_average_update"}


@rule.on_subclass(OPTIMIZER)
def never_called(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "get_updates")
    if method is None or find_method(cls, "update_step") or any(map(is_support, own_ancestry(cls))):
        return
    if find_method(cls, "_resource_apply_dense"):
        return
    roots = [base for base in cls.bases if refers_to(base, OPTIMIZER)]
    calls = [Call(node) for node in walk(cls, ast.Call) if last_name(node.func) in NEXT_VALUE]
    pairs = [as_pair(call) for call in calls if is_update(call)]
    fix = None
    if roots and pairs and all(pairs) and is_plain(cls, method):
        bases = [replace(root, code("$support.UpdatesOptimizer")) for root in roots]
        fix = Fix(*bases, *filter(None, pairs), assumes=ASSUMES)
    own = [a for a in walk(cls, ast.Attribute) if dotted(a.value) == "self"]
    yield Finding(method, MESSAGE, fix, covers=own)


def is_update(call: Call) -> bool:
    """A dict has an `update` too."""
    return call.method != "update" or call.calls("keras.backend.update")


def as_pair(call: Call) -> Edit | None:
    """The pair for an update that does nothing but go into a list."""
    is_function = len(call.node.args) == 2
    parts = [*filter(None, [None if is_function else call.receiver]), *call.written]
    above = parent(call.node)
    is_appended = isinstance(above, ast.Call) and last_name(above.func) == "append"
    if len(parts) != 2 or not is_pure(parts[0]):
        return None
    new = code(NEXT_VALUE[last_name(call.node.func) or ""], x=parts[0], value=parts[1])
    return replace(call, new) if is_appended or isinstance(above, ast.List | ast.ListComp) else None


def is_plain(cls: ast.ClassDef, method: ast.FunctionDef) -> bool:
    """Whether the loss serves only to get the gradients, and no other optimizer takes part."""
    if len(method.args.args) != 3 or imports_tf_keras(module_of(cls)):
        return False
    takers = (parent(read) for read in reads_of(method.args.args[1]))
    only_gradients = all(
        isinstance(call, ast.Call) and dotted(call.func) == "self.get_gradients" for call in takers
    )
    family = [cls, *subclasses(cls)]
    is_overridden = any(own_method(member, "get_gradients") for member in family)
    is_overridden |= any(own_method(member, "get_updates") for member in family[1:])
    called = {last_name(call.func) for call in walk(cls, ast.Call)}
    return only_gradients and not is_overridden and not called & OTHER_WAYS
