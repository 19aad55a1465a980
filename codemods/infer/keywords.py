"""What becomes of a keyword argument that today's function refuses, and who really receives it."""

import ast

from codemods.api.aliases import is_class, is_tensorflow, symbols
from codemods.api.moves import current_name, keyword_changes, rejects_keyword
from codemods.api.snapshot import LEGACY
from codemods.infer.callees import project_class
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant
from codemods.infer.containers import contents
from codemods.infer.indirect import IndirectCall, Partial
from codemods.infer.uses import uses
from codemods.infer.values import Frame, Value
from codemods.project.classes import library_bases, own_ancestry, own_method
from codemods.project.names import is_choice, qualified
from codemods.syntax.tree import call_given, call_of, last_name, parent, walk


def keyword_today(argument: Argument) -> str | None:
    """The keyword to pass instead: empty if the argument can go, None if neither will do."""
    call, old = argument.call, argument.keyword or ""
    new = keyword_changes(call.name or "").get(old)
    if new is not None:
        return new if call.argument(new) is None else None
    return "" if _is_switched_off(argument) else None


def refused_arguments(call: Call) -> list[Argument]:
    """The keyword arguments that today's function does not take."""
    if call.name is None or not (call.node.keywords or isinstance(call, IndirectCall)):
        return []
    today = current_name(call.name)
    return [a for a in call.written if a.keyword and rejects_keyword(today, a.keyword)]


def only_given_ahead(partial: Call) -> Call | None:
    """A `partial` as a call to what it wraps, where a library, if anything, makes the real call."""
    wrapped = partial.node.args[0] if partial.node.args else None
    name = qualified(wrapped) if wrapped and not is_choice(wrapped) else None
    if name is None or not is_tensorflow(name) or any(map(call_of, uses(partial.node))):
        return None
    return Partial(partial.node, name=name)


def _is_switched_off(argument: Argument) -> bool:
    """Whether the argument is always None or False, as it was by default in every era."""
    name = argument.keyword or ""
    signatures = [s.signature for s in symbols(argument.call.name or "", LEGACY) if s.signature]
    if not any(signature.names(name) for signature in signatures):
        return False
    given = constant(argument)
    defaults = filter(None, (signature.defaults.get(name) for signature in signatures))
    is_default = all(isinstance(d, ast.Constant) and d.value is given for d in defaults)
    return is_default and (given is None or given is False)


def received(keyword: ast.keyword) -> Argument | None:
    """The argument as the library gets it, also where a subclass hands on its `**kwargs`."""
    node = parent(keyword)
    if not isinstance(node, ast.Call):
        return None
    call = Call(node)
    if cls := project_class(call):
        methods = filter(None, (own_method(owner, "__init__") for owner in own_ancestry(cls)))
        bases = list(filter(is_class, library_bases(cls)))
        if not bases or not all(_hands_on(method, node, keyword.arg) for method in methods):
            return None
        call = Call(node, name=bases[0])
    return Argument(call, keyword) if call.name else None


def _hands_on(method: ast.FunctionDef, call: ast.Call, name: str | None) -> bool:
    rest = method.args.kwarg
    if rest is None or any(literal.value == name for literal in walk(method, ast.Constant)):
        return False  # A method that spells the name sees to it itself.
    held = contents(Value(rest, Frame(method, (Value(call),), Value(call), depth=1)))
    is_left = held and any(entry.key == name and not entry.is_taken for entry in held.entries)
    return bool(is_left) and any(map(_reaches_library, uses(rest)))


def _reaches_library(options: ast.expr) -> bool:
    """Whether `**options` goes to a base class, or to a library class that is being wrapped."""
    spread, call = parent(options), call_given(options)
    if not (call and isinstance(spread, ast.keyword) and spread.arg is None):
        return False
    return last_name(call.func) == "__init__" or is_class(qualified(call.func) or "")
