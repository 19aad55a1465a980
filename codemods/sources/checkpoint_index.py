"""Reads the names in a checkpoint's index. It is a table of LevelDB, whose keys share prefixes."""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress

FOOTER_BYTES = 48


def names_in_index(table: bytes) -> list[str]:
    """A damaged index has none."""
    with suppress(IndexError, ValueError, OverflowError, struct.error):
        footer = io.BytesIO(table[-FOOTER_BYTES:])
        _number(footer), _number(footer)
        blocks = (io.BytesIO(handle) for _, handle in _entries(table, footer))
        return [key.decode() for block in blocks for key, _ in _entries(table, block)]
    return []


def _entries(table: bytes, handle: io.BytesIO) -> Iterator[tuple[bytes, bytes]]:
    start = _number(handle)
    block = table[start : start + _number(handle)]
    (restarts,) = struct.unpack("<I", block[-4:])
    stream, key = io.BytesIO(block), b""
    while stream.tell() < len(block) - 4 * (restarts + 1):
        shared, own, size = _number(stream), _number(stream), _number(stream)
        key = key[:shared] + stream.read(own)
        yield key, stream.read(size)


def _number(stream: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 64, 7):
        byte = stream.read(1)[0]
        number |= (byte & 127) << shift
        if byte < 128:
            return number
    raise ValueError("a number has no end")
