"""Reads the marshalled code of any Python from 2.7 to 3.10. `marshal` crashes on another's."""

from __future__ import annotations

import base64
import binascii
import io
import struct
import sys
from typing import Any, NamedTuple

from codemods.convert.inside.failures import Cannot

KEPT_FOR_REFERENCE = 0x80
SINGLETONS = {"N": None, "T": True, "F": False, ".": ...}
SINCE_3_9 = {82, 117, 118, 162, 163, 164, 165}
"""Opcodes that Python 3.8 lacks, or has for something else."""


class Code(NamedTuple):
    python: tuple[int, int]
    """The oldest of the versions that run it alike."""
    argument_count: int = 0
    flags: int = 0
    instructions: bytes = b""
    constants: tuple[Any, ...] = ()
    names: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    free: tuple[str, ...] = ()
    cells: tuple[str, ...] = ()
    file: str = ""
    name: str = ""

    @property
    def is_native(self) -> bool:
        own = sys.version_info[:2]
        inner = (constant for constant in self.constants if isinstance(constant, Code))
        return self.python == ((3, 6) if own == (3, 7) else own) and all(c.is_native for c in inner)


def marshalled(stored: str) -> bytes:
    """Keras 2.1.2 began to use base64."""
    try:
        return base64.b64decode(stored.replace("\n", ""), validate=True)
    except (binascii.Error, ValueError):
        return stored.encode("raw_unicode_escape")


def unmarshalled(data: bytes) -> Code:
    try:
        code = _Reader(data).value()
    except (struct.error, LookupError, ValueError, TypeError, RecursionError):
        code = None
    if not isinstance(code, Code):
        raise Cannot("the stored code of a Lambda is damaged; pass --model")
    return code


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.stream = data, io.BytesIO(data)
        self.kept: list[Any] = []
        self.interned: list[str] = []

    def number(self, form: str = "<i") -> Any:
        return struct.unpack(form, self.stream.read(struct.calcsize(form)))[0]

    def value(self) -> Any:
        tag, place = self.number("B"), len(self.kept)
        self.kept += [None] * bool(tag & KEPT_FOR_REFERENCE)
        value = self._of_kind(chr(tag & ~KEPT_FOR_REFERENCE))
        if tag & KEPT_FOR_REFERENCE:
            self.kept[place] = value
        return value

    def _of_kind(self, kind: str) -> Any:
        if kind in SINGLETONS:
            return SINGLETONS[kind]
        if kind in "iIg":
            return self.number({"i": "<i", "I": "<q", "g": "<d"}[kind])
        if kind == "c":
            return self._code()
        if kind == "y":
            return complex(self.number("<d"), self.number("<d"))
        count = self.number("B" if kind in ")zZ" else "<i")
        if kind in "rR":
            return (self.kept if kind == "r" else self.interned)[count]
        if kind == "l":
            size = sum(self.number("<H") << 15 * digit for digit in range(abs(count)))
            return size if count > 0 else -size
        if kind in "()>":
            return (frozenset if kind == ">" else tuple)(self.value() for _ in range(count))
        if kind not in "stuaAzZ":
            raise ValueError(kind)
        text = self.stream.read(count)
        self.interned += [text.decode("latin-1")] * (kind == "t")
        return text if kind == "s" else text.decode(errors="replace")

    def _code(self) -> Code:
        """The count of numbers before the instructions, and their form, tell the version."""
        start = self.stream.tell()
        count = next(n for n in (6, 5, 4) if self._starts_instructions(start + 4 * n))
        numbers = [self.number() for _ in range(count)]
        instructions, constants, names, variables, free, cells = (self.value() for _ in range(6))
        if isinstance(free, bytes):
            self.value(), self.value(), self.number(), self.value(), self.value()
            return Code((3, 11), file=cells)
        file, name, _, lines = self.value(), self.value(), self.number(), self.value()
        instructions, lines = (
            text.encode("latin-1") if isinstance(text, str) else text
            for text in (instructions, lines)
        )
        if count == 4:
            python = (2, 7)
            constants, (file, name) = (
                tuple(map(_text, part)) for part in (constants, (file, name))
            )
        elif count == 5:
            python = (3, 5) if instructions.endswith(b"S") else (3, 6)
        elif sum(lines[::2]) == len(instructions):
            python = (3, 10)
        else:
            python = (3, 9) if SINCE_3_9 & set(instructions[::2]) else (3, 8)
        listed = [tuple(map(_text, part)) for part in (names, variables, free, cells)]
        return Code(python, numbers[0], numbers[-1], instructions, constants, *listed, file, name)  # type: ignore[arg-type, call-arg]

    def _starts_instructions(self, at: int) -> bool:
        tag, length = struct.unpack_from("<Bi", self.data.ljust(at + 5), at)
        return tag & ~KEPT_FOR_REFERENCE in b"str" and 0 < length < len(self.data)


def _text(value: Any) -> Any:
    if isinstance(value, tuple) and not isinstance(value, Code):
        return tuple(map(_text, value))
    return value.decode(errors="replace") if isinstance(value, bytes) else value
