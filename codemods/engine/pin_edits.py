"""Adds an entry to a list of requirements, or takes one out, in the list's own layout."""

import re

from packaging.requirements import Requirement

from codemods.sources.pins import Pin
from codemods.sources.source import Splice

ALONE = re.compile(r"""[ \t\ufeff]*(?:- *)?["']?(?:[\w-]+::)?""")
REST_OF_ENTRY = re.compile(r"""["']?(?:[ \t]*;[^#\n]*|[^#\n{]*\})?[ \t]*,?[ \t]*(?:#.*)?(?:\n|$)""")
PIP_ALONE = re.compile(r"[!%]\S*(?: -m pip)? install(?: +-[\w-]+)* +[\"']?")


def addition(requirement: str, beside: Pin) -> list[Splice]:
    """Nothing, where the layout is not known."""
    source, start = beside.source, beside.name_span[0]
    before = _line_before(beside)
    if source.path.suffix == ".ipynb":
        is_quoted = before[-1:] in "\"'"
        return [Splice(start - is_quoted, start - is_quoted, f'"{requirement}" ')]
    if re.fullmatch(r"\ufeff?\s*(- *)?", before):
        if source.path.name in ("Pipfile", "pyproject.toml"):
            parsed = Requirement(requirement)
            requirement = f'{parsed.name} = "{parsed.specifier or "*"}"'
        return [Splice(start, start, f"{requirement}\n{before.lstrip(chr(0xFEFF))}")]
    if before[-1:] in "\"'" and re.search(r"[\[,(]\s*$", source.text[: start - 1]):
        gap = f"\n{before[:-1]}" if before[:-1].isspace() else " "
        return [Splice(start, start, f"{requirement}{before[-1]},{gap}{before[-1]}")]
    return []


def removal(pin: Pin) -> list[Splice]:
    """Nothing, where the layout is not known."""
    text, before = pin.source.text, _line_before(pin)
    start, end = pin.name_span[0], max(pin.name_span[1], pin.versions_span[1])
    rest, quote = REST_OF_ENTRY.match(text, end), before[-1:] if before[-1:] in "\"'" else ""
    is_notebook = pin.source.path.suffix == ".ipynb"
    if rest and (PIP_ALONE if is_notebook else ALONE).fullmatch(before):
        # The end of a cell's last line is not part of the cell.
        last = rest.end() - (is_notebook and text[rest.end() - 1] == "\n")
        return [Splice(start - len(before.lstrip("\ufeff")), last, "")]
    if is_notebook:
        is_alone = rest and PIP_ALONE.fullmatch(before.lstrip())
        return [] if is_alone else [Splice(start - len(quote) - 1, end + len(quote), "")]
    if quote and (after := re.compile(rf"{quote}(?:,[ \t]*|(?=\s*\]))").match(text, end)):
        return [Splice(start - 1, after.end(), "")]
    return []


def _line_before(pin: Pin) -> str:
    text, start = pin.source.text, pin.name_span[0]
    return text[text.rfind("\n", 0, start) + 1 : start]
