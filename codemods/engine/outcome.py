"""The result of a check."""

from dataclasses import dataclass, field
from pathlib import Path

from codemods.engine.diagnostic import Diagnostic
from codemods.engine.unknown_era import gathered
from codemods.project.era import Era


@dataclass(frozen=True)
class Crash:
    rule: str
    path: Path
    cause: str


@dataclass
class Outcome:
    diagnostics: list[Diagnostic]
    crashes: list[Crash]
    eras: list[Era]
    undecided: list[Diagnostic] = field(default_factory=list)
    left_in: list[Diagnostic] = field(default_factory=list)
    """The differences in training that `--keep predictions` passes over."""

    @property
    def entries(self) -> list[Diagnostic]:
        """The findings and notes as they are shown."""
        return gathered(self.diagnostics)

    @property
    def findings(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.entries if not diagnostic.is_note]

    @property
    def notes(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.is_note]
