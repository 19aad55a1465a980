"""Code that does not run today, because a version test or a working fallback goes round it."""

import ast
from collections.abc import Sequence

from codemods.api.aliases import is_tensorflow
from codemods.api.libraries import is_lost_library, is_replacement
from codemods.api.moves import rejects_keyword
from codemods.project.queries import memoized
from codemods.project.references import Reference, references
from codemods.project.version_tests import outcome_today
from codemods.syntax.scopes import bound_name
from codemods.syntax.tree import (
    ancestors,
    call_of,
    contains,
    dotted,
    last_name,
    module_of,
    position,
    walk,
)

LOOKUP_ERRORS = {"ImportError", "ModuleNotFoundError", "AttributeError", "TypeError"}
LONGEST_PROBE = 3
"""A `try` of more statements than this is taken for error handling, not for a test of the API."""


def is_bypassed(node: ast.AST, within: ast.AST | None = None) -> bool:
    below = node
    for above in ancestors(node):
        if above is within:
            break
        if isinstance(above, ast.If | ast.IfExp | ast.Try) and below in _bypassed_parts(above):
            return True
        if isinstance(above, ast.If | ast.IfExp) and _asks_for(above.test, node):
            return below is above.body or below in walk(above.body, ast.stmt)
        below = above
    return False


def _asks_for(test: ast.expr, node: ast.AST) -> bool:
    """Whether the test is `hasattr(owner, "name")`, and the node is that `owner.name`."""
    match test, node:
        case ast.Call(ast.Name("hasattr"), [owner, ast.Constant(name)]), ast.Attribute(value, attr):
            return name == attr and dotted(owner) is not None and dotted(owner) == dotted(value)
    return False


def depends_on_version(node: ast.AST) -> bool:
    """Whether the code is written to run on some versions only, so says nothing of its era."""
    return any(
        (isinstance(above, ast.Try) and _fallbacks(above))
        or (isinstance(above, ast.If | ast.IfExp) and outcome_today(above.test) is not None)
        or (isinstance(above, ast.FunctionDef) and _has_returned_today(above, node))
        for above in ancestors(node)
    )


def _has_returned_today(function: ast.FunctionDef, node: ast.AST) -> bool:
    """Whether a version test above the node leaves the function, so the rest is its `else`."""
    tests = (s for s in function.body if isinstance(s, ast.If) and position(s) < position(node))
    return any(isinstance(s.body[-1], ast.Return) and outcome_today(s.test) for s in tests)


@memoized
def _bypassed_parts(branching: ast.If | ast.IfExp | ast.Try) -> Sequence[ast.AST]:
    if not isinstance(branching, ast.Try):
        outcome = outcome_today(branching.test)
        skipped = [] if outcome is None else branching.orelse if outcome else branching.body
        return skipped if isinstance(skipped, list) else [skipped]
    fallbacks = _fallbacks(branching)
    # Where both ways fail, it is the first that gets mended.
    if fallbacks and _fails(branching.body, branching) and not _fails(fallbacks, branching):
        return branching.body + branching.orelse
    return fallbacks


@memoized
def _fallbacks(attempt: ast.Try) -> list[ast.ExceptHandler]:
    """The handlers that do the job another way when a name or keyword is missing."""
    if not _references_in(attempt.body):
        return []
    is_probe = (
        all(map(_only_names, attempt.body)) or len(walk(attempt.body, ast.stmt)) <= LONGEST_PROBE
    )
    found = []
    for handler in attempt.handlers:
        caught = {last_name(name) for name in walk(handler.type or [], ast.Name, ast.Attribute)}
        catches_all = not caught or bool(caught & {"Exception", "BaseException"})
        applies = bool(caught & LOOKUP_ERRORS) or (catches_all and is_probe)
        stands_in = bool(_references_in([handler])) or (is_probe and _stands_in(handler, attempt))
        if applies and stands_in and not isinstance(handler.body[-1], ast.Raise):
            found.append(handler)
    return found


def _only_names(statement: ast.stmt) -> bool:
    """Whether a statement is an import, or an alias such as `merge = tf.merge_summary`."""
    is_alias = isinstance(statement, ast.Assign) and dotted(statement.value) is not None
    return is_alias or isinstance(statement, ast.Import | ast.ImportFrom)


def _stands_in(handler: ast.ExceptHandler, attempt: ast.Try) -> bool:
    """Whether a handler with no TensorFlow binds what the attempt would, or just carries on."""
    if needed := _bound(attempt.body):
        return needed <= _bound(handler.body)
    return all(isinstance(statement, ast.Pass | ast.Return) for statement in handler.body)


def _bound(statements: list[ast.stmt]) -> set[str | None]:
    names: list[ast.Name | ast.Attribute] = walk(statements, ast.Name, ast.Attribute)
    defined: list[ast.FunctionDef | ast.ClassDef] = walk(statements, ast.FunctionDef, ast.ClassDef)
    stored = {last_name(name) for name in names if isinstance(name.ctx, ast.Store)}
    return stored | {*map(bound_name, walk(statements, ast.alias)), *(d.name for d in defined)}


def _references_in(nodes: Sequence[ast.AST]) -> list[Reference]:
    first, last = nodes[0].lineno, nodes[-1].end_lineno  # type: ignore[attr-defined]
    near = (r for r in references(module_of(nodes[0])) if first <= r.node.lineno <= last)
    tests = is_tensorflow, is_lost_library, is_replacement
    known = (r for r in near if any(test(r.name) for test in tests))
    return [r for r in known if any(contains(n, r.node) for n in nodes)]


def _fails(nodes: Sequence[ast.AST], within: ast.Try) -> bool:
    for reference in _references_in(nodes):
        call = call_of(reference.node)
        keywords = [keyword.arg for keyword in call.keywords if keyword.arg] if call else []
        fails = reference.missing or any(rejects_keyword(reference.name, k) for k in keywords)
        if (fails or is_lost_library(reference.name)) and not is_bypassed(reference.node, within):
            return True
    return False
