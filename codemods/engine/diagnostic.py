"""A finding or note as the user sees it: plain data, with no tie to a syntax tree."""

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from codemods.analysis.tree import module_of, span
from codemods.rule import Finding, Note, Rule


@dataclass(frozen=True, order=True)
class Diagnostic:
    path: Path
    line: int
    column: int
    rule: str
    message: str
    source_line: str = ""
    width: int = 1
    fix: Literal["safe", "unsafe"] | None = None
    assumes: str | None = None
    is_note: bool = False
    silent: bool = False


def diagnose(rule: Rule, finding: Finding) -> Diagnostic:
    node, fix = finding.node, finding.fix
    source = module_of(node).source
    start, end = (0, 1) if isinstance(node, ast.Module) else span(node)
    line, column = source.position(start)
    source_line = source.line(line)
    return Diagnostic(
        source.path,
        line,
        column,
        rule.name,
        finding.message,
        source_line,
        width=max(min(end - start, len(source_line) - column + 1), 1),
        fix=None if fix is None else "unsafe" if fix.assumes else "safe",
        assumes=fix.assumes if fix else None,
        is_note=isinstance(finding, Note),
        silent=finding.silent,
    )
