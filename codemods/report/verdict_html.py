"""The verdict of `verify` as one page, which needs no other file and runs no script."""

import math
import shlex
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from codemods.report.verdict_text import WORDS, conclusion, moment, sections
from codemods.verify.measures import Measure
from codemods.verify.verdict import Verdict

TEMPLATE = Path(__file__).with_name("verdict.html")
DECADES = 4
"""The chart reaches this many powers of ten above and below the tolerance."""
MOST_STEPS = 80
TABLES = {
    "layer": "Layer outputs",
    "value": "Outputs, losses and metrics",
    "update": "Weight updates",
}


@dataclass(frozen=True)
class Cell:
    measure: Measure
    at: str

    @property
    def height(self) -> float:
        """From -1 to 1 on a log scale, with the tolerance at 0."""
        share = min(max(self.measure.share, 10.0**-DECADES), 10.0**DECADES)
        return math.log10(share) / DECADES

    @property
    def note(self) -> str:
        measure = self.measure
        amounts = f"error {measure.error:.1e}, {measure.allowed:.1e} allowed"
        return f"{measure.name} at {self.at}: {amounts}; {measure.detail}"


def verdict_html(verdict: Verdict) -> str:
    measures = [m for m in verdict.comparison.measures if m.subject == "layer"]
    measures += [m for m in verdict.evidence if m.subject in TABLES]
    steps = sorted({measure.step for measure in measures})
    first = next((steps.index(m.step) for m in verdict.differences if m.step in steps), 0)
    shown = steps[max(0, first - MOST_STEPS // 2) :][:MOST_STEPS]
    moments = {measure.step: measure for measure in measures if measure.step in shown}
    titles = {step: moment(verdict, measure) for step, measure in moments.items()}
    rows: dict[str, dict[str, dict[int, Cell]]] = {subject: {} for subject in TABLES}
    worst: dict[str, dict[int, Cell]] = {subject: {} for subject in TABLES}
    for measure in (measure for measure in measures if measure.step in titles):
        cell = Cell(measure, titles[measure.step])
        for cells in (rows[measure.subject].setdefault(measure.name, {}), worst[measure.subject]):
            if cell.height >= cells.get(measure.step, cell).height:
                cells[measure.step] = cell
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        verdict=verdict,
        word=WORDS[verdict.status],
        conclusion=conclusion(verdict),
        command=shlex.join(verdict.command),
        sections=list(sections(verdict)),
        steps=shown,
        left_out=len(steps) - len(shown),
        titles=titles,
        tables=TABLES,
        rows=rows,
        worst=worst,
        decades=DECADES,
    )
