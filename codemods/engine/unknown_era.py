"""The `unknown-era` finding: one for each project or folder, made of the places that depend on it.

The places stay apart until they are printed, so that a baseline can know each by itself.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from codemods.engine.diagnostic import Diagnostic

RULE = "unknown-era"
MOST_PLACES = 3


def gathered(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    by_folder: dict[Path, list[Diagnostic]] = defaultdict(list)
    found = []
    for diagnostic in diagnostics:
        if diagnostic.doubt:
            by_folder[diagnostic.doubt.folder].append(diagnostic)
        else:
            found.append(diagnostic)
    found += [replace(places[0], message=_message(places)) for places in by_folder.values()]
    return sorted(found, key=lambda diagnostic: diagnostic.order)


def _message(places: list[Diagnostic]) -> str:
    doubts = [place.doubt for place in places if place.doubt]
    by_rule = defaultdict(list)
    for place, doubt in zip(places, doubts, strict=True):
        cell = f":cell {place.cell}" if place.cell else ""
        by_rule[doubt.rule].append(f"{_shown(place.path)}{cell}:{place.line}")
    listed = ", ".join(f"{rule} ({_some(found)})" for rule, found in sorted(by_rule.items()))
    release = min(doubts, key=lambda doubt: doubt.release).release
    return (
        f"it is not settled which TensorFlow this was written for, and that decides {listed}; "
        f"name the version under [tool.tfmod] in {_shown(doubts[0].folder / 'pyproject.toml')}, "
        f'as in from = "{release[0]}.{release[1]}", or pass --from'
    )


def _some(places: list[str]) -> str:
    places = list(dict.fromkeys(places))
    more = f" and {len(places) - MOST_PLACES} more" if len(places) > MOST_PLACES else ""
    return ", ".join(places[:MOST_PLACES]) + more


def _shown(path: Path) -> str:
    try:
        return Path(os.path.relpath(path)).as_posix()
    except ValueError:  # On another drive.
        return path.as_posix()
