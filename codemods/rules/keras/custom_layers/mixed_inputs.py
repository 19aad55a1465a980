"""A model no longer takes a list of inputs that mixes NumPy arrays with tensors."""

import ast
from collections.abc import Iterator
from functools import reduce
from operator import or_

from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.containers import contents
from codemods.infer.models.instances import MODEL
from codemods.infer.models.kinds import Kind, kind_of, must_be
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.values import Value
from codemods.rule import Finding, Fix, Rule

rule = Rule("mixed-inputs", __doc__)

TENSORS = "$keras.tree.map_structure($keras.ops.convert_to_tensor, {inputs})"


@rule.on_application(MODEL)
def mixed(node: ast.Call) -> Iterator[Finding]:
    if not node.args:
        return
    inputs = node.args[0]
    if infer(inputs).may(is_mixed) and not is_symbolic(inputs):
        message = "a model no longer takes arrays and tensors in one list; convert the arrays"
        fix = Fix(replace(inputs, code(TENSORS, inputs=inputs)))
        yield Finding(inputs, message, fix if must_be(inputs, Kind.SEQUENCE) else None)


def is_mixed(origin: Value) -> bool:
    held = contents(origin)
    if held is None or held.kind not in (list, tuple):
        return False
    # What is appended may never be there together.
    kinds = {sure_kinds(item) for place in held.sure for item in held.at(place)}
    # Items that may each be either are likely to be so together.
    sure = kinds & {Kind.ARRAY, Kind.TENSOR}
    return any(Kind.ARRAY | Kind.TENSOR in one | other for one in sure for other in kinds)


def sure_kinds(item: Value) -> Kind:
    """What `reshape` gives of something unknown may be a tensor as well as an array."""
    kinds = (kind for kind in map(kind_of, infer(item)) if Kind.UNKNOWN not in kind)
    return reduce(or_, kinds, Kind(0))
