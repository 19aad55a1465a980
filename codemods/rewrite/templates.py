"""Fills in a `code` template for one place in one file."""

import ast
import re
import textwrap
from collections.abc import Callable
from string import Formatter

from codemods.edits import Code, Quoted, Text
from codemods.infer.values import Value
from codemods.rewrite.style import indent_unit, indentation_at, quote, shifted
from codemods.sources.tokens import TOKEN
from codemods.syntax.tree import ancestors, module_of, parent, span, text_of

QUALIFIED = re.compile(r"\$(\w+(?:\.\w+)*)")
ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.List, ast.Dict, ast.Set)
ATOMS += (ast.ListComp, ast.DictComp, ast.SetComp, ast.keyword, ast.Starred, ast.stmt)  # type: ignore[assignment]
DISPLAYS = (ast.List, ast.Tuple, ast.Set)
MAX_CONTEXT = 2000
"""More code than this round an expression is not parsed again for each fix inside it."""
Piece = str | ast.AST
"""New text, or a node whose source text is kept."""


def pieces(new: Text, place: ast.AST, spell: Callable[[str], str]) -> list[Piece]:
    """The code as a run of pieces. New lines are indented as if it began in the first column."""
    if isinstance(new, Value | ast.AST):
        return [new.node if isinstance(new, Value) else new]
    if isinstance(new, Quoted):
        return [_requoted(repr(new.value), place)]
    if isinstance(new, str):
        return [QUALIFIED.sub(lambda name: spell(name[1]), new) if new[:1] == "$" else new]
    if not isinstance(new, Code):
        items = [_guarded(pieces(item, place, spell), "f(", ", 0)") for item in new]
        return [piece for item in items for piece in [", ", *item]][1:]
    parts = list(Formatter().parse(_restyled(new.template, place)))
    filled: list[Piece] = []
    for index, (literal, hole, _, _) in enumerate(parts):
        filled.append(QUALIFIED.sub(lambda name: spell(name[1]), literal))
        if hole:
            value, inner = new.holes[hole], pieces(new.holes[hole], place, spell)
            before = "".join(f"{text}_" for text, *_ in parts[: index + 1])[:-1]
            after = "".join(text + "_" * bool(name) for text, name, *_ in parts[index + 1 :])
            is_verbatim = isinstance(value, str | list | tuple)
            filled += inner if is_verbatim else _guarded(inner, before, after)
    return [piece for piece in filled if piece != ""]


def joined(run: list[Piece], indentation: str) -> str:
    """The pieces as text for a line with this indentation."""
    text = indentation
    for piece in run:
        if isinstance(piece, str):
            text += re.sub(r"\n(?!\n)", f"\n{indentation}", piece)
        else:
            old = indentation_at(module_of(piece).source.text, span(piece)[0])
            text += shifted(text_of(piece), old, indentation_at(text, len(text)))
    return text.removeprefix(indentation)


def _restyled(template: str, place: ast.AST) -> str:
    unit = indent_unit(module_of(place))
    template = textwrap.dedent(template).strip("\n ")
    template = re.sub(r"(?m)^(?:    )+", lambda run: unit * (len(run[0]) // 4), template)
    return TOKEN.sub(lambda t: _requoted(t[0], place) if t["string"] else t[0], template)


def _requoted(literal: str, place: ast.AST) -> str:
    if re.search("['\"]", literal[1:-1]):
        return literal
    mark = quote(module_of(place))
    if f_string := next((a for a in ancestors(place) if isinstance(a, ast.JoinedStr)), None):
        mark = "'" if text_of(f_string).endswith('"') else '"'
    return mark + literal[1:-1] + mark


def _guarded(run: list[Piece], before: str, after: str) -> list[Piece]:
    if len(run) == 1 and isinstance(run[0], ATOMS) and "\n" not in text_of(run[0]):
        return run
    before, after = before.replace("$", ""), after.replace("$", "")
    return ["(", *run, ")"] if _needs_parentheses(before, joined(run, ""), after) else run


def needs_parentheses_at(place: ast.AST, new: str) -> bool:
    """Whether new code in place of an expression needs parentheses that are not there yet."""
    above = parent(place)
    if isinstance(above, ast.comprehension):
        above = parent(above)
    if not isinstance(above, ast.expr) or re.fullmatch(r"[A-Za-z_][\w.]*", new):
        return False
    text, (first, last), (start, end) = module_of(place).source.text, span(above), span(place)
    if last - first - (end - start) < MAX_CONTEXT:
        return _needs_parentheses(f"({text[first:start]}", new, f"{text[end:last]})")
    is_item = isinstance(above, DISPLAYS) or (
        isinstance(above, ast.Call) and place is not above.func
    )
    return _needs_parentheses("f(", new, ", 0)" if is_item else ".x)")


def _needs_parentheses(before: str, inner: str, after: str) -> bool:
    """Whether the text would parse differently in this context without parentheses round it."""
    for start, end in [("", ""), ("f(", ")")]:
        if (wrapped := _parsed(f"{start}{before}({inner}){after}{end}")) is not None:
            if not start and re.fullmatch(r"\w+=", before) and not after:
                continue  # This is a keyword argument, although it parses as an assignment.
            return _parsed(f"{start}{before}{inner}{after}{end}") != wrapped
    return False


def _parsed(text: str) -> list[tuple[type, int]] | None:
    """The shape of the syntax tree. `ast.dump` would overflow the stack on a long chain."""
    try:
        return [(type(n), len([*ast.iter_child_nodes(n)])) for n in ast.walk(ast.parse(text))]
    except SyntaxError:
        return None
