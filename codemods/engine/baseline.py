"""A list of known findings, so that only new ones fail a check.

A finding is known by its file, its rule and the text of its line, so it survives moved lines.
"""

import json
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from codemods.engine.diagnostic import Diagnostic
from codemods.engine.outcome import Outcome
from codemods.errors import TfmodError

FORMAT_VERSION = 1
FIELDS = ("path", "rule", "code")
Key = tuple[str, ...]


def fingerprint(diagnostic: Diagnostic, folder: Path) -> Key:
    path = Path(os.path.relpath(diagnostic.path, folder)).as_posix()
    return path, diagnostic.rule, " ".join(diagnostic.source_line.split())


def write_baseline(file: Path, outcome: Outcome, checked: set[Path]) -> None:
    """Entries for files that this run did not check are kept."""
    folder = Path(os.path.abspath(file)).parent
    old = _read(file) if file.exists() and file.stat().st_size else Counter()
    elsewhere = {
        k: n
        for k, n in old.items()
        if (folder / k[0]).exists() and Path(os.path.abspath(folder / k[0])) not in checked
    }
    found = (d for d in outcome.diagnostics if not d.is_note and d.path in checked)
    counts = Counter(fingerprint(finding, folder) for finding in found) + Counter(elsewhere)
    entries = [dict(zip(FIELDS, key, strict=True), count=n) for key, n in sorted(counts.items())]
    staged = file.with_name(f".{file.name}.new")
    try:
        staged.write_text(
            json.dumps({"version": FORMAT_VERSION, "findings": entries}, indent=1) + "\n"
        )
        staged.replace(file)
    except OSError as error:
        raise TfmodError(f"cannot write {file}: {error.strerror}") from None


def without_known(outcome: Outcome, file: Path, checked: set[Path]) -> Outcome:
    known, folder, new = _read(file), Path(os.path.abspath(file)).parent, []
    for diagnostic in outcome.diagnostics:
        key = fingerprint(diagnostic, folder)
        known[key] -= not diagnostic.is_note
        if diagnostic.is_note or diagnostic.path not in checked or known[key] < 0:
            new.append(diagnostic)
    return replace(outcome, diagnostics=new)


def _read(file: Path) -> Counter[Key]:
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] != FORMAT_VERSION:
            raise TfmodError(f"{file} has format version {stored['version']}; upgrade tfmod")
        return Counter(
            {tuple(str(e[f]) for f in FIELDS): int(e["count"]) for e in stored["findings"]}
        )
    except OSError as error:
        hint = "; --write-baseline makes it" if isinstance(error, FileNotFoundError) else ""
        raise TfmodError(f"cannot read {file}: {error.strerror}{hint}") from None
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise TfmodError(f"{file} is not a tfmod baseline; delete it, and write it again") from None
