"""A Python file as text with plain newlines, which can be edited without disturbing its bytes."""

import io
import re
import tokenize
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

LINE_END = re.compile(r"\r\n?|\n")
UNDECODED = re.compile("[\udc80-\udcff]")


class Unreadable(Exception):
    """A file cannot be read as Python 3."""

    def __init__(self, cause: str, line: int = 1, column: int = 1) -> None:
        super().__init__(cause)
        self.line, self.column = line, column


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


class Source:
    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self.data = path, data

    @cached_property
    def text(self) -> str:
        """The program. Stray bytes, which Python allows in comments, read as question marks."""
        text = self._decoded()
        if not text.isascii() and UNDECODED.search(text):
            self._require_stray_bytes_in_comments()
            text = UNDECODED.sub("?", text)
        return LINE_END.sub("\n", text) if "\r" in text else text

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line(self, number: int) -> str:
        start = self.line_starts[min(number, len(self.line_starts)) - 1]
        end = self.text.find("\n", start)
        return self.text[start:] if end < 0 else self.text[start:end]

    def offset(self, line: int, byte_column: int) -> int:
        """Where an `ast` position is in `text`."""
        column = byte_column
        if not self.text.isascii():
            column = len(self.line(line).encode()[:byte_column].decode())
        return self.line_starts[line - 1] + column

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def edited(self, splices: Iterable[Splice]) -> "Source":
        """This file with the splices applied, in its own encoding and line ends."""
        raw = self._decoded()
        pairs = [match.start() - seen for seen, match in enumerate(re.finditer("\r\n", raw))]

        def in_raw(splice: Splice) -> Splice:
            start, end = (offset + bisect_left(pairs, offset) for offset in splice[:2])
            nearest = LINE_END.search(raw, start) or LINE_END.search(raw)
            return Splice(start, end, splice.text.replace("\n", nearest[0] if nearest else "\n"))

        edited = apply_splices(raw, map(in_raw, splices))
        return Source(self.path, edited.encode(self._encoding, "surrogateescape"))

    @cached_property
    def _encoding(self) -> str:
        head = b"\n".join(self.data[:4096].splitlines()[:2])
        bom = head[:3] if head.startswith(b"\xef\xbb\xbf") else b""
        legible = bom + head.decode("ascii", "ignore").encode()
        try:
            return tokenize.detect_encoding(io.BytesIO(legible).readline)[0]
        except SyntaxError as error:
            raise Unreadable(error.msg) from None

    def _decoded(self) -> str:
        try:
            text = self.data.decode(self._encoding, "surrogateescape")
            intact = text.encode(self._encoding, "surrogateescape") == self.data
        except (UnicodeError, LookupError):
            intact = False
        if not intact:
            raise Unreadable(f"its bytes would not survive being read as {self._encoding}")
        return text

    def _require_stray_bytes_in_comments(self) -> None:
        try:
            compile(self.data, "", "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            cause = f"it is not valid {self._encoding}; save it as UTF-8, or declare its encoding"
            raise Unreadable(cause, getattr(error, "lineno", None) or 1) from None
