"""A metric's `result` that returns one of its variables now hands out that very variable.

Keras 2 made a tensor of it. A result that is kept now changes with each update, and is zero after
`reset_state`.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import calls_named
from codemods.edits import code, replace
from codemods.infer.models.instances import METRIC, classes_of
from codemods.infer.models.kinds import Kind, must_be
from codemods.project.classes import own_method
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_given, last_name, module_of, own_nodes, parent

rule = Rule("metric-result", __doc__)


@rule.on_subclass(METRIC)
def live_variable(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "result")
    returned = (one.value for one in own_nodes(method, ast.Return)) if method else ()
    for value in (one for one in returned if isinstance(one, ast.Attribute)):
        if must_be(value, Kind.VARIABLE) and is_kept(cls) and era_of(cls).is_legacy:
            fix = Fix(replace(value, code("$tensorflow.convert_to_tensor({v})", v=value)))
            message = "a result that is kept now changes with the metric; return a tensor"
            yield Finding(value, message, fix, silent=True)


def is_kept(cls: ast.ClassDef) -> bool:
    for call in calls_named(module_of(cls), "result"):
        taker = call_given(call.node)
        is_stored = isinstance(parent(call.node), ast.Assign | ast.Dict | ast.Tuple | ast.Return)
        if is_stored or (taker and last_name(taker.func) == "append"):
            if call.receiver and cls in classes_of(call.receiver):
                return True
    return False
