"""Runs the rules on one file, and again where another reading of its era is asked about."""

from dataclasses import dataclass, field
from typing import Any

from codemods.engine.dispatch import subjects
from codemods.engine.outcome import Crash
from codemods.engine.reports import Report, report_of
from codemods.engine.safeguards import findings_of
from codemods.project.guards import is_bypassed
from codemods.project.project import Module
from codemods.project.queries import RUNNING
from codemods.project.support_code.copies import is_in_support_cell
from codemods.rule import Fix, Trigger, Undecided


@dataclass(slots=True)
class Run:
    differing: int = 0
    """The readings of eras under which the check may end otherwise."""
    found: dict[Report, Fix | None] = field(default_factory=dict)
    undecided: list[Report] = field(default_factory=list)
    crash: Crash | None = None


@dataclass(slots=True)
class Check:
    module: Module
    trigger: Trigger
    subject: Any
    runs: list[Run]

    def under(self, reading: int) -> Run:
        for run in self.runs:
            if not run.differing & reading:
                return run
        self.runs.append(_run(self.module, self.trigger, self.subject) or Run())
        return self.runs[-1]


def checks_of(module: Module) -> list[Check]:
    """Those that came to something. A finding may lie in another file."""
    return [
        Check(module, trigger, subject, [run])
        for trigger, subject in subjects(module)
        if (run := _run(module, trigger, subject))
    ]


def _run(module: Module, trigger: Trigger, subject: Any) -> Run | None:
    running, rule = RUNNING[-1], trigger.rule
    running.differing = 0
    try:
        findings = findings_of(trigger, subject)
        if not findings:
            return Run(running.differing) if running.differing else None
        findings = [f for f in findings if not (is_bypassed(f.node) or is_in_support_cell(f.node))]
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        return Run(running.differing, crash=Crash(rule.name, module.path, cause))
    run = Run(running.differing)
    for finding in findings:
        report = report_of(rule, finding, module)
        if isinstance(finding, Undecided):
            run.undecided.append(report)
        else:
            run.found[report] = finding.fix if report.diagnostic.fix else None
    return run
