"""The file is written in Python 2, which today's TensorFlow does not run on.

`fix --unsafe` converts the syntax and the renamed built-ins and modules, and then migrates the
file. It cannot see where `str` held bytes. Divisions are left to `integer-division`.

Names and modules that only Python 2 had are findings too in a file that parses today, unless a test
of the version or a `try` guards them. `reload(sys)` and `sys.setdefaultencoding` are removed.
"""

import ast
import re
from collections.abc import Iterator

from codemods.edits import code, delete, replace, retarget_import
from codemods.project.guards import LONGEST_PROBE
from codemods.project.names import meanings, qualified
from codemods.project.project import Module
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import (
    ancestors,
    call_of,
    enclosing,
    last_name,
    module_of,
    parent,
    scope_of,
    walk,
)

rule = Rule("python-2", __doc__)

RENAMED = {
    "xrange": "range",
    "raw_input": "input",
    "unichr": "chr",
    "long": "int",
    "basestring": "str",
    "StandardError": "Exception",
    "reduce": "$functools.reduce",
    "reload": "$importlib.reload",
    "intern": "$sys.intern",
}
REPLACED = {
    "unicode": "use str, or bytes.decode",
    "file": "use open",
    "cmp": "write (a > b) - (a < b)",
    "apply": "call the function with * and **",
    "buffer": "use memoryview",
    "execfile": "use exec on the file's text",
}
MODULES = {
    "Queue": "queue",
    "cPickle": "pickle",
    "ConfigParser": "configparser",
    "SocketServer": "socketserver",
    "Tkinter": "tkinter",
    "__builtin__": "builtins",
    "copy_reg": "copyreg",
    "httplib": "http.client",
    "urlparse": "urllib.parse",
}
SPLIT_MODULES = {
    **dict.fromkeys(
        ("StringIO", "cStringIO"), "use io.StringIO for text, and io.BytesIO for bytes"
    ),
    "urllib2": "use urllib.request and urllib.error",
}
OLD_PICKLES = "pickles are opened in binary mode, and none from Python 2 holds arrays"
TELLS_VERSION = re.compile(r"(?i)version|py(thon)?_?[23]|getdefaultencoding|hasattr")
CATCH_MISSING_NAMES = {"NameError", "AttributeError"}


@rule.on_module
def old_builtins(module: Module) -> Iterator[Finding]:
    reads = [read for name in RENAMED | REPLACED for read in module.reads(name)]
    for read in filter(_is_builtin, reads):
        call, cause = call_of(read), f"only Python 2 has {read.id}"
        if _is_guarded(read) or (read.id in ("file", "apply", "buffer") and not call):
            continue
        if read.id == "reload" and call and list(map(qualified, call.args)) == ["sys"]:
            yield Finding(read, f"{cause}; remove this call", _removal(call))
        elif new := RENAMED.get(read.id):
            yield Finding(read, f"{cause}; use {new.lstrip('$')}", Fix(replace(read, code(new))))
        else:
            yield Finding(read, f"{cause}; {REPLACED[read.id]}")


@rule.on_reference(when=lambda name: name.partition(".")[0] in MODULES | SPLIT_MODULES)
def old_module(reference: Reference) -> Iterator[Finding]:
    node, (top, dot, rest) = reference.node, reference.name.partition(".")
    if not isinstance(node, ast.alias) or enclosing(node, ast.Try) or _is_guarded(node):
        return
    if new := MODULES.get(top):
        assumes = OLD_PICKLES if new == "pickle" else None
        fix = Fix(retarget_import(node, new + dot + rest), assumes=assumes)
        yield Finding(node, f"only Python 2 has {top}; import {new}", fix)
    else:
        yield Finding(node, f"only Python 2 has {top}; {SPLIT_MODULES[top]}")


@rule.on_attribute("setdefaultencoding")
def default_encoding(node: ast.Attribute) -> Iterator[Finding]:
    owner = node.value
    is_reloaded = isinstance(owner, ast.Call) and last_name(owner.func) == "reload"
    if (is_reloaded or qualified(owner) == "sys") and not _is_guarded(node):
        message = "only Python 2 has sys.setdefaultencoding; remove this call"
        yield Finding(node, message, _removal(call_of(node)))


def _removal(call: ast.Call | None) -> Fix | None:
    statement = parent(call) if call else None
    return Fix(delete(statement)) if isinstance(statement, ast.Expr) else None


def _is_builtin(read: ast.Name) -> bool:
    """Nothing in sight binds the name, and no star import may."""
    if any(read.id in scope.bindings for scope in scope_of(read).visible):
        return False
    stars = (parent(a) for a in module_of(read).nodes(ast.alias) if a.name == "*")
    packages = (str(getattr(star, "module", "")).partition(".")[0] for star in stars)
    return not meanings(read) and all(package in ("keras", "tensorflow") for package in packages)


def _is_guarded(node: ast.AST) -> bool:
    for above in ancestors(node):
        if isinstance(above, ast.If | ast.IfExp | ast.BoolOp):
            test = above.values[0] if isinstance(above, ast.BoolOp) else above.test
            names: list[ast.Name | ast.Attribute] = walk(test, ast.Name, ast.Attribute)
            if any(TELLS_VERSION.search(last_name(name) or "") for name in names):
                return True
        if isinstance(above, ast.Try) and _is_probe(above):
            return True
    return False


def _is_probe(attempt: ast.Try) -> bool:
    caught = {name.id for h in attempt.handlers for name in walk(h.type or [], ast.Name)}
    is_short = len(walk(attempt.body, ast.stmt)) <= LONGEST_PROBE
    return bool(caught & CATCH_MISSING_NAMES) or (
        is_short and caught <= {"Exception", "ImportError"} and bool(attempt.handlers)
    )
