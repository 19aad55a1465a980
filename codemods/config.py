"""The settings of one run: the command line, over each file's nearest `[tool.tfmod]`."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from codemods.errors import TfmodError

LISTS = ("select", "ignore", "exclude")
STRINGS = ("from", "keep", "baseline")
KEEPS = ("numbers", "predictions")


@dataclass(frozen=True)
class Table:
    """One `[tool.tfmod]`."""

    home: Path | None = None
    """The folder of its pyproject.toml."""
    written_for: tuple[int, int] | None = None
    select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()
    exclude: tuple[str, ...] = ()
    baseline: Path | None = None
    keep: str | None = None


@dataclass(frozen=True)
class Settings:
    """The options replace what a table says, except that --ignore adds to it."""

    written_for: tuple[int, int] | None = None
    unsafe: bool = False
    update_pins: bool = False
    select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()
    baseline: Path | None = None
    keep: str | None = None
    _tables: dict[Path, Table] = field(default_factory=dict, compare=False, repr=False)

    def table_in(self, folder: Path) -> Table:
        """The nearest table, from this folder up to the top of the repository."""
        passed = []
        for above in [folder, *folder.parents]:
            passed.append(above)
            table = self._tables.get(above) or _read_table(above)
            if table or os.path.exists(above / ".git"):
                break
        self._tables.update(dict.fromkeys(passed, table or Table()))
        return self._tables[folder]

    def table_for(self, path: Path) -> Table:
        return self._tables.get(path.parent) or self.table_in(path.parent)

    def tables(self, paths: Iterable[Path]) -> list[Table]:
        return list(dict.fromkeys(map(self.table_for, paths)))

    def ignores(self, rule: str, path: Path) -> bool:
        return rule in self.ignore or rule in self.table_for(path).ignore - self.select

    def wants(self, rule: str, path: Path) -> bool:
        selected = self.select or self.table_for(path).select
        return not self.ignores(rule, path) and (not selected or rule in selected)

    def keeps_training(self, path: Path) -> bool:
        return (self.keep or self.table_for(path).keep) != "predictions"

    def baseline_for(self, path: Path) -> Path | None:
        return self.baseline or self.table_for(path).baseline


def release(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([12])\.(\d+)(\.\w+)?", "1.15" if text in ("1", "1.x") else text)
    if match is None:
        raise ValueError(f"{text!r} is not a TensorFlow version such as 1.15 or 2.4")
    return int(match[1]), int(match[2])


def suggestion(wrong: str, known: Iterable[str], otherwise: str) -> str:
    similar = difflib.get_close_matches(wrong, list(known), n=1)
    return f"did you mean {similar[0]}?" if similar else otherwise


def _read_table(folder: Path) -> Table | None:
    path = folder / "pyproject.toml"
    try:
        written = _written_in(path) if os.path.isfile(path) else None
        return None if written is None else _validated(written, folder)
    except (OSError, ValueError, RecursionError) as error:
        raise TfmodError(f"{path}: {error}") from None


def _written_in(path: Path) -> Any:
    data = path.read_bytes()
    if b"tfmod" not in data.replace(b"\0", b""):
        return None
    try:
        tools = tomllib.loads(data.decode("utf-8-sig")).get("tool")
    except UnicodeDecodeError:
        raise ValueError("TOML must be UTF-8; save the file that way") from None
    return tools.get("tfmod") if isinstance(tools, dict) else None


def _validated(table: Any, home: Path) -> Table:
    if not isinstance(table, dict):
        raise ValueError("tool.tfmod must be a table")
    for key, value in table.items():
        if key not in LISTS + STRINGS:
            hint = suggestion(key, LISTS + STRINGS, f"the keys are {', '.join(LISTS + STRINGS)}")
            raise ValueError(f"[tool.tfmod] has no key {key!r}; {hint}")
        if key in STRINGS and not isinstance(value, str):
            raise ValueError(f"{key} in [tool.tfmod] must be a string in quotes")
        if key in LISTS and not (isinstance(value, list) and all(type(v) is str for v in value)):
            raise ValueError(f"{key} in [tool.tfmod] must be a list of strings")
    if (keep := table.get("keep")) not in (None, *KEEPS):
        raise ValueError(f'keep in [tool.tfmod] must be "numbers" or "predictions", not {keep!r}')
    return Table(
        keep=keep,
        written_for=release(table["from"]) if "from" in table else None,
        select=frozenset(table.get("select", ())),
        ignore=frozenset(table.get("ignore", ())),
        exclude=tuple(table.get("exclude", ())),
        baseline=home / table["baseline"] if "baseline" in table else None,
        home=home,
    )
