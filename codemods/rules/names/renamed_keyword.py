"""A keyword argument has a new name, or has gone without ever having changed a result.

That includes the Keras 1 keywords which Keras 2.2 still translated, such as `border_mode`, and a
removed option that the call only switches off, such as `time_major=False`.
"""

from collections.abc import Iterator

from codemods.api.aliases import is_tensorflow
from codemods.edits import drop_argument, name_argument
from codemods.infer.calls import Call
from codemods.infer.keywords import keyword_today, only_given_ahead, refused_arguments
from codemods.infer.placement import is_pure
from codemods.rule import Finding, Fix, Rule

rule = Rule("renamed-keyword", __doc__, generic=True)

NO_EFFECT = "working out the dropped argument has no side effect"


@rule.on_call(when=is_tensorflow)
@rule.on_method()
def renamed(call: Call) -> Iterator[Finding]:
    for argument in refused_arguments(call):
        at, old, function = argument.written, argument.keyword, (call.name or "").split(".")[-1]
        if new := keyword_today(argument):
            fix = Fix(name_argument(argument, new))
            yield Finding(at, f"{function} no longer takes {old}; pass {new}", fix)
        elif new is not None:
            fix = Fix(drop_argument(argument), assumes=None if is_pure(argument) else NO_EFFECT)
            yield Finding(at, f"{function} no longer takes {old}; remove it", fix)


@rule.on_call("functools.partial")
def preset(partial: Call) -> Iterator[Finding]:
    if call := only_given_ahead(partial):
        yield from renamed(call)
