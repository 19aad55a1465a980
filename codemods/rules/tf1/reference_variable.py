"""TensorFlow 1's variables could be used like tensors in two ways that today's cannot.

`total = variable; total += x` made a new tensor and left the variable alone, so it becomes
`total = total + x`, never `assign_add`. `variable.eval(session)` becomes `session.run(variable)`.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.graph_mode import has_v1_behavior, programs_of
from codemods.domain.graphs.sessions import is_in_own_graph
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.placement import is_pure
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.assignments import assigned
from codemods.syntax.tree import module_of, text_of

rule = Rule("reference-variable", __doc__)

NO_ARRAY = "this is never an array or a list, which would be changed in place"
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}


@rule.on_node(ast.AugAssign)
def in_place(node: ast.AugAssign) -> Iterator[Finding]:
    sign, result = OPERATORS.get(type(node.op)), assigned(node.target)
    if (
        sign is None
        or not isinstance(result, ast.BinOp)
        or not may_be(result.left, Kind.TF_VARIABLE)
    ):
        return
    if may_be_graph_code(node) and not has_v1_behavior(node):
        target = text_of(node.target)
        new = code(f"{{target}} = {{target}} {sign} {{x}}", target=node.target, x=node.value)
        message = f"a variable no longer takes {sign}=; write {target} = {target} {sign} ..."
        is_open = infer(result.left).unknown or may_be(result.left, Kind.ARRAY | Kind.CONTAINER)
        fix = Fix(replace(node, new), assumes=NO_ARRAY if is_open else None)
        yield Finding(node, message, fix if is_pure(node.target) else None)


@rule.on_method(".eval")
def evaluated(call: Call) -> Iterator[Finding]:
    session, variable = call.argument("session", position=0), call.receiver
    if session is None or variable is None or len(call.written) > 1:
        return
    programs = programs_of(module_of(call.node))
    is_eager = any(not program.is_graph and not program.switches for program in programs)
    if is_eager and may_be(variable, Kind.TF_VARIABLE) and not is_in_own_graph(call.node):
        new = code("{session}.run({variable})", session=session, variable=variable)
        message = "a variable's eval raises while eager execution is on; use session.run"
        yield Finding(call, message, Fix(replace(call, new)))


def may_be_graph_code(node: ast.AST) -> bool:
    return era_of(node).is_tf1 or any(p.graph_code for p in programs_of(module_of(node)))
