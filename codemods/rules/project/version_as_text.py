"""As text, version "2.22.0" comes before "2.4", so a test that it is new enough now fails.

Its first three characters read 2.2. The fix compares the numbers.
"""

import ast
import re
from collections.abc import Iterator

from codemods.edits import code, replace
from codemods.infer.constants import constant
from codemods.project.era import era_of
from codemods.project.version_tests import COMPARISONS, outcome_today, version_today
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import parent, walk

rule = Rule("version-as-text", __doc__)

NUMBERS = 'tuple(map(int, {version}.split(".")[:2]))'
MINOR = re.compile(r"(\d+)\.(\d+)(?:\.\d+)?")
ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


@rule.on_node(ast.Compare)
def compared(test: ast.Compare) -> Iterator[Finding]:
    left, op, bound = test.left, test.ops[0], test.comparators[-1]
    if len(test.ops) > 1 or type(op) not in ORDERS or (outcome := outcome_today(test)) is None:
        return
    wanted = MINOR.fullmatch(str(constant(bound)))
    if wanted is None or era_of(test).since("2.10"):
        return
    version = next(filter(version_today, walk(left, ast.Name, ast.Attribute)), None)
    today = MINOR.match(version_today(version) or "") if version else None
    if version is None or today is None:
        return
    actual, limit = (tuple(map(int, found.groups())) for found in (today, wanted))
    if actual != limit and COMPARISONS[type(op)](actual, limit) != outcome:
        # It has been wrong since 2.10, so code of that age may rest on the wrong answer.
        was_right = era_of(test).before("2.10") or isinstance(parent(test), ast.Assert)
        edits = replace(left, code(NUMBERS, version=version)), replace(bound, str(limit))
        fix = Fix(*edits, assumes=None if was_right else "the code is older than TensorFlow 2.10")
        message = f"this is now {outcome}, since {today[0]} is not read as a version"
        yield Finding(test, f"{message}; compare its numbers", fix, silent=True)
