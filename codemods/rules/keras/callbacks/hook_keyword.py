"""A callback's hooks for batches now get their logs by keyword, so it must be called `logs`.

`LambdaCallback` also no longer takes None for `on_batch_begin` or `on_batch_end`.
"""

import ast
import re
from collections.abc import Iterator

from codemods.domain.keras.logs import CALLBACK
from codemods.edits import drop_argument, rename, replace
from codemods.infer.callees import functions
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.project.classes import self_parameter
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import Function, walk

rule = Rule("hook-keyword", __doc__)

UNLISTED = ("on_batch_begin", "on_batch_end")
HOOK = re.compile(r"on_((train|test|predict)_)?batch_(begin|end)")


@rule.on_subclass(CALLBACK)
def in_class(cls: ast.ClassDef) -> Iterator[Finding]:
    for method in cls.body:
        if isinstance(method, ast.FunctionDef) and HOOK.fullmatch(method.name):
            yield from misnamed(method)


@rule.on_call("keras.callbacks.LambdaCallback")
def in_lambda(call: Call) -> Iterator[Finding]:
    for hook in (given for name, given in call.arguments.items() if HOOK.fullmatch(name)):
        if hook.keyword in UNLISTED and constant(hook) is None:
            yield Finding(
                hook, "this hook can no longer be None; omit it", Fix(drop_argument(hook))
            )
        for frame in functions(hook):
            if not frame.calls:
                yield from misnamed(frame.function)


def misnamed(hook: Function) -> Iterator[Finding]:
    given = hook.args.args[bool(self_parameter(hook)) :]
    if "logs" in (parameter.arg for parameter in given + hook.args.kwonlyargs):
        return
    if len(given) < 2:
        if hook.args.vararg and not hook.args.kwarg:
            message = "this hook now gets its logs by keyword; add a parameter called logs"
            yield Finding(hook.args.vararg, message)
        return
    old, names = given[1], walk(hook, ast.Name)
    edits = [rename(old, "logs"), *(replace(name, "logs") for name in names if name.id == old.arg)]
    others = [p.arg for p in walk(hook, ast.arg) if p is not old]
    is_free = {"logs", old.arg}.isdisjoint(others) and all(name.id != "logs" for name in names)
    message = f"this hook now gets its logs by keyword; rename {old.arg} to logs"
    yield Finding(old, message, Fix(*edits) if is_free else None)
