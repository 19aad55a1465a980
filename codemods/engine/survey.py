"""What checking one file gives, as plain data that can be sent between processes."""

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from codemods.config import suggestion
from codemods.engine.catalogue import all_rules
from codemods.engine.diagnostic import Diagnostic, at_offset
from codemods.engine.dispatch import examine
from codemods.engine.outcome import Crash
from codemods.engine.suppressions import ALL, Suppression, suppressions
from codemods.infer.calls import Argument
from codemods.project.era import Question
from codemods.project.project import Module
from codemods.project.queries import current_query
from codemods.rewrite.batch import Batch
from codemods.rewrite.render import Change, render
from codemods.rule import Finding, Fix, Note, Rule
from codemods.sources.source import Splice
from codemods.syntax.tree import function_of, module_of, span

NodeKey = tuple[Path, int, int, str]
CommentKey = tuple[Path, int, str]
ToFix = Callable[[Diagnostic], bool]


@dataclass(frozen=True)
class Report:
    diagnostic: Diagnostic
    is_generic: bool
    node: NodeKey
    covers: tuple[NodeKey, ...]
    unless_covered: tuple[NodeKey, ...]
    suppressed_by: tuple[CommentKey, ...]
    change: Change | Crash | None = field(default=None, compare=False)
    """What its fix does, if that was asked for."""


@dataclass(frozen=True)
class Survey:
    reports: list[Report]
    crashes: list[Crash]
    comments: dict[CommentKey, Diagnostic]
    """Each suppression in the file, with the note to give if it goes unused."""
    questions: frozenset[Question] = frozenset()
    """What the rules asked about eras that is not settled, until that has been weighed."""
    doubts: list[Report] = field(default_factory=list)
    """What they would find under another era."""
    undecided: list[Report] = field(default_factory=list)


def survey(module: Module, to_fix: ToFix | None = None) -> Survey:
    asked = current_query().questions = set()
    examination = examine(module)
    # To tell whether a fix depends on the era, its edits are compared.
    to_fix = (lambda _: True) if asked else to_fix
    reports = [_report(rule, finding, to_fix) for rule, finding in examination.findings]
    undecided = [_report(rule, _as_note(rule, f), None) for rule, f in examination.undecided]
    comments = {(module.path, s.offset, s.rule): _unused(module, s) for s in suppressions(module)}
    return Survey(reports, examination.crashes, comments, frozenset(asked), undecided=undecided)


def _as_note(rule: Rule, undecided: Finding) -> Note:
    cause = f"undecided, since {undecided.message}"
    return Note(undecided.at, f"{cause}; check this value against `tfmod explain {rule.name}`")


def uncovered(surveys: list[Survey]) -> list[Report]:
    """The reports that no other accounts for."""
    reports = [report for survey in surveys for report in survey.reports]
    specific = _covered_by(report for report in reports if not report.is_generic)
    kept = [report for report in reports if not report.is_generic or report.node not in specific]
    handled = specific | _covered_by(report for report in kept if report.diagnostic.fix)
    return [r for r in kept if not (r.unless_covered and handled.issuperset(r.unless_covered))]


def _covered_by(reports: Iterable[Report]) -> set[NodeKey]:
    return {node for report in reports for node in report.covers}


def _report(rule: Rule, finding: Finding, to_fix: ToFix | None) -> Report:
    node, fix = finding.node, finding.fix
    module, (_, start, end, _) = module_of(node), _key(node)
    message = finding.message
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
        blocks_import=not finding.silent and function_of(node) is None,
    )
    return Report(
        diagnostic,
        rule.generic,
        _key(node),
        _keys(_covered(finding)),
        _keys(finding.unless_covered),
        comments_on(module, start, rule.name),
        _rendered(fix, diagnostic) if fix and to_fix and to_fix(diagnostic) else None,
    )


def _is_in_magic(module: Module, offset: int) -> bool:
    """A magic such as `%time` ends with its line, so it has no room for a fix of several."""
    return not module.source.can_take(Splice(offset, offset, " \n"))


def _fits(fix: Fix, module: Module) -> bool:
    try:
        return Batch(module.project).fits(render(fix.edits))
    except Exception:
        return True  # `_rendered` reports the crash.


def comments_on(module: Module, offset: int, rule: str) -> tuple[CommentKey, ...]:
    comments = (comment for comment in suppressions(module) if comment.covers(rule, offset))
    return tuple((module.path, comment.offset, comment.rule) for comment in comments)


def _rendered(fix: Fix, diagnostic: Diagnostic) -> Change | Crash:
    try:
        return render(fix.edits)
    except Exception as error:
        return Crash(diagnostic.rule, diagnostic.path, f"{type(error).__name__}: {error}")


def _covered(finding: Finding) -> Iterator[ast.AST]:
    if not isinstance(finding, Note):
        yield from (finding.node, *finding.covers)
        yield from [finding.node.func] if isinstance(finding.node, ast.Call) else []
        yield from [finding.at.written] if isinstance(finding.at, Argument) else []


def _key(node: ast.AST) -> NodeKey:
    start, end = span(node) if hasattr(node, "end_lineno") else (0, 1)
    return module_of(node).path, start, end, type(node).__name__


def _keys(nodes: Iterable[ast.AST]) -> tuple[NodeKey, ...]:
    return tuple(map(_key, nodes))


def _unused(module: Module, comment: Suppression) -> Diagnostic:
    if comment.rule in (ALL, *all_rules()):
        what = "no" if comment.rule == ALL else f"no {comment.rule}"
        message = f"there is {what} finding here to ignore; remove the comment"
    else:
        hint = suggestion(comment.rule, all_rules(), "`tfmod rules` lists them")
        message = f"there is no rule named {comment.rule}; {hint}"
    return at_offset(module.source, comment.offset, "unused-ignore", message, is_note=True)
