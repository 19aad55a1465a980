"""What checking one file gives."""

from dataclasses import dataclass

from codemods.config import suggestion
from codemods.engine.catalogue import all_rules
from codemods.engine.checks import checks_of
from codemods.engine.diagnostic import Diagnostic, at_offset
from codemods.engine.doubts import Found, weighed
from codemods.engine.outcome import Crash
from codemods.engine.reports import CommentKey, Report
from codemods.engine.suppressions import ALL, Suppression, suppressions
from codemods.project.project import Module, Project
from codemods.project.queries import current_query, query, summary
from codemods.rewrite.render import Change, render


@dataclass(frozen=True)
class Survey:
    reports: list[Report]
    doubts: list[Report]
    """What the rules would find under another era."""
    undecided: list[Report]
    crashes: list[Crash]
    comments: list[tuple[CommentKey, Diagnostic]]
    """Each suppression in the file, with the note to give if it goes unused."""


@summary
def survey(module: Module) -> Survey:
    return _examined(module)[0]


def change_for(report: Report, project: Project) -> Change | Crash:
    """What a report's fix does."""
    fix = _examined(project.modules[report.origin])[1][report]
    assert fix
    try:
        return render(fix.edits)
    except Exception as error:
        found = report.diagnostic
        return Crash(found.rule, found.path, f"{type(error).__name__}: {error}")


@query
def _examined(module: Module) -> tuple[Survey, Found]:
    checks = checks_of(module)
    found, doubts = weighed(checks, module.project)
    runs = [check.runs[0] for check in checks]
    undecided = [report for run in runs for report in run.undecided]
    crashes = [run.crash for run in runs if run.crash]
    comments = [((module.path, s.offset, s.rule), _unused(module, s)) for s in suppressions(module)]
    current_query().differing = 0  # Every reading has been allowed for.
    return Survey(list(found), doubts, undecided, crashes, comments), found


def _unused(module: Module, comment: Suppression) -> Diagnostic:
    if comment.rule in (ALL, *all_rules()):
        what = "no" if comment.rule == ALL else f"no {comment.rule}"
        message = f"there is {what} finding here to ignore; remove the comment"
    else:
        hint = suggestion(comment.rule, all_rules(), "`tfmod rules` lists them")
        message = f"there is no rule named {comment.rule}; {hint}"
    return at_offset(module.source, comment.offset, "unused-ignore", message, is_note=True)


def reports_in(surveys: list[Survey]) -> list[Report]:
    return [report for one in surveys for report in one.reports]
