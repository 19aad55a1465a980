"""`ledger/<family>.toml`: what each difference is, and its rule or why it needs none."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).with_name("ledger")


@dataclass(frozen=True)
class Row:
    api: str
    """Like `aspects`, a regular expression for the whole name."""
    change: str
    variation: str = ""
    """A regular expression for some part of the variation."""
    releases: str = ""
    aspects: str = ".*"
    rule: str = ""
    harmless: str = ""
    """Why no working program could tell. Such a row must name its aspects."""

    def __post_init__(self):
        assert bool(self.rule) != bool(self.harmless), f"{self.change}: give rule or harmless"
        assert self.rule or self.aspects != ".*", f"{self.change}: name the aspects"

    def is_about(self, difference):
        return (
            re.fullmatch(self.api, difference.api)
            and re.search(self.variation, difference.variation)
            and (not self.releases or difference.release in self.releases.split())
        )

    def closes(self, difference):
        """The aspects that this row accounts for. A rule counts only for what it was seen to do."""
        if not self.is_about(difference):
            return set()
        if not self.rule or self.rule in difference.reported_by:
            possible = {*difference.aspects, *difference.left}
        elif self.rule in difference.fixed_by:
            # A probe that raised shows its other differences only once it is fixed.
            possible = set(difference.aspects) - set(difference.left)
        else:
            return set()
        return {aspect for aspect in possible if re.fullmatch(self.aspects, aspect)}


def read(family):
    file = FOLDER / f"{family}.toml"
    rows = tomllib.loads(file.read_text())["row"] if file.exists() else []
    return [Row(**row) for row in rows]


def open_aspects(difference, rows):
    """What `fix` was seen to mend needs no row."""
    closed = set().union(*(row.closes(difference) for row in rows))
    return sorted(set(difference.left) - closed)
