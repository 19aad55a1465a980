"""Findings for a program to read. The field names are a public interface."""

import json

from codemods.engine.diagnostic import Diagnostic
from codemods.engine.outcome import Outcome
from codemods.report.paths import shown


def findings_json(outcome: Outcome) -> str:
    groups = {"findings": outcome.findings, "notes": outcome.notes}
    groups |= {"training_differences": outcome.left_in} if outcome.left_in else {}
    return json.dumps({name: list(map(_entry, group)) for name, group in groups.items()}, indent=2)


def _entry(diagnostic: Diagnostic) -> dict[str, object]:
    return {
        "path": shown(diagnostic.path),
        **({"cell": diagnostic.cell} if diagnostic.cell else {}),
        "line": diagnostic.line,
        "column": diagnostic.column,
        "rule": diagnostic.rule,
        "message": diagnostic.message,
        "fix": diagnostic.fix,
    }
