"""Changes as a patch that `git apply` takes."""

import difflib
import io
import os
from collections.abc import Iterator


def file_patch(name: str, old: bytes | None, new: bytes) -> bytes:
    """The patch for one file, which is new if `old` is None."""
    path = os.fsencode(name)
    end = b"\t" if b" " in path else b""
    before = b"/dev/null" if old is None else b"a/" + path + end
    lines = difflib.diff_bytes(
        difflib.unified_diff, _lines(old or b""), _lines(new), before, b"b/" + path + end
    )
    return b"".join(_terminated(lines))


def _lines(data: bytes) -> list[bytes]:
    """Git ends a line at a line feed only."""
    return io.BytesIO(data).readlines()


def _terminated(lines: Iterator[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
