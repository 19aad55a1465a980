"""A TensorFlow 1 function is gone, and a short native call computes the same.

`tf.to_float(x)` is `tf.cast(x, tf.float32)`, and `tf.assign(v, x)` is `v.assign(x)`, which also
works for Keras 3's variables. The `[native]` table has the rest.
"""

import ast
import re
from collections.abc import Iterator

from codemods.api.moves import rows
from codemods.domain.graphs.compat_v1 import is_tf1_call
from codemods.domain.graphs.graph_mode import builds_a_graph, programs_of
from codemods.edits import code, delete, replace
from codemods.infer.calls import Call
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of, parent

rule = Rule("native-call", __doc__)


@rule.on_call(*rows("native"))
def native(call: Call) -> Iterator[Finding]:
    template = rows("native").get(call.name or "")
    if template is None or call.unpacks or not is_tf1_call(call):
        return
    if set(re.findall(r"{(\w+)}", template)) == call.arguments.keys():
        shown = re.sub(r"[{}]", "", template).replace("$tensorflow", "tf")
        fix = Fix(replace(call, code(template, **call.arguments)))
        yield Finding(call, f"{call.name} is gone; write {shown}", fix)


@rule.on_call("tensorflow.enable_eager_execution")
def eager_already(call: Call) -> Iterator[Finding]:
    statement, module = parent(call.node), module_of(call.node)
    if not isinstance(statement, ast.Expr) or call.written or not is_tf1_call(call):
        return
    # Beside variable scopes and the like, the call is what shows that the program is eager.
    files = (module.project.module(path) for p in programs_of(module) for path in p.files)
    if not any(map(builds_a_graph, filter(None, files))):
        yield Finding(call, "eager execution is now always on; remove this", Fix(delete(statement)))
