"""A finding as plain data, with what the engine needs to settle whether it stands."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from codemods.engine.diagnostic import Diagnostic, at_offset
from codemods.engine.suppressions import suppressions
from codemods.infer.calls import Argument
from codemods.project.project import Module
from codemods.rewrite.batch import Batch
from codemods.rewrite.render import render
from codemods.rule import Finding, Fix, Note, Rule, Undecided
from codemods.sources.source import Splice
from codemods.syntax.tree import function_of, module_of, span

NodeKey = tuple[Path, int, int, str]
CommentKey = tuple[Path, int, str]


@dataclass(frozen=True)
class Report:
    diagnostic: Diagnostic
    is_generic: bool
    node: NodeKey
    covers: tuple[NodeKey, ...]
    callee: tuple[NodeKey, ...]
    """The name that the call in question has. A generic fix of it can go ahead, unless covered."""
    unless_covered: tuple[NodeKey, ...]
    suppressed_by: tuple[CommentKey, ...]
    origin: Path
    """The file whose survey found it."""


def _as_note(rule: Rule, undecided: Finding) -> Note:
    cause = f"undecided, since {undecided.message}"
    return Note(undecided.at, f"{cause}; check this value against `tfmod explain {rule.name}`")


def uncovered(reports: list[Report]) -> list[Report]:
    """The reports that no other accounts for."""
    specific = _covered_by(report for report in reports if not report.is_generic)
    callees = {node for report in reports if not report.is_generic for node in report.callee}

    def is_among(covered: set[NodeKey], nodes: Iterable[NodeKey], report: Report) -> bool:
        return all(n in covered or (n in callees and not report.diagnostic.fix) for n in nodes)

    kept = [r for r in reports if not (r.is_generic and is_among(specific, [r.node], r))]
    handled = specific | _covered_by(report for report in kept if report.diagnostic.fix)
    return [r for r in kept if not (r.unless_covered and is_among(handled, r.unless_covered, r))]


def _covered_by(reports: Iterable[Report]) -> set[NodeKey]:
    return {node for report in reports for node in report.covers}


def report_of(rule: Rule, finding: Finding, origin: Module) -> Report:
    finding = _as_note(rule, finding) if isinstance(finding, Undecided) else finding
    node, fix = finding.node, finding.fix
    module, (_, start, end, _) = module_of(node), _key(node)
    message, runs = finding.message, finding.silent or isinstance(finding, Note)
    if fix and _is_in_magic(module, start) and not _fits(fix, module):
        fix, message = None, f"{message}, which `tfmod fix` can do once this is out of its magic"
    diagnostic = at_offset(
        module.source,
        start,
        rule.name,
        message,
        width=end - start,
        fix=None if fix is None else "unsafe" if fix.assumes else "safe",
        assumes=fix.assumes if fix else None,
        is_note=isinstance(finding, Note),
        silent=finding.silent,
        training_only=runs and (rule.training_only or finding.training_only),
        blocks_import=not finding.silent and function_of(node) is None,
    )
    return Report(
        diagnostic,
        rule.generic,
        _key(node),
        _keys(_covered(finding)),
        _keys(_callee(finding)),
        _keys(finding.unless_covered),
        comments_on(module, start, rule.name),
        origin.path,
    )


def _is_in_magic(module: Module, offset: int) -> bool:
    """A magic such as `%time` ends with its line, so it has no room for a fix of several."""
    return not module.source.can_take(Splice(offset, offset, " \n"))


def _fits(fix: Fix, module: Module) -> bool:
    try:
        return Batch(module.project).fits(render(fix.edits))
    except Exception:
        return True  # `fix` reports the crash.


def comments_on(module: Module, offset: int, rule: str) -> tuple[CommentKey, ...]:
    comments = (comment for comment in suppressions(module) if comment.covers(rule, offset))
    return tuple((module.path, comment.offset, comment.rule) for comment in comments)


def _covered(finding: Finding) -> Iterator[ast.AST]:
    if not isinstance(finding, Note):
        yield from (finding.node, *finding.covers)
        yield from _callee(finding) if finding.fix else []
        yield from [finding.at.written] if isinstance(finding.at, Argument) else []


def _callee(finding: Finding) -> list[ast.AST]:
    node = finding.node
    return [node.func] if isinstance(node, ast.Call) and not isinstance(finding, Note) else []


def _key(node: ast.AST) -> NodeKey:
    start, end = span(node) if hasattr(node, "end_lineno") else (0, 1)
    return module_of(node).path, start, end, type(node).__name__


def _keys(nodes: Iterable[ast.AST]) -> tuple[NodeKey, ...]:
    return tuple(map(_key, nodes))
