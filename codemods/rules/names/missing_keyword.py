"""Today's function does not take an argument that the call passes.

This is the net under the rules for arguments: it compares each call with today's real signature,
also where the keywords come from a dict that can be traced.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_tensorflow
from codemods.api.moves import current_name, keyword_advice, keyword_changes, rejects_keyword
from codemods.infer import infer
from codemods.infer.calls import Argument, Call
from codemods.infer.indirect import IndirectCall
from codemods.infer.keywords import keyword_today, received
from codemods.infer.models.instances import LAYER
from codemods.rule import Finding, Rule

rule = Rule("missing-keyword", __doc__, generic=True)


@rule.on_call(when=is_tensorflow)
@rule.on_method()
def missing(call: Call) -> Iterator[Finding]:
    if call.name is None or not (call.node.keywords or isinstance(call, IndirectCall)):
        return
    today = current_name(call.name)
    for argument in call.written:
        keyword = argument.keyword
        if keyword and rejects_keyword(today, keyword) and keyword_today(argument) is None:
            if not is_for_another_callee(call, keyword):
                yield refused(argument, keyword, today)


def is_for_another_callee(call: Call, keyword: str) -> bool:
    """Of the classes that a table offers, each is given only the options that it always took."""
    was_taken = call.signature is None or call.signature.names(keyword)
    is_option = all(written.arg != keyword for written in call.node.keywords)
    return is_option and not was_taken and len(infer(call.at(call.node.func))) > 1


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
