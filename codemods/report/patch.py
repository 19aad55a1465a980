"""Changes as a patch that `git apply` takes, or as one for a person to read."""

import difflib
import io
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import click

from codemods.project.support_code.marks import has_support_header
from codemods.report.paths import printable, shown
from codemods.sources.notebook import Notebook
from codemods.sources.source import Source

COLOURS = {"+": "green", "-": "red", "@": "cyan"}
HUNK = re.compile(rb"^@@ -\S+ \+(\d+)\S* @@", re.MULTILINE)


def file_patch(name: str, old: bytes | None, new: bytes) -> bytes:
    """The patch for one file, which is new if `old` is None."""
    before = b"/dev/null" if old is None else _label(f"a/{name}")
    lines = difflib.diff_bytes(
        difflib.unified_diff, _lines(old or b""), _lines(new), before, _label(f"b/{name}")
    )
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )


def _label(name: str) -> bytes:
    path = os.fsencode(name)
    if re.search(rb'["\\]', path) or not name.isprintable():
        return b'"' + re.sub(rb'[^ -~]|["\\]', lambda c: b"\\%03o" % c[0][0], path) + b'"'
    return path + b"\t" * (b" " in path)


def _lines(data: bytes) -> list[bytes]:
    """Git ends a line at a line feed only."""
    return io.BytesIO(data).readlines()


def source_patch(old: Source | None, new: Source) -> bytes:
    """The patch for a file, under its real name. A notebook's hunks name their cell."""
    path = new.path.resolve() if new.path.is_symlink() else new.path
    patch = file_patch(shown(path), old.data if old else None, new.data)
    if not isinstance(new, Notebook):
        return patch
    ends = [(new.json.count("\n", 0, cell.source.end) + 1, cell.number) for cell in new.cells]

    def with_cell(hunk: re.Match[bytes]) -> bytes:
        first_change = int(hunk[1]) + 3
        return hunk[0] + next((b" cell %d" % n for end, n in ends if end >= first_change), b"")

    return HUNK.sub(with_cell, patch)


def changed_texts(old: Source | None, new: Source) -> Iterator[tuple[str, list[str], list[str]]]:
    """The title, old lines and new lines of a file, or of each cell of a notebook that changed."""
    title = printable(shown(new.path))
    if not (isinstance(old, Notebook) and isinstance(new, Notebook)):
        yield title, _readable(old), _readable(new)
        return
    olds = [cell.code for cell in old.cells]
    for cell in new.cells:
        is_added = len(new.cells) > len(old.cells) and has_support_header(cell.code)
        before = "" if is_added else olds.pop(0)
        if before != cell.code:
            yield f"{title}:cell {cell.number}", before.splitlines(), cell.code.splitlines()


def _readable(source: Source | None) -> list[str]:
    return source.text.removesuffix("\n").split("\n") if source else []


def coloured_patch(changed: list[Source], original: Mapping[Path, Source]) -> Iterator[str]:
    for source in changed:
        for title, old, new in changed_texts(original.get(source.path), source):
            yield click.style(title, bold=True)
            for line in list(difflib.unified_diff(old, new, lineterm=""))[2:]:
                yield click.style(printable(line.expandtabs(4)), fg=COLOURS.get(line[0]))
