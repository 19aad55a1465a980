"""A Jupyter notebook as one Python text, whose edits go back into the cells' JSON."""

import json
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from codemods.sources import magics
from codemods.sources.json_spans import DECODER, Span, fields, parts, value_at
from codemods.sources.source import (
    LINE_END,
    Place,
    Source,
    Splice,
    Unreadable,
    apply_splices,
    spliced,
    too_large,
)

MAX_NOTEBOOK_BYTES = 200 * 2**20


@dataclass(frozen=True)
class Cell:
    number: int
    """Its place among all the cells, from 1."""
    whole: Span
    source: Span
    raw: str
    code: str
    """With plain newlines and a final one, as `python` has them."""
    python: str
    start: int
    fault: Unreadable | None


class Notebook(Source):
    """In `text`, a line holding `0` opens each cell, which keeps insertions inside their cell."""

    _encoding = "utf-8"

    @cached_property
    def json(self) -> str:
        if len(self.data) > MAX_NOTEBOOK_BYTES:
            raise too_large(f"{MAX_NOTEBOOK_BYTES // 2**20} MB for a notebook")
        return self.decoded()

    @cached_property
    def cells(self) -> list[Cell]:
        """The code cells."""
        cells, offset = [], 0
        try:
            for number, (whole, source) in enumerate(self._listed(), 1):
                if source:
                    cells.append(_cell(number, whole, source, value_at(self.json, source), offset))
                    offset = cells[-1].start + len(cells[-1].code)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            cause = f"it is not a valid notebook ({error}); mend it in Jupyter, or exclude it"
            raise Unreadable(cause) from None
        return cells

    @cached_property
    def python(self) -> str | None:
        """The release of Python that it last ran on, such as 3.7."""
        start = len(self.json) - len(self.json.lstrip("\ufeff \t\r\n"))
        try:
            metadata = DECODER.raw_decode(self.json, start)[0]["metadata"]
            return ".".join(metadata["language_info"]["version"].split(".")[:2])
        except (ValueError, LookupError, TypeError, AttributeError):
            return None

    def _listed(self) -> list[tuple[Span, Span | None]]:
        text = self.json
        start = len(text) - len(text.lstrip("\ufeff \t\r\n"))
        if start == len(text):
            return []
        metadata = DECODER.raw_decode(text, start)[0].get("metadata", {})
        if not str(metadata.get("kernelspec", {}).get("language", "py")).lower().startswith("py"):
            return []
        top = fields(text, start)
        sheets = parts(text, top["worksheets"].start) if "worksheets" in top else [Span(start, 0)]
        listed: list[tuple[Span, Span | None]] = []
        for whole in (c for s in sheets for c in parts(text, fields(text, s.start)["cells"].start)):
            cell = fields(text, whole.start)
            is_code = value_at(text, cell["cell_type"]) == "code"
            listed.append((whole, cell.get("source", cell.get("input")) if is_code else None))
        return listed

    @cached_property
    def text(self) -> str:
        return "".join(_opening(cell.python) + cell.python for cell in self.cells)

    def programs(self) -> list[tuple[int, str]]:
        python = (cell for cell in self.cells if magics.is_python(cell.code))
        return [(c.start, magics.masked_blindly(c.code) if c.fault else c.python) for c in python]

    def faults(self) -> list[Unreadable]:
        faults = [(cell, cell.fault) for cell in self.cells if cell.fault]
        if any(magics.LIBRARY.search(cell.code) for cell in self.cells):
            read = (cell for cell in self.cells if not cell.fault and cell.code != cell.python)
            faults += [(c, fault) for c in read for fault in magics.hidden_code(c.code, c.python)]
        return [
            Unreadable(
                str(fault),
                bisect_right(self.line_starts, cell.start)
                + min(fault.line, cell.code.count("\n"))
                - 1,
                fault.column,
            )
            for cell, fault in faults
        ]

    def has_stray_bytes(self) -> bool:
        return False

    def cell_at(self, offset: int) -> Cell:
        after = bisect_right(self.cells, offset, key=lambda cell: cell.start + len(cell.code))
        return self.cells[min(after, len(self.cells) - 1)]

    def can_take(self, splice: Splice) -> bool:
        cell = self.cell_at(splice.start)
        start, end = max(splice.start - cell.start, 0), max(splice.end - cell.start, 0)
        line = cell.code.rfind("\n", 0, start) + 1
        # A magic ends with its line, so new lines can only follow it.
        if cell.code[line:start] != cell.python[line:start] and "\n" in splice.text:
            if not (splice.text.startswith("\n") and cell.code.startswith("\n", end)):
                return False
        return end <= len(cell.code) and cell.code[start:end] == cell.python[start:end]

    def place(self, offset: int) -> Place:
        if not self.cells:
            return Place(1, 1)
        cell = self.cell_at(offset)
        before = cell.code[: max(offset - cell.start, 0)]
        line, column = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
        is_list = self.json[cell.source.start] == "["
        items = list(parts(self.json, cell.source.start)) if is_list else []
        in_json = items[min(line, len(items)) - 1].start if items else cell.source.start
        return Place(line, column, cell.number, bisect_left(self._json_newlines, in_json) + 1)

    @cached_property
    def _json_newlines(self) -> list[int]:
        return [newline.start() for newline in re.finditer("\n", self.json)]

    def line_at(self, offset: int) -> str:
        place = self.place(offset)
        return self.cell_at(offset).code.split("\n")[place.line - 1] if place.cell else ""

    def edited(self, splices: Iterable[Splice]) -> Self:
        by_cell = defaultdict(list)
        for start, end, text in splices:
            cell = self.cell_at(start)
            # What is meant for the very top goes below a `%%time`, which must stay first.
            top = cell.code.index("\n") + 1 if cell.code.startswith("%%") else 0
            local = (
                offset - cell.start if offset >= cell.start else top for offset in (start, end)
            )
            by_cell[cell].append(Splice(next(local), next(local), text))
        changes = []
        for cell, inside in by_cell.items():
            raw = spliced(f"{cell.raw}\n", inside).removesuffix("\n")
            changes.append(Splice(*cell.source, self._encoded(raw, like=cell)))
        return self.holding(apply_splices(self.json, changes))

    def with_cell(self, code: str, before: Cell) -> Self:
        """This notebook with a new code cell, laid out like the one that it goes before."""
        text, (start, end) = self.json, before.whole
        blank = {"outputs": "[]", "metadata": "{}", "execution_count": "null", "id": '"tf-legacy"'}
        values = blank | dict.fromkeys(("source", "input"), self._encoded(code, like=before))
        spans = ((key, span) for key, span in fields(text, start).items() if key in values)
        changes = (Splice(s.start - start, s.end - start, values[key]) for key, s in spans)
        gap = text[len(text[:start].rstrip()) : start]
        return self.holding(
            f"{text[:start]}{apply_splices(text[start:end], changes)},{gap}{text[start:]}"
        )

    def _encoded(self, code: str, like: Cell) -> str:
        """The code as JSON in the form that the cell has, with unchanged lines as they were."""
        text, (start, end) = self.json, like.source
        escapes = text.isascii() and bool(re.search(r"\\u(?!00[0-7])", text))
        if text[start] != "[":
            return json.dumps(code, ensure_ascii=escapes)
        items = list(parts(text, start))
        written = {value_at(text, item): text[item.start : item.end] for item in items}
        lines = re.findall(r".*\n|.+", code)
        if not lines:
            return "[]"
        opening, closing = (
            (text[start : items[0].start], text[items[-1].end : end]) if items else "[]"
        )
        comma = text[items[0].end : items[1].start] if len(items) > 1 else f",{opening[1:]}"
        encoded = (written.get(line) or json.dumps(line, ensure_ascii=escapes) for line in lines)
        return opening + comma.join(encoded) + closing


def _opening(python: str) -> str:
    return "if 1:\n" if magics.is_indented(python) else "0\n"


def _cell(number: int, whole: Span, source: Span, value: str | list[str], offset: int) -> Cell:
    raw = "".join(value)
    code, fault = LINE_END.sub("\n", f"{raw}\n"), None
    python = re.sub(r"[^\n]", " ", code)
    try:
        if magics.is_python(code):
            python = magics.masked(code)
    except Unreadable as error:
        fault = Unreadable(str(error), max(error.line - magics.is_indented(code), 1), error.column)
    return Cell(number, whole, source, raw, code, python, offset + len(_opening(python)), fault)
