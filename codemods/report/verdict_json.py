"""The verdict of `verify`, for a program to read."""

import json
import math
from dataclasses import asdict
from typing import Any

from codemods.report.verdict_text import conclusion, moment
from codemods.verify.measures import Measure
from codemods.verify.verdict import Verdict


def verdict_json(verdict: Verdict) -> str:
    def entry(measure: Measure) -> dict[str, Any]:
        return {
            "subject": measure.subject,
            "name": measure.name,
            "step": measure.step,
            "at": moment(verdict, measure),
            "line": measure.line or verdict.line_of(measure),
            "error": measure.error if math.isfinite(measure.error) else None,
            "allowed": measure.allowed,
            "within": not measure.fails,
            "detail": measure.detail,
        }

    first = verdict.first_layer or next(iter(verdict.differences), None)
    sides = {
        "old": (verdict.old_versions, verdict.old_failure),
        "new": (verdict.new_versions, verdict.new_failure),
    }
    report = {
        "verdict": verdict.status.name.lower(),
        "summary": conclusion(verdict),
        "command": verdict.command,
        **{name: {"versions": v, "failure": f and asdict(f)} for name, (v, f) in sides.items()},
        "tolerance": asdict(verdict.tolerance),
        "first_difference": first and entry(first),
        "tests": {
            "passed": verdict.tests_passed,
            "broken": verdict.tests_broken,
            "causes": [
                {**asdict(cause), "tests": tests} for cause, tests in verdict.broken.items()
            ],
        },
        "edits": {"ran": verdict.edits_run, "never_ran": verdict.edits_not_run},
        "concerns": {line: found for line, found in verdict.concerns.items() if found},
        "not_installed": verdict.left_out,
        "doubts": verdict.doubts,
        "not_covered": verdict.comparison.gaps,
        "measures": [entry(measure) for measure in verdict.comparison.measures],
    }
    return json.dumps(report, indent=2, allow_nan=False)
