"""Today's function does not take an argument that the call passes.

This is the net under the rules for arguments: it compares each call with today's real signature,
also where the keywords come from a dict that can be traced.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Argument, Call
from codemods.analysis.constants import constant
from codemods.analysis.names import qualified
from codemods.analysis.values import origins
from codemods.api.moves import current_name, keyword_changes, rejects_keyword
from codemods.rule import Finding, Rule

rule = Rule("missing-keyword", __doc__, generic=True)


@rule.on_call()
@rule.on_method()
def missing(call: Call) -> Iterator[Finding]:
    if not call.node.keywords or call.name is None:
        return
    changes, today = keyword_changes(call.name), current_name(call.name)
    for argument in call.written:
        for keyword in keywords_in(argument):
            new = changes.get(keyword)
            is_fixable = argument.keyword and new is not None and call.argument(new) is None
            if rejects_keyword(today, keyword) and not is_fixable:
                step = f"pass {new}" if new else f"see what takes its place in the docs of {today}"
                message = f"{today.rpartition('.')[2]} does not take {keyword} today; {step}"
                yield Finding(argument.written, message)


def keywords_in(argument: Argument) -> Iterator[str]:
    if argument.keyword:
        yield argument.keyword
    elif isinstance(argument.written, ast.keyword):
        for options in origins(argument):
            match options.node:
                case ast.Dict(keys=keys):
                    names = (constant(options.at(key)) for key in keys if key)
                    yield from (name for name in names if isinstance(name, str))
                case ast.Call(func=ast.Name("dict") as func) if not qualified(func):
                    yield from (keyword.arg for keyword in options.node.keywords if keyword.arg)
