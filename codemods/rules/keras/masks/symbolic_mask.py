"""`compute_mask` gets symbolic tensors in a functional model, and TensorFlow's ops refuse those.

Keras traces `call` with real tensors, but not `compute_mask`. The fix has it traced as well.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_class, plain
from codemods.edits import code, replace
from codemods.infer.models.instances import LAYER
from codemods.infer.models.symbolic import STATIC_RESULTS
from codemods.project.classes import own_method
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import walk

rule = Rule("symbolic-mask", __doc__)


@rule.on_subclass(LAYER)
def uses_tensorflow(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "compute_mask")
    if method is None or era_of(cls).is_current:
        return
    if "traced_mask" in map(support_name, method.decorator_list):
        return
    if any(_is_op(qualified(call.func) or "") for call in walk(method.body, ast.Call)):
        fix = Fix(replace(method, code("@$support.traced_mask\n{method}", method=method)))
        cause = "compute_mask now gets symbolic tensors, which TensorFlow's ops refuse"
        yield Finding(method, f"{cause}; use keras.ops in it", fix)


def _is_op(name: str) -> bool:
    is_static = name.rpartition(".")[2] in (*STATIC_RESULTS, "floatx") or ".nest." in name
    is_native = plain(name).startswith(("tensorflow.", "keras.backend."))
    return is_native and not is_static and not is_class(name)
