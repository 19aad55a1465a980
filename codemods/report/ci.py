"""Findings in the formats that CI systems read."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from codemods.engine.baseline import fingerprint
from codemods.engine.diagnostic import Diagnostic
from codemods.engine.outcome import Outcome
from codemods.report.listing import by_urgency
from codemods.report.paths import location, printable, shown


def github(outcome: Outcome) -> str:
    """Workflow commands, which GitHub Actions shows on the lines of a pull request.

    It shows only the first ten. The log has the rest, but only their text, so that names the place.
    """
    lines = []
    for diagnostic in by_urgency(outcome.entries):
        line, column = _in_file(diagnostic)
        where = {
            "file": shown(diagnostic.path),
            "line": line,
            "col": column,
            "title": f"tfmod ({diagnostic.rule})",
        }
        listed = ",".join(
            key + "=" + _escaped(str(value), "%\r\n:,") for key, value in where.items()
        )
        level = "notice" if diagnostic.is_note else "error"
        text = f"{location(diagnostic)}: {diagnostic.rule}: {diagnostic.message}"
        lines.append(printable(f"::{level} {listed}::{_escaped(text, '%')}"))
    return "\n".join(lines)


def _escaped(text: str, special: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in special})


def gitlab(outcome: Outcome) -> str:
    """A Code Quality report."""
    issues = [
        {
            "description": _message(diagnostic),
            "check_name": diagnostic.rule,
            "fingerprint": identity,
            "severity": "info"
            if diagnostic.is_note
            else "critical"
            if diagnostic.silent
            else "major",
            "location": {
                "path": shown(diagnostic.path),
                "lines": {"begin": _in_file(diagnostic)[0]},
            },
        }
        for diagnostic, identity in _identified(outcome)
    ]
    return json.dumps(issues, indent=2)


def sarif(outcome: Outcome) -> str:
    """A SARIF 2.1.0 log."""
    from importlib.metadata import version

    from codemods.engine.catalogue import rules_named

    rules = [
        {"id": rule.name, "shortDescription": {"text": rule.summary}, "help": {"text": rule.doc}}
        for rule in rules_named(sorted({diagnostic.rule for diagnostic in outcome.entries}))
    ]
    run = {
        "tool": {"driver": {"name": "tfmod", "version": version("tfmod"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(*pair) for pair in _identified(outcome)],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_result(diagnostic: Diagnostic, identity: str) -> dict[str, object]:
    line, column = _in_file(diagnostic)
    place = {
        "artifactLocation": {"uri": quote(os.fsencode(shown(diagnostic.path)))},
        "region": {"startLine": line, "startColumn": column},
    }
    # In a SARIF message, brackets make links and braces make placeholders.
    text = _message(diagnostic).translate({91: "\\[", 93: "\\]", 123: "{{", 125: "}}"})
    return {
        "ruleId": diagnostic.rule,
        "level": "note" if diagnostic.is_note else "error",
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"tfmod/v1": identity},
    }


def _in_file(diagnostic: Diagnostic) -> tuple[int, int]:
    return (
        (diagnostic.file_line, 1) if diagnostic.file_line else (diagnostic.line, diagnostic.column)
    )


def _message(diagnostic: Diagnostic) -> str:
    cell = f"cell {diagnostic.cell}, line {diagnostic.line}: " if diagnostic.cell else ""
    return cell + diagnostic.message


def _identified(outcome: Outcome) -> Iterator[tuple[Diagnostic, str]]:
    """Each entry with a unique name that survives moved lines."""
    seen: Counter[object] = Counter()
    for diagnostic in outcome.entries:
        key = fingerprint(diagnostic, Path())
        seen[key] += 1
        yield diagnostic, hashlib.sha256(ascii((key, seen[key])).encode()).hexdigest()[:32]
