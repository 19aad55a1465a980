"""Proves the examples by running them.

python -m codemods.verify.proof [RULE...]     records their numbers on the legacy TensorFlow
"""

import json
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from codemods.examples import Example, all_examples
from codemods.verify.recipes import RECIPES
from codemods.verify.runner import ProgramFailed, Runner
from codemods.verify.runtimes import runtime


def difference(got: Any, want: Any, rtol: float, at: str = "result") -> str | None:
    """The first place where two JSON values differ."""
    if isinstance(want, dict) and isinstance(got, dict) and got.keys() == want.keys():
        parts = [(got[key], want[key], f"{at}.{key}") for key in want]
    elif isinstance(want, list) and isinstance(got, list) and len(got) == len(want):
        parts = [(g, w, f"{at}[{i}]") for i, (g, w) in enumerate(zip(got, want, strict=True))]
    else:
        numeric = isinstance(want, float) and isinstance(got, int | float)
        same = math.isclose(got, want, rel_tol=rtol, abs_tol=1e-6) if numeric else got == want
        return None if same else f"{at} is {got!r:.80}, not {want!r:.80}"
    return next(filter(None, (difference(g, w, rtol, where) for g, w, where in parts)), None)


def fault(runner: Runner, folder: Path, example: Example) -> str | None:
    """Why a program does not print the example's recorded numbers."""
    expected = json.loads((example.folder / "expected.json").read_text())
    try:
        return difference(runner.result(folder), expected, example.rtol)
    except ProgramFailed as error:
        return str(error)


def disproof(today: Runner, example: Example) -> str | None:
    """Why an example does not hold on today's TensorFlow."""
    unfixed = fault(today, example.before, example)
    if example.runs_unfixed and unfixed:
        return f"before/ should run as it is: {unfixed}"
    if not example.runs_unfixed and not unfixed:
        return "before/ gives the right numbers unfixed, so the example proves nothing"
    return fault(today, example.after, example) if example.after.is_dir() else None


def runnable_examples() -> list[Example]:
    return [example for example in all_examples() if example.legacy != "none"]


def examples_named(wanted: Sequence[str]) -> list[Example]:
    """The runnable examples of these rules, or all of them."""
    return [e for e in runnable_examples() if not wanted or {e.rule, e.name} & set(wanted)]


def record(wanted: Sequence[str]) -> None:
    chosen = examples_named(wanted)
    for era in [era for era in RECIPES if any(example.legacy == era for example in chosen)]:
        with Runner(runtime(era)) as runner:
            for example in (example for example in chosen if example.legacy == era):
                print(f"{example.name} on {era}", file=sys.stderr)
                numbers = json.dumps(runner.result(example.truth))
                (example.folder / "expected.json").write_text(f"{numbers}\n")


if __name__ == "__main__":
    record(sys.argv[1:])
