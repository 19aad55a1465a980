"""The settings of one run: `[tool.tfmod]` in pyproject.toml, overridden by the command line."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codemods.errors import TfmodError

LISTS = ("select", "ignore", "exclude")
STRINGS = ("from", "baseline")


@dataclass(frozen=True)
class Settings:
    written_for: tuple[int, int] | None = None
    unsafe: bool = False
    update_pins: bool = False
    select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()
    exclude: tuple[str, ...] = ()
    baseline: Path | None = None
    home: Path | None = None
    """The folder of the pyproject.toml that the settings came from."""

    def wants(self, rule: str) -> bool:
        return rule not in self.ignore and (not self.select or rule in self.select)


def release(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([12])\.(\d+)(\.\w+)?", "1.15" if text in ("1", "1.x") else text)
    if match is None:
        raise ValueError(f"{text!r} is not a TensorFlow version such as 1.15 or 2.4")
    return int(match[1]), int(match[2])


def suggestion(wrong: str, known: Iterable[str], otherwise: str) -> str:
    similar = difflib.get_close_matches(wrong, list(known), n=1)
    return f"did you mean {similar[0]}?" if similar else otherwise


def load_settings(start: Path) -> Settings:
    """The settings in the nearest pyproject.toml that has any, up to the top of the repository."""
    start = Path(os.path.abspath(start))
    for folder in [start, *start.parents]:
        path = folder / "pyproject.toml"
        try:
            if path.is_file() and (table := _table(path)) is not None:
                return _settings(table, folder)
        except (OSError, ValueError) as error:
            raise TfmodError(f"{path}: {error}") from None
        if (folder / ".git").exists():
            break
    return Settings()


def _table(path: Path) -> Any:
    data = path.read_bytes()
    if b"tfmod" not in data.replace(b"\0", b""):
        return None
    try:
        tools = tomllib.loads(data.decode("utf-8-sig")).get("tool")
    except UnicodeDecodeError:
        raise ValueError("TOML must be UTF-8; save the file that way") from None
    return tools.get("tfmod") if isinstance(tools, dict) else None


def _settings(table: Any, home: Path) -> Settings:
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
    return Settings(
        written_for=release(table["from"]) if "from" in table else None,
        select=frozenset(table.get("select", ())),
        ignore=frozenset(table.get("ignore", ())),
        exclude=tuple(table.get("exclude", ())),
        baseline=home / table["baseline"] if "baseline" in table else None,
        home=home,
    )
