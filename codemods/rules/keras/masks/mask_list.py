"""A layer that is called on a list with no mask now gets a list of `None`, where it got `None`.

So `if mask is not None` holds, and the layer goes on to use a mask that is not there.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.masks import applications_of_class
from codemods.edits import code, insert_before
from codemods.infer.models.instances import LAYER
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.values import signature_of
from codemods.project.classes import own_method
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import last_name, parent, walk

rule = Rule("mask-list", __doc__)

UNLESS_EMPTY = """
if all(one is None for one in $keras.tree.flatten(mask)):
    mask = None
"""


@rule.on_subclass(LAYER)
def tested_for_none(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "call")
    if method is None or not signature_of(method).names("mask") or not era_of(cls).is_legacy:
        return
    mask = next(one for one in walk(method.args, ast.arg) if one.arg == "mask")
    reads = reads_of(mask)
    tests = list(filter(_is_tested, reads))
    if tests and not any(map(_is_handled, reads)) and _gets_list(cls, method):
        first = method.body[bool(ast.get_docstring(method))]
        cause = "without a mask, a call on several tensors now gets a list of None"
        fix = Fix(insert_before(first, code(UNLESS_EMPTY)))
        yield Finding(tests[0], f"{cause}; test its items", fix, silent=True)


def _is_tested(read: ast.Name) -> bool:
    match above := parent(read):
        case ast.Compare(_, [ast.Is() | ast.IsNot()], [ast.Constant(None)]) | ast.UnaryOp(
            ast.Not()
        ):
            return True
    return isinstance(above, ast.If | ast.IfExp) and above.test is read


def _is_handled(read: ast.Name) -> bool:
    """Whether the code flattens the list, or asks whether one of its items is None."""
    above = parent(read)
    if isinstance(above, ast.Call):
        return last_name(above.func) == "flatten" and "tree" in ast.dump(above.func)
    return isinstance(above, ast.Subscript) and isinstance(parent(above), ast.Compare)


def _gets_list(cls: ast.ClassDef, method: ast.FunctionDef) -> bool:
    calls = applications_of_class(cls)
    given = [first for one in calls if not one.argument("mask") for first in one.placed[:1]]
    inputs = [read for first in method.args.args[1:2] for read in reads_of(first)]
    is_unpacked = any(
        isinstance(above := parent(read), ast.Assign) and isinstance(above.targets[0], ast.Tuple)
        for read in inputs
    )
    return is_unpacked or any(may_be(first, Kind.CONTAINER) for first in given)
