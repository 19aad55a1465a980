"""`hinge` and `squared_hinge` now turn labels of 0 into -1.

Standalone Keras up to 2.2 took labels as they came, so a 0 added a constant and gave no gradient.
With one-hot or 0/1 labels the loss and the training both change. The fix keeps the old function.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import assumed_model, on_model
from codemods.domain.keras.outputs import leaves
from codemods.domain.keras.settings import serves_only
from codemods.domain.keras.standalone import is_standalone_before
from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constants
from codemods.project.mentions import is_in_code
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of, parent

rule = Rule("hinge-labels", __doc__)

NAMES = ("hinge", "squared_hinge")
MESSAGE = "{} now turns labels of 0 into -1; if yours hold zeros, use a function that does not"


@rule.on_reference(*(f"keras.{home}.{name}" for home in ("losses", "metrics") for name in NAMES))
def as_function(reference: Reference) -> Iterator[Finding]:
    node, name = reference.node, reference.name.rpartition(".")[2]
    if isinstance(node, ast.expr) and is_standalone_before(node, "2.3"):
        fix = Fix(replace(node, code(f"$support.{name}")))
        is_loss = getattr(parent(node), "arg", None) == "loss"
        yield Finding(node, MESSAGE.format(name), fix, silent=True, training_only=is_loss)


@rule.on_method(".compile")
def as_string(written: Call) -> Iterator[Finding]:
    is_named = any(is_in_code(name, module_of(written.node)) for name in NAMES)
    call = on_model(written) if is_named and is_standalone_before(written.node, "2.3") else None
    if call is None:
        return
    given = filter(None, map(call.argument, ("loss", "metrics", "weighted_metrics")))
    for argument, leaf in ((one, leaf) for one in given for leaf in leaves(one)):
        is_loss = argument == call.argument("loss")
        for name in (name for name in constants(leaf) if name in NAMES):
            fix = Fix(replace(leaf, code(f"$support.{name}")), assumes=assumed_model(written))
            can_fix = isinstance(leaf.node, ast.Constant) and serves_only(leaf.node, call.node)
            mend = fix if can_fix else None
            yield Finding(leaf, MESSAGE.format(name), mend, silent=True, training_only=is_loss)
