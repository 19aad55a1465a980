"""In Python 2, `/` rounded down when both sides were integers.

`fix --unsafe` puts a comment at the top of a file that it converts, if the file has such divisions.
While that comment stands, each is fixed if both sides are known integers or the result reaches
`range`, and reported if not.
"""

import ast
from collections.abc import Iterator

from codemods.domain.division import divisions_that_may_change, is_a_count
from codemods.edits import code, replace
from codemods.infer.models.kinds import Kind, must_be
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule

rule = Rule("integer-division", __doc__)


@rule.on_module
def divisions(module: Module) -> Iterator[Finding]:
    if not module.was_python_2:
        return
    for node in divisions_that_may_change(module):
        is_augmented = isinstance(node, ast.AugAssign)
        left, right = (node.target, node.value) if is_augmented else (node.left, node.right)  # type: ignore[union-attr]
        if not is_augmented and (
            is_a_count(node) or all(must_be(side, Kind.INT) for side in (left, right))
        ):
            fix = Fix(replace(node, code("{left} // {right}", left=left, right=right)))
            yield Finding(node, "Python 2 rounded this division down; write //", fix, silent=True)
        else:
            step = "write // if so, and delete tfmod's comment at the top once all are reviewed"
            message = f"Python 2 rounded this down if both sides are integers; {step}"
            yield Finding(node, message, silent=True)
