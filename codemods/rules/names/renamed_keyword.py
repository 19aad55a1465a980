"""A keyword argument has a new name, or has gone without ever having changed a result."""

from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.placement import is_pure
from codemods.api.moves import current_name, keyword_changes, rejects_keyword
from codemods.edits import drop_argument, name_argument
from codemods.rule import Finding, Fix, Rule

rule = Rule("renamed-keyword", __doc__, generic=True)

NO_EFFECT = "working out the dropped argument has no side effect"


@rule.on_call()
@rule.on_method()
def renamed(call: Call) -> Iterator[Finding]:
    if not call.node.keywords or call.name is None:
        return
    changes, today = keyword_changes(call.name), current_name(call.name)
    for argument in call.written:
        old = argument.keyword
        if old is None or old not in changes or not rejects_keyword(today, old):
            continue
        at, function = argument.written, call.name.rpartition(".")[2]
        if not changes[old]:
            fix = Fix(drop_argument(argument), assumes=None if is_pure(argument) else NO_EFFECT)
            yield Finding(at, f"{function} no longer takes {old}; remove it", fix)
        elif call.argument(changes[old]) is None:
            fix = Fix(name_argument(argument, changes[old]))
            yield Finding(at, f"{function} no longer takes {old}; pass {changes[old]}", fix)
