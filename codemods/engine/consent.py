"""Which fixes the user agrees to."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from codemods.engine.diagnostic import Diagnostic
from codemods.engine.reports import Report
from codemods.sources.source import Source

Answer = Literal["yes", "no", "all", "quit"]
Ask = Callable[[Diagnostic, list[Source], Mapping[Path, Source]], Answer]
"""Given a finding, the files as its fix would leave them, and the files as they are."""


class Consent:
    """With nobody to ask, every fix is agreed to."""

    def __init__(self, ask: Ask | None = None) -> None:
        self._ask, self._has_quit = ask, False
        self._agreed_rules: set[str] = set()
        self._refused: Counter[tuple[Path, str, str]] = Counter()
        self.is_asking = False
        """The last fix was asked about, so the next must be shown on top of it."""

    def agenda(self, reports: list[Report]) -> Iterator[Report]:
        """The fixes to consider in one round: inner ones first, or in reading order if asking."""
        self.is_asking = False
        yield from sorted(
            (r for r in reports if not self._ask or r.diagnostic.rule in self._agreed_rules),
            key=lambda report: report.diagnostic.width,
        )
        # Lines move as fixes land, but those that were refused stay the first of their kind.
        seen: Counter[tuple[Path, str, str]] = Counter()
        for report in reports if self._ask else []:
            kind = _kind(report.diagnostic)
            seen[kind] += 1
            is_open = seen[kind] > self._refused[kind] and kind[1] not in self._agreed_rules
            yield from [report] if is_open else []

    def allows(
        self,
        diagnostic: Diagnostic,
        preview: Callable[[], list[Source]],
        now: Mapping[Path, Source],
    ) -> bool:
        if self._ask is None or diagnostic.rule in self._agreed_rules:
            return True
        answer = "quit" if self._has_quit else self._ask(diagnostic, preview(), now)
        self._has_quit, self.is_asking = answer == "quit", answer in ("yes", "all")
        self._agreed_rules.update([diagnostic.rule] if answer == "all" else [])
        self._refused[_kind(diagnostic)] += answer == "no"
        return self.is_asking


def _kind(diagnostic: Diagnostic) -> tuple[Path, str, str]:
    return diagnostic.path, diagnostic.rule, diagnostic.message
