"""A finding or note as the user sees it: plain data, with no tie to a syntax tree."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from codemods.sources.source import Source


@dataclass(frozen=True)
class Doubt:
    """A rule that would find something here, if the era were another."""

    rule: str
    folder: Path
    """Where a setting would settle it."""
    release: tuple[int, int]
    """The likeliest value for that setting."""


@dataclass(frozen=True)
class Diagnostic:
    path: Path
    line: int
    column: int
    rule: str
    message: str
    source_line: str = ""
    cell: int | None = None
    file_line: int | None = None
    """For a notebook, the line of its JSON."""
    width: int = 1
    fix: Literal["safe", "unsafe"] | None = None
    assumes: str | None = None
    is_note: bool = False
    silent: bool = False
    training_only: bool = False
    blocks_import: bool = False
    doubt: Doubt | None = None

    @property
    def order(self) -> tuple[Path, int, int, int, str, str]:
        return self.path, self.cell or 0, self.line, self.column, self.rule, self.message


def at_offset(source: "Source", offset: int, rule: str, message: str, **more: Any) -> Diagnostic:
    line, column, cell, file_line = source.place(offset)
    text = source.line_at(offset)
    more["width"] = max(min(more.get("width", 1), len(text) - column + 1), 1)
    return Diagnostic(source.path, line, column, rule, message, text, cell, file_line, **more)
