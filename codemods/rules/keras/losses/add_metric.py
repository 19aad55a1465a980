"""`self.add_metric` in a layer, or in a model's `call`, now raises.

Keras 2 kept a running mean under that name. The class gets a `keras.metrics.Mean` of its own, which
`call` updates and `fit` logs as before.
"""

import ast
import re
from collections.abc import Iterator

from codemods.edits import Edit, code, delete, insert_after, insert_before, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER, METRIC, is_instance
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.classes import find_method, own_method, self_parameter
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import dotted, function_of, module_of, own_nodes, parent, walk

rule = Rule("add-metric", __doc__)

CAUSE = "add_metric now raises"
NEW_INIT = ["def __init__(self, *args, **kwargs):", "super().__init__(*args, **kwargs)"]


@rule.on_subclass(LAYER)
def in_a_layer(cls: ast.ClassDef) -> Iterator[Finding]:
    if not module_of(cls).attributes("add_metric") or find_method(cls, "add_metric"):
        return
    averaged: dict[Call, str] = {}
    for call in (Call(c) for c in walk(cls, ast.Call) if dotted(c.func) == "self.add_metric"):
        value = call.argument("value", position=0)
        name = constant(call.argument("name", position=1 + era_of(cls).before("2.3")))
        if value and is_symbolic(value) and getattr(function_of(call.node), "name", "") != "call":
            continue  # This is a functional model's, which add-loss handles.
        if value and infer(value).may(is_metric_result):
            step = "remove it, as a metric that is an attribute is logged by itself"
            yield Finding(call, f"{CAUSE}; {step}", without_the_call(call, value))
        elif value and isinstance(name, str) and re.fullmatch(r"[\w./ -]+", name):
            averaged[call] = name
        else:
            yield Finding(call, f"{CAUSE}; make a keras.metrics.Mean for each name in __init__")
    # One fix serves the whole class, as they may all need the same new `__init__`.
    fix = with_trackers(cls, averaged) if averaged else None
    for call in averaged:
        yield Finding(call, f"{CAUSE}; update a keras.metrics.Mean that __init__ makes", fix)


def is_metric_result(value: Value) -> bool:
    """Whether this is `self.accuracy(...)`, which Keras 2 logged as it was, without averaging."""
    call = as_call(value)
    return call is not None and is_instance(call.at(call.node.func), METRIC)


def without_the_call(call: Call, value: Value) -> Fix | None:
    statement = parent(call.node)
    if not isinstance(statement, ast.Expr) or not infer(value).must(is_metric_result):
        return None
    return Fix(delete(statement) if is_pure(value) else replace(call, value))


def with_trackers(cls: ast.ClassDef, names: dict[Call, str]) -> Fix | None:
    trackers = {name: re.sub(r"\W+|^(?=\d)", "_", name) + "_tracker" for name in names.values()}
    is_taken = any(a.attr in trackers.values() for a in walk(cls, ast.Attribute))
    lines = [f'self.{trackers[name]} = $keras.metrics.Mean(name="{name}")' for name in trackers]
    creation = created(cls, lines)
    if creation is None or is_taken or len({*trackers.values()}) < len(trackers):
        return None
    updates = (
        replace(call, code(f"self.{trackers[name]}.update_state({{v}})", v=value))
        for call, name in names.items()
        if (value := call.argument("value", position=0))
    )
    return Fix(creation, *updates)


def created(cls: ast.ClassDef, lines: list[str]) -> Edit | None:
    init = own_method(cls, "__init__")
    if init is None:
        first = next(s for s in cls.body if isinstance(s, ast.FunctionDef))
        return insert_before(first, code("\n    ".join([*NEW_INIT, *lines])))
    this = self_parameter(init)
    if this is None or this.arg != "self" or own_nodes(init, ast.Return):
        return None
    return insert_after(init.body[-1], code("\n".join(lines)))
