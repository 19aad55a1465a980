"""`tf.layers`, slim, `HParams` and their kin are gone, even from `compat.v1`.

Keras's layers are no substitute in a graph: they ignore `reuse`, name their variables differently,
and add nothing to `UPDATE_OPS` or the regularization losses. The fix copies equivalents into the
project's `tf_legacy.py`, so old checkpoints still restore. See `docs/tensorflow-1.md`.
"""

import ast
import re
from collections.abc import Iterator

from codemods.api.carried import carried
from codemods.domain.graphs.cells import reaches_keras
from codemods.domain.graphs.relocation import is_caused_elsewhere, mentions_of
from codemods.domain.graphs.support_uses import is_beside_keras, is_from_tensorflow_2
from codemods.edits import add_argument, code, replace, retarget_import
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.project.references import Reference, references
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import call_of, last_name, module_of, parent, scope_of

rule = Rule("support-code", __doc__)

SAME_AS_KERAS = ("Adagrad", "Ftrl", "SGD")


@rule.on_reference(when=carried)
def gone(reference: Reference) -> Iterator[Finding]:
    node, name = reference.node, carried(reference.name)
    if not reference.missing or is_caused_elsewhere(reference) or is_from_tensorflow_2(reference):
        return
    if not isinstance(node, ast.alias) and carried(reference.imported):
        return  # A member, such as `ModeKeys.TRAIN`, of a class whose import is changed.
    mentions = {node, *mentions_of(reference)}
    modules = {module_of(mention) for mention in mentions}
    found = (r for module in modules for r in references(module) if r.node in mentions)
    is_cell = re.search("Cell|Wrapper|Scoped", name or "")
    if any(is_beside_keras(use) or (is_cell and reaches_keras(use.node)) for use in found):
        return
    if isinstance(node, ast.alias):
        edit = retarget_import(node, f"support.{name}")
    else:
        edit = replace(node, code(f"$support.{name}"))
    message = f"{reference.name} is gone; use {name} from tf_legacy.py"
    yield Finding(node, message, Fix(edit), covers=list(mentions))


@rule.on_reference("tensorflow.layers", "tensorflow.nn.rnn_cell")
def emptied_module(reference: Reference) -> Iterator[Finding]:
    """These modules still exist, so nothing else tells that what is looked up in them is gone."""
    node, above = reference.node, parent(reference.node)
    is_alias = isinstance(above, ast.Assign) and all(map(is_bound_once, above.targets))
    is_test = isinstance(above, ast.Call) and last_name(above.func) in ("hasattr", "dir")
    is_told = isinstance(node, ast.Name) and len(definitions(node)) > 1
    if not (isinstance(node, ast.alias) or is_alias or is_test or is_told):
        cause = f"{reference.name} has lost its contents, and is handed on here as a whole"
        yield Finding(node, f"{cause}; spell out each name that is used, and run tfmod again")


def is_bound_once(target: ast.expr) -> bool:
    return isinstance(target, ast.Name) and len(scope_of(target).bindings.get(target.id, [])) == 1


@rule.on_reference(when=carried)
def later_canned_estimator(reference: Reference) -> Iterator[Finding]:
    node = call_of(reference.node)
    if node is None or not is_from_tensorflow_2(reference) or (call := Call(node)).unpacks:
        return
    optimizers = (given for name, given in call.arguments.items() if name.endswith("optimizer"))
    # From the seventh on, the positions differ between the versions.
    if len(node.args) < 7 and all(constant(given) in SAME_AS_KERAS for given in optimizers):
        name = carried(reference.name)
        fix = Fix(replace(node.func, code(f"$support.{name}")), add_argument(call, "version", "2"))
        message = f"{reference.name} is gone; use {name} from tf_legacy.py, with version=2"
        yield Finding(node.func, message, fix)
