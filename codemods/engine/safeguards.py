"""Sees to what every rule would otherwise have to: unknown values, `**kwargs` and invalid fixes."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from codemods.api.aliases import canonical, is_class, symbols
from codemods.api.snapshot import TODAY
from codemods.edits import ChangeList, Code, Edit, NameArgument, Rename, Replace, Text, code
from codemods.infer.calls import Call
from codemods.infer.constants import constants
from codemods.infer.containers import held_by
from codemods.infer.indirect import BoundCall, IndirectCall
from codemods.infer.models.python import builtin
from codemods.infer.observed import is_observed
from codemods.infer.openness import why_open, why_open_keys
from codemods.infer.options import possible_options, unpacking_of
from codemods.infer.placement import is_pure
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.names import qualified
from codemods.project.queries import RUNNING
from codemods.rule import Finding, Fix, Trigger, Undecided
from codemods.syntax.tree import call_given, contains, is_implied, module_of, parent, walk

NO_SIDE_EFFECT = "working out the replaced value has no side effect"
AS_SEEN = "other runs use values like those that this run showed"
SAME_ARGUMENTS = "whatever else is called here takes the same arguments"


def findings_of(trigger: Trigger, subject: Any) -> list[Finding]:
    asked = RUNNING[-1].asked = []
    if found := [*trigger.check(subject)]:
        return [_unsafe_if_observed(_with_valid_fix(f, trigger, subject)) for f in found]
    if isinstance(subject, Call) and subject.hiding:
        found = list(_in_unpacked(trigger, subject))
    if found or not asked or not isinstance(subject, Call | ast.keyword):
        return found
    call = subject.node if isinstance(subject, Call) else parent(subject)
    return list(_undecided([node for node in dict.fromkeys(asked) if _is_given(node, call)]))


def _in_unpacked(trigger: Trigger, call: Call) -> Iterator[Finding]:
    """Findings on what `*args` or `**kwargs` gives at times. They lie where that is written."""
    unpacked = call.unpacked()
    for finding in trigger.check(unpacked) if unpacked else ():
        for key, value in _written_as(finding.node):
            if is_observed(key) and (unpacking := unpacking_of(finding.node)):
                fix = _renaming_at_run_time(finding.fix, unpacking, call)
                yield _unsafe_if_observed(replace(finding, at=unpacking.value, fix=fix))
            else:
                yield replace(finding, at=key, fix=None, unless_covered=value)


def _renaming_at_run_time(fix: Fix | None, unpacking: ast.keyword, call: Call) -> Fix | None:
    """The keys are written in no code, so the call has to rename them as they come.

    That hides them from the rules, so all the others must be known today.
    """
    options, today = unpacking.value, [s.signature for s in symbols(call.name or "", [TODAY])]
    keys = {str(option.arg) for option in possible_options(unpacking)}
    gone = keys.difference(*(known.positional + known.keyword_only for known in today if known))
    match fix.edits if fix else ():
        case [Rename(ast.keyword(str(old)), new)] if gone == {old}:
            key = f'"{new}" if key == "{old}" else key'
            form = "{{" + key + ": value for key, value in {given}.items()}}"
            return Fix(Replace(options, code(form, given=options)))
    return None


def _written_as(node: ast.AST) -> Iterator[tuple[ast.AST, list[ast.AST]]]:
    """For an option that `**` implies, each keyword or key that gives it, with its value."""
    unpacking = unpacking_of(node)
    held = held_by(Value(unpacking.value)) if unpacking else None
    if held is None:
        yield node, []
        return
    name = getattr(node, "arg", None) or getattr(parent(node), "arg", None)
    for entry in (entry for entry in held.entries if entry.key == name):
        value, above = entry.value.node, parent(entry.value.node)
        key = entry.written_key.node if entry.written_key else node
        yield above if isinstance(above, ast.keyword) else key, [value]


def _is_given(node: ast.AST, call: ast.AST | None) -> bool:
    above = parent(node)
    return call_given(above if isinstance(above, ast.Starred) else node) is call


def _undecided(arguments: list[ast.AST]) -> Iterator[Finding]:
    """A check that asks about an argument, cannot learn it, and says nothing, has not said no."""
    for node in arguments:
        above = parent(node)
        is_unpacked = isinstance(above, ast.Starred) or getattr(above, "arg", "") is None
        if reason := why_open_keys(node) if is_unpacked else why_open(node):
            yield Undecided(node, reason.value)


def _with_valid_fix(finding: Finding, trigger: Trigger, subject: object) -> Finding:
    fix = finding.fix
    if fix and any(map(_edits_implied_code, fix.edits)):
        return replace(finding, fix=None)
    if fix and not fix.assumes and any(map(_drops_a_call, fix.edits)):
        fix = Fix(*fix.edits, assumes=NO_SIDE_EFFECT)
        finding = replace(finding, fix=fix)
    if fix and isinstance(subject, Call) and _chooses_callee(fix, subject):
        return finding
    if fix and isinstance(subject, IndirectCall):
        return replace(finding, fix=_for_indirect_call(fix, trigger, subject))
    if fix and isinstance(subject, Call) and not qualified(subject.node.func):
        if is_class(subject.name or "") and _replaces_callee(fix, subject):
            return replace(finding, fix=None)
    return finding


def _unsafe_if_observed(finding: Finding) -> Finding:
    """One run never justifies a safe fix, and what it has shown has no text to edit."""
    fix = finding.fix
    if not (fix and module_of(finding.node).project.observed):
        return finding
    if any(is_observed(part) for edit in fix.edits for part in vars(edit).values()):
        return replace(finding, fix=None)
    assumes = " and ".join(filter(None, [fix.assumes, AS_SEEN]))
    return replace(finding, fix=Fix(*fix.edits, assumes=assumes))


def _edits_implied_code(edit: Edit) -> bool:
    """An origin such as the False of `action="store_true"` has no text to replace."""
    return isinstance(edit, Replace) and is_implied(edit.node) and not unpacking_of(edit.node)


def _drops_a_call(edit: Edit) -> bool:
    """`options.pop("loss")` may be known to give one string, and still must be run."""
    if not isinstance(edit, Replace) or is_pure(edit.node) or not constants(edit.node):
        return False
    calls = (call for call in walk(edit.node, ast.Call) if not builtin(call.func))
    return next(calls, None) is not None and not _holds_code(edit.new)


def _holds_code(text: Text) -> bool:
    if isinstance(text, Code):
        return any(map(_holds_code, text.holes.values()))
    return (
        any(map(_holds_code, text))
        if isinstance(text, list | tuple)
        else isinstance(text, Value | ast.AST)
    )


def _chooses_callee(fix: Fix, call: Call) -> bool:
    """`Old if cls is New else cls` is right whatever is called."""
    match fix.edits:
        case [Replace(node, Code() as new)] if node is call.node.func:
            return new.holes.get("otherwise") is node
    return False


def _replaces_callee(fix: Fix, call: Call) -> bool:
    """Such a fix was written for `name(...)`, and not for a call that only leads to that name."""
    return any(isinstance(e, Replace) and e.node in (call.node, call.node.func) for e in fix.edits)


def _for_indirect_call(fix: Fix, trigger: Trigger, call: IndirectCall) -> Fix | None:
    """A fix to the call must suit all else that is called there."""
    if _replaces_callee(fix, call) or any(_moves_presets(fix.edits, p.node) for p in call.partials):
        return None
    if isinstance(call, BoundCall) or _uncovers_preset(fix.edits, call):
        return None
    if all(name and _needs_too(fix, trigger, call, name) for name in call.other_callees):
        return fix
    if any(not isinstance(e, Rename | ChangeList) or getattr(e, "added", ()) for e in fix.edits):
        return _as_presets(fix, call)
    return Fix(*fix.edits, assumes=" and ".join(filter(None, [fix.assumes, SAME_ARGUMENTS])))


def _needs_too(fix: Fix, trigger: Trigger, call: IndirectCall, callee: str) -> bool:
    is_named = canonical(callee) in map(canonical, trigger.keys)
    if not is_named and (trigger.keys or (trigger.when and not trigger.when(callee))):
        return False
    other = IndirectCall(call.node, callee, call.source, tuple(p.node for p in call.partials))
    edits = [edit for found in trigger.check(other) if found.fix for edit in found.fix.edits]
    return all(edit in edits for edit in fix.edits)


def _moves_presets(edits: Sequence[Edit], partial: ast.Call) -> bool:
    """What a `partial` holds also serves its other calls, so it cannot move to this one."""
    places = (e.owner if isinstance(e, ChangeList) else getattr(e, "node", None) for e in edits)
    inside = {place is not None and contains(partial, place) for place in places}
    return len(inside) > 1 or (True in inside and any(isinstance(e, NameArgument) for e in edits))


def _uncovers_preset(edits: Sequence[Edit], call: IndirectCall) -> bool:
    """Once a call no longer gives a keyword, the one that a `partial` holds takes effect."""
    ahead = {keyword.arg for partial in call.partials for keyword in partial.keywords}
    own = (edit for edit in edits if isinstance(edit, ChangeList) and edit.owner is call.node)
    return any(getattr(node, "arg", "") in ahead for edit in own for node in edit.dropped)


def _as_presets(fix: Fix, call: IndirectCall) -> Fix | None:
    """Where a call serves several classes, the one that needs more keywords gets a `partial`."""
    lists = [e for e in fix.edits if isinstance(e, ChangeList) and not e.dropped]
    is_examined = any(isinstance(parent(u), ast.Attribute | ast.Compare) for u in uses(call.source))
    if len(lists) < len(fix.edits) or isinstance(call.source, ast.Call) or is_examined:
        return None
    given = [call.source, *(new for edit in lists for new in edit.added)]
    preset = code("$functools.partial({given})", given=given)
    return Fix(Replace(call.source, preset), assumes=fix.assumes)
