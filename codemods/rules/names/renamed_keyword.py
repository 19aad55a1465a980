"""A keyword argument has a new name, or has gone without ever having changed a result.

That includes the Keras 1 keywords which Keras 2.2 still translated, such as `border_mode`, and a
removed option that the call only switches off, such as `time_major=False`.
"""

from collections.abc import Iterator

from codemods.api.aliases import is_tensorflow
from codemods.api.moves import current_name, rejects_keyword
from codemods.edits import drop_argument, name_argument
from codemods.infer.calls import Call
from codemods.infer.keywords import keyword_today
from codemods.infer.placement import is_pure
from codemods.rule import Finding, Fix, Rule

rule = Rule("renamed-keyword", __doc__, generic=True)

NO_EFFECT = "working out the dropped argument has no side effect"


@rule.on_call(when=is_tensorflow)
@rule.on_method()
def renamed(call: Call) -> Iterator[Finding]:
    if not call.node.keywords or call.name is None:
        return
    function, today = call.name.rpartition(".")[2], current_name(call.name)
    for argument in call.written:
        at, old = argument.written, argument.keyword
        if old is None or not rejects_keyword(today, old):
            continue
        if new := keyword_today(argument):
            fix = Fix(name_argument(argument, new))
            yield Finding(at, f"{function} no longer takes {old}; pass {new}", fix)
        elif new is not None:
            fix = Fix(drop_argument(argument), assumes=None if is_pure(argument) else NO_EFFECT)
            yield Finding(at, f"{function} no longer takes {old}; remove it", fix)
