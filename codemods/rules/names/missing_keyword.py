"""Today's function does not take an argument that the call passes.

This is the net under the rules for arguments: it compares each call with today's real signature,
also where the keywords come from a dict that can be traced.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_tensorflow, symbols
from codemods.api.moves import current_name, keyword_advice, keyword_changes, rejects_keyword
from codemods.api.snapshot import LEGACY
from codemods.infer import infer
from codemods.infer.calls import Argument, Call
from codemods.infer.keywords import keyword_today, only_given_ahead, received, refused_arguments
from codemods.infer.models.instances import LAYER
from codemods.rule import Finding, Rule

rule = Rule("missing-keyword", __doc__, generic=True)


@rule.on_call(when=is_tensorflow)
@rule.on_method()
def missing(call: Call) -> Iterator[Finding]:
    for argument in refused_arguments(call):
        keyword = argument.keyword or ""
        if keyword_today(argument) is None and not is_for_another_callee(call, keyword):
            yield refused(argument, keyword, current_name(call.name or ""))


@rule.on_call("functools.partial")
def preset(partial: Call) -> Iterator[Finding]:
    if call := only_given_ahead(partial):
        yield from missing(call)


def is_for_another_callee(call: Call, keyword: str) -> bool:
    """Of the callees that a table offers, each is given only the options that it always took."""
    old = [s.signature for s in symbols(call.name or "", LEGACY) if s.signature]
    is_written = any(written.arg == keyword for written in call.node.keywords)
    was_taken = not old or any(s.names(keyword) or (is_written and s.takes_kwargs) for s in old)
    return not was_taken and infer(call.at(call.node.func)).only is None


@rule.on_keyword(when=lambda name: name in keyword_advice(LAYER))
def handed_on(node: ast.keyword) -> Iterator[Finding]:
    """What a subclass does not take itself, and passes to `Layer` in its `**kwargs`."""
    if node.arg and (argument := received(node)):
        today = current_name(argument.call.name or "")
        if Call(argument.call.node).name is None and rejects_keyword(today, node.arg):
            yield refused(argument, node.arg, today)


def refused(argument: Argument, keyword: str, callee: str) -> Finding:
    new = keyword_changes(callee).get(keyword)
    fallback = f"see what takes its place in the docs of {callee}" if new is None else "remove it"
    step = f"pass {new}" if new else keyword_advice(callee).get(keyword, fallback)
    function = callee.rpartition(".")[2]
    return Finding(argument.written, f"{function} does not take {keyword} today; {step}")
