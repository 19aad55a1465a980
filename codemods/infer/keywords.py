"""What becomes of a keyword argument that today's function refuses, and who really receives it."""

import ast

from codemods.api.aliases import is_class, symbols
from codemods.api.moves import keyword_changes
from codemods.api.signature import Signature
from codemods.api.snapshot import LEGACY
from codemods.infer.callees import project_class
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.solver import infer
from codemods.infer.uses import uses
from codemods.project.classes import library_bases, own_ancestry, own_method
from codemods.project.names import qualified
from codemods.syntax.tree import call_given, call_of, last_name, parent, walk


def keyword_today(argument: Argument) -> str | None:
    """The keyword to pass instead: empty if the argument can go, None if neither will do."""
    call, old = argument.call, argument.keyword or ""
    new = keyword_changes(call.name or "").get(old)
    if new is not None:
        return new if call.argument(new) is None else None
    return "" if _is_switched_off(argument) else None


def _is_switched_off(argument: Argument) -> bool:
    """Whether the argument is None or False, as it was by default in every era."""
    signatures = [s.signature for s in symbols(argument.call.name or "", LEGACY) if s.signature]
    defaults = [s.defaults.get(argument.keyword or "") for s in signatures]
    known = {default and ast.unparse(default) for default in defaults} - {None}
    is_named = any(signature.names(argument.keyword or "") for signature in signatures)
    given = repr(constant(argument))
    return is_named and given in ("None", "False") and known <= {given}


def received(keyword: ast.keyword) -> Argument | None:
    """The argument as the library gets it, also where a subclass hands on its `**kwargs`."""
    node = parent(keyword)
    if not isinstance(node, ast.Call):
        return None
    call = Call(node)
    if cls := project_class(call):
        methods = filter(None, (own_method(owner, "__init__") for owner in own_ancestry(cls)))
        bases = list(filter(is_class, library_bases(cls)))
        if not bases or not all(_hands_on(method, keyword.arg or "") for method in methods):
            return None
        call = Call(node, name=bases[0])
    return Argument(call, keyword) if call.name else None


def _hands_on(method: ast.FunctionDef, name: str) -> bool:
    rest = method.args.kwarg
    if rest is None or Signature.of(method.args).names(name):
        return False
    if any(literal.value == name for literal in walk(method, ast.Constant)):
        return False
    given = uses(rest)
    return any(map(_reaches_library, given)) and not any(_takes_out(use, name) for use in given)


def _reaches_library(options: ast.expr) -> bool:
    """Whether `**options` goes to a base class, or to a library class that is being wrapped."""
    spread, call = parent(options), call_given(options)
    if not (call and isinstance(spread, ast.keyword) and spread.arg is None):
        return False
    return last_name(call.func) == "__init__" or is_class(qualified(call.func) or "")


def _takes_out(options: ast.expr, name: str) -> bool:
    """Whether this use of a dict may remove the key."""
    match above := parent(options):
        case ast.Attribute(attr="pop") if (call := call_of(above)) and call.args:
            keys = infer(call.args[0])
        case ast.Subscript(slice=key, ctx=ast.Del()):
            keys = infer(key)
        case _:
            return isinstance(above, ast.Attribute) and above.attr in ("clear", "popitem")
    return any(constant(key) in (name, UNKNOWN) for key in keys)
