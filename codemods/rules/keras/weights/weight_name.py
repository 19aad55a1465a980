"""A weight's `name` was like `dense/kernel:0`, and is now just `kernel`.

Code that picks weights by their layer's name finds none, and a dict keyed by name keeps only the
last kernel. The fix uses `path`. Tests for `"bias"` or `"kernel"` still work, and are left alone.
"""

import ast
from collections.abc import Iterator

from codemods.edits import rename
from codemods.infer import infer
from codemods.infer.constants import constant, constants
from codemods.infer.models.instances import is_unknown
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.implied import Each
from codemods.syntax.tree import parent

rule = Rule("weight-name", __doc__)

LISTS = ("trainable_variables", "non_trainable_variables")
OWN_NAMES = (
    "recurrent_kernel depthwise_kernel bias gamma beta moving_mean moving_variance embeddings"
)
CAUSE = "a weight's name no longer holds its layer's name or :0"


@rule.on_attribute("name")
def relied_on(node: ast.Attribute) -> Iterator[Finding]:
    if not era_of(node).is_legacy or not (use := _use(node)):
        return
    if not may_be(node.value, Kind.WEIGHT) and not infer(node.value).may(_is_of_unknown_model):
        return
    assumes = "the path, which starts with the model's name and lacks :0, serves as well"
    fix = Fix(rename(node, "path"), assumes=assumes) if use == "loose" else None
    yield Finding(node, f"{CAUSE}; use its path, such as sequential/dense/kernel", fix, silent=True)


def _use(name: ast.Attribute) -> str | None:
    """Whether the code needs the exact old name, something like it, or neither."""
    match above := parent(name):
        case ast.Compare(left=part, ops=[ast.In() | ast.NotIn()]) if part is not name:
            if infer(part).must(lambda text: str(constant(text)) in OWN_NAMES):
                return None
            return "exact" if any(":" in str(text) for text in constants(part)) else "loose"
        case ast.Attribute(attr="lower"):
            return "loose"
        case ast.Call(func=func) if qualified(func) == "re.search":
            return "loose"
        case ast.DictComp(key=key) if key is name:
            return "loose"
        case ast.Subscript(ctx=ast.Store()):
            return "loose"
        case ast.Call(func=func) if str(qualified(func)).startswith("re."):
            return "exact"
    return "exact" if isinstance(above, ast.Compare | ast.Subscript | ast.Attribute) else None


def _is_of_unknown_model(variable: Value) -> bool:
    if not isinstance(variable.node, Each | ast.Subscript):
        return False
    return any(
        isinstance(node := found.node, ast.Attribute)
        and node.attr in LISTS
        and is_unknown(found.at(node.value))
        for found in infer(variable.at(variable.node.value))
    )
