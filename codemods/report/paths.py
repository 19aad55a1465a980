"""How paths, places and the user's own text are shown."""

import os
from pathlib import Path

from codemods.engine.diagnostic import Diagnostic


def shown(path: Path) -> str:
    """The path relative to the working folder, with forward slashes."""
    try:
        return Path(os.path.relpath(path)).as_posix()
    except ValueError:  # It is on another drive.
        return path.as_posix()


def printable(text: str) -> str:
    """Text from the user's files, without characters that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def printable_lines(text: str) -> str:
    """The same for a text of several lines, such as an error or what a program printed."""
    return "\n".join(printable(line.expandtabs(4)) for line in text.split("\n"))


def location(diagnostic: Diagnostic) -> str:
    cell = f":cell {diagnostic.cell}" if diagnostic.cell else ""
    return printable(f"{shown(diagnostic.path)}{cell}:{diagnostic.line}:{diagnostic.column}")
