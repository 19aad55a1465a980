"""An argument has a value that Keras 2 took, and that today's refuses or reads another way.

[The list of changes](../keras-changes.md) has them all. Where a conversion gives the old result,
the fix writes it.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_class
from codemods.edits import code, replace
from codemods.infer.calls import Call, calls_making
from codemods.infer.constants import constant, constants
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.rules.keras.layers.argument_value.rows import ROWS, rows_for
from codemods.rules.keras.layers.argument_value.tests import CONSTANT, constant_ranks
from codemods.syntax.tree import call_given

rule = Rule("argument-value", __doc__)


@rule.on_call(
    *{name for row in ROWS for name in row.callees if not is_class(name.rpartition(".")[0])}
)
@rule.on_method(
    *{name for row in ROWS for name in row.callees if is_class(name.rpartition(".")[0])}
)
def changed(call: Call) -> Iterator[Finding]:
    for row in rows_for(call.name or ""):
        given = call.arguments.get(row.parameter)
        if given is None or not row.test(given):
            continue
        era = era_of(call.node)
        if (era.before(row.before) or not row.silent) and not era.is_current:
            new = row.new(given) if callable(row.new) else row.new
            fix = Fix(replace(given, code(new, value=given))) if new else None
            yield Finding(given, row.message, fix, silent=row.silent, training_only=row.in_training)


@rule.on_application(CONSTANT)
def not_reshaped(node: ast.Call) -> Iterator[Finding]:
    shape = constant(Call(node).argument("shape", position=0))
    if isinstance(shape, tuple) and set(constant_ranks(Value(node.func))) - {len(shape)}:
        message = "a constant is no longer reshaped or padded to fit; give it this shape"
        yield from [Finding(node, message, silent=True)] if era_of(node).is_legacy else []


@rule.on_keyword("trainable")
def no_boolean(keyword: ast.keyword) -> Iterator[Finding]:
    flag, call = keyword.value, call_given(keyword.value)
    is_other = any(type(seen) is not bool for seen in constants(flag))
    if call and (is_other or calls_making(flag, "numpy.bool_")) and is_instance(call, LAYER):
        # The project's own classes may keep the argument to themselves.
        if Call(call).name and not era_of(flag).is_current:
            is_literal = isinstance(flag, ast.Constant)
            new = str(bool(*constants(flag))) if is_literal else code("bool({flag})", flag=flag)
            message = "trainable must now be True or False; convert it"
            yield Finding(flag, message, Fix(replace(flag, new)))
