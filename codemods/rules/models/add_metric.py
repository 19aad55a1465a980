"""`self.add_metric` in a layer or a model's `call` now raises.

Keras 2 kept a running mean under that name. The class gets a `keras.metrics.Mean` of its own, which
`call` updates and `fit` logs as before.
"""

import ast
import re
from collections.abc import Iterator

from codemods.analysis.calls import Call, as_call, calls_making
from codemods.analysis.classes import (
    class_of_self,
    derives_from,
    find_method,
    own_method,
    self_parameter,
)
from codemods.analysis.constants import constant
from codemods.analysis.era import era_of
from codemods.analysis.instances import LAYER, METRIC, is_instance
from codemods.analysis.symbolic import is_symbolic
from codemods.analysis.tree import (
    contains,
    dotted,
    function_of,
    module_of,
    own_nodes,
    parent,
)
from codemods.analysis.values import Value, origins
from codemods.edits import Edit, Quoted, code, insert_after, insert_before, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("add-metric", __doc__)

CAUSE = "add_metric now raises"
NEW_INIT = """
def __init__(self, *args, **kwargs):
    super().__init__(*args, **kwargs)
"""


@rule.on_method(".add_metric")
def in_a_layer(call: Call) -> Iterator[Finding]:
    method = function_of(call.node)
    this = self_parameter(method) if method else None
    cls = class_of_self(this) if this else None
    value = call.argument("value", position=0)
    if not (cls and this and value and derives_from(cls, LAYER)) or find_method(cls, "add_metric"):
        return
    if dotted(call.node.func) != f"{this.arg}.add_metric":
        return
    if is_symbolic(value) and getattr(method, "name", None) != "call":
        return
    if is_metric_result(value):
        statement = parent(call.node)
        fix = (
            Fix(replace(statement, value))
            if isinstance(statement, ast.Expr) and isinstance(value.node, ast.Call)
            else None
        )
        yield Finding(call, f"{CAUSE}; remove it, as a metric that is an attribute is logged", fix)
        return
    name = constant(call.argument("name", position=2 if era_of(call.node).before("2.3") else 1))
    fix = tracked(call, cls, this.arg, value, name) if isinstance(name, str) else None
    yield Finding(call, f"{CAUSE}; update a keras.metrics.Mean that __init__ makes", fix)


def is_metric_result(value: Value) -> bool:
    """Whether this is `self.accuracy(...)`, which Keras 2 logged as it was, without averaging."""
    calls = filter(None, map(as_call, origins(value)))
    return any(is_instance(call.at(call.node.func), METRIC) for call in calls)


def tracked(call: Call, cls: ast.ClassDef, this: str, value: Value, name: str) -> Fix | None:
    attribute = re.sub(r"\W+|^(?=\d)", "_", name) + "_mean"
    update = code(f"{this}.{attribute}.update_state({{value}})", value=value)
    edits = [replace(call, update)]
    made = [
        a
        for a in module_of(cls).attributes(attribute)
        if contains(cls, a) and isinstance(a.ctx, ast.Store)
    ]
    if made:
        return Fix(*edits) if all(calls_making(a, "keras.metrics.Mean") for a in made) else None
    if (creation := created(cls, attribute, name)) is None:
        return None
    return Fix(*edits, creation)


def created(cls: ast.ClassDef, attribute: str, name: str) -> Edit | None:
    mean = code("$keras.metrics.Mean(name={name})", name=Quoted(name))
    init = own_method(cls, "__init__")
    if init is None:
        first = next(s for s in cls.body if isinstance(s, ast.FunctionDef))
        return insert_before(
            first, code(f"{NEW_INIT}    self.{attribute} = {{mean}}\n\n", mean=mean)
        )
    this = self_parameter(init)
    if this is None or own_nodes(init, ast.Return):
        return None
    return insert_after(init.body[-1], code(f"{this.arg}.{attribute} = {{mean}}", mean=mean))
