"""Checks a project once more, with the values that a run of it has shown."""

from dataclasses import replace

from codemods.config import Settings
from codemods.engine.check import outcome_of, surveys_of
from codemods.engine.diagnostic import Diagnostic
from codemods.engine.outcome import Outcome
from codemods.infer.observed import Observations
from codemods.project.project import Project
from codemods.sources.discovery import Tree


def with_observed(
    outcome: Outcome, observed: Observations, project: Project, tree: Tree, settings: Settings
) -> Outcome:
    """A run only ever adds to what reading has found."""
    project.observe(observed)
    second = outcome_of(list(surveys_of(project).values()), project, tree, settings)
    known = set(map(_place, outcome.diagnostics))
    added = [
        replace(found, message=f"as seen in a run, {found.message}")
        for found in second.diagnostics
        if _place(found) not in known
    ]
    return replace(
        outcome,
        diagnostics=sorted(outcome.diagnostics + added, key=lambda found: found.order),
        crashes=list(dict.fromkeys(outcome.crashes + second.crashes)),
        undecided=second.undecided,
    )


def _place(found: Diagnostic) -> tuple[object, ...]:
    return found.order[:-1]
