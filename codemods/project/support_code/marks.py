"""Tells support code from the user's own, whatever a licence line or a formatter has done to it."""

import ast
import io
import re
import tokenize
from contextlib import suppress
from functools import lru_cache
from typing import cast

from codemods.api.carried import shipped
from codemods.sources.notebook import Notebook
from codemods.sources.source import Source, Unreadable
from codemods.support import HEADER, MODULE_NAME, MODULE_NAMES

Definition = ast.FunctionDef | ast.ClassDef


def is_support_module(source: Source) -> bool:
    """Whether the whole file is support code: by its docstring, or else by its name and content."""
    if isinstance(source, Notebook):
        return False
    is_named = bool(MODULE_NAMES.fullmatch(source.path.stem))
    try:
        return has_support_header(source.text) or (is_named and _holds_support(source.text))
    except Unreadable:
        return False


@lru_cache(maxsize=1024)
def has_support_header(code: str) -> bool:
    """Whether a string ahead of all other code has the header's words. The rest need not parse."""
    if "behaviour" not in code:
        return False
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type == tokenize.STRING and _words(HEADER) in _words(token.string):
                return True
            if token.type == tokenize.NAME and not token.line.startswith("from __future__"):
                break
    return False


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text))


@lru_cache
def _holds_support(code: str) -> bool:
    """An emptied file counts too, since it holds nothing of the user's."""
    try:
        body = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return not body or any(_is_copied(s) for s in body if isinstance(s, Definition))


def _is_copied(definition: Definition) -> bool:
    original = shipped().get(definition.name)
    if not isinstance(original, Definition):
        return False
    if any(f"serializable('{MODULE_NAME}'" in ast.unparse(d) for d in definition.decorator_list):
        return True
    doc, original_doc = (_words(ast.get_docstring(d) or "") for d in (definition, original))
    return bool(doc and doc == original_doc) or _bare(definition) == _bare(original)


def _bare(definition: Definition) -> str:
    bare = without_hints(definition)
    bare.body = bare.body[ast.get_docstring(definition) is not None :]
    return ast.dump(bare)


def without_hints(definition: Definition) -> Definition:
    """A copy in which parameters and results have no type."""
    bare = cast(Definition, ast.parse(ast.unparse(definition)).body[0])
    for node in ast.walk(bare):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return bare
