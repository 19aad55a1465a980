"""A Python file as text with plain newlines, which can be edited without disturbing its bytes."""

import codecs
import io
import re
import tokenize
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

LINE_END = re.compile(r"\r\n?|\n")
MAX_BYTES = 8 * 2**20
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
UNDECODED = re.compile("[\udc80-\udcff]")


class Unreadable(Exception):
    """A file, or part of one, cannot be read. The message is the cause, then the next step."""

    def __init__(self, cause: str, line: int = 1, column: int = 1) -> None:
        super().__init__(cause)
        self.line, self.column = line, column


class Place(NamedTuple):
    """A position as users count it, from 1. In a notebook the line is that of the cell."""

    line: int
    column: int
    cell: int | None = None
    file_line: int | None = None
    """For a notebook, the line of its JSON."""


class Splice(NamedTuple):
    """Put `text` in place of `Source.text[start:end]`."""

    start: int
    end: int
    text: str


def apply_splices(text: str, splices: Iterable[Splice]) -> str:
    """Apply splices that do not overlap. Insertions at one place keep their order."""
    pieces, done = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def spliced(raw: str, splices: Iterable[Splice]) -> str:
    """Apply splices, made for a text with plain newlines, to that text with its real line ends."""
    pairs = [match.start() - seen for seen, match in enumerate(re.finditer("\r\n", raw))]

    def in_raw(splice: Splice) -> Splice:
        start, end = (offset + bisect_left(pairs, offset) for offset in splice[:2])
        nearest = "\n" in splice.text and (LINE_END.search(raw, start) or LINE_END.search(raw))
        return Splice(start, end, splice.text.replace("\n", nearest[0] if nearest else "\n"))

    return apply_splices(raw, map(in_raw, splices))


class Source:
    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self.data = path, data

    @cached_property
    def text(self) -> str:
        """The program. Stray bytes, which Python allows in comments, read as question marks."""
        if len(self.data) > MAX_BYTES:
            raise too_large(f"{MAX_BYTES // 2**20} MB")
        text = self.decoded()
        text = text if text.isascii() else UNDECODED.sub("?", text)
        return LINE_END.sub("\n", text) if "\r" in text else text

    def programs(self) -> list[tuple[int, str]]:
        """The pieces that Python compiles one by one, each with its offset in `text`."""
        return [(0, self.text)]

    def faults(self) -> list[Unreadable]:
        """The parts that had to be left out of `text`."""
        return []

    def can_take(self, splice: Splice) -> bool:
        """Whether a splice touches only real Python, and can be written in this encoding."""
        return splice.text.isascii() or splice.text == splice.text.encode(
            self._encoding, "replace"
        ).decode(self._encoding)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *map(re.Match.end, re.finditer("\n", self.text))]

    def line(self, number: int) -> str:
        start = self.line_starts[min(number, len(self.line_starts)) - 1]
        end = self.text.find("\n", start)
        return self.text[start:] if end < 0 else self.text[start:end]

    def offset(self, line: int, byte_column: int) -> int:
        """Where an `ast` position is in `text`."""
        extra_bytes = bisect_left(self._continuation_bytes.get(line, ()), byte_column)
        return self.line_starts[line - 1] + byte_column - extra_bytes

    @cached_property
    def _continuation_bytes(self) -> dict[int, list[int]]:
        """For each line that is not ASCII, the UTF-8 columns at which no character starts."""
        if self.text.isascii():
            return {}
        lines = enumerate(self.text.encode(errors="surrogatepass").split(b"\n"), 1)
        return {
            number: [found.start() for found in re.finditer(b"[\x80-\xbf]", line)]
            for number, line in lines
            if not line.isascii()
        }

    def place(self, offset: int) -> Place:
        line = bisect_right(self.line_starts, offset)
        return Place(line, offset - self.line_starts[line - 1] + 1)

    def line_at(self, offset: int) -> str:
        return self.line(bisect_right(self.line_starts, offset))

    def edited(self, splices: Iterable[Splice]) -> Self:
        """This file with the splices applied, in its own encoding and line ends."""
        return self.holding(spliced(self.decoded(), splices))

    def holding(self, decoded: str) -> Self:
        return type(self)(self.path, decoded.encode(self._encoding, "surrogateescape"))

    def has_stray_bytes(self) -> bool:
        return not self.data.isascii() and bool(UNDECODED.search(self.decoded()))

    def decoded(self) -> str:
        try:
            text = self.data.decode(self._encoding, "surrogateescape")
            intact = text.encode(self._encoding, "surrogateescape") == self.data
        except (UnicodeError, LookupError):
            intact = False
        if not intact or self.data.startswith(UTF16_MARKS):
            raise Unreadable(
                f"it cannot be read as {self._encoding} without loss; save it as UTF-8"
            )
        return text

    @cached_property
    def _encoding(self) -> str:
        head = b"\n".join(self.data[:4096].splitlines()[:2])
        bom = head[:3] if head.startswith(codecs.BOM_UTF8) else b""
        legible = bom + head.decode("ascii", "ignore").encode()
        try:
            return tokenize.detect_encoding(io.BytesIO(legible).readline)[0]
        except SyntaxError as error:
            raise Unreadable(f"{error.msg}; correct its coding comment") from None


def too_large(limit: str) -> Unreadable:
    return Unreadable(f"it is past tfmod's limit of {limit}; split it, or exclude it")
