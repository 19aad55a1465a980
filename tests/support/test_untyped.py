"""Support code loses its type hints as it is copied, and nothing else."""

import ast
import builtins
from symtable import symtable

from codemods.project.support_code.library import library, needed
from codemods.project.support_code.marks import Definition, without_hints
from codemods.rewrite.untyped import untyped


class PlainAssignments(ast.NodeTransformer):
    def visit_AnnAssign(self, node):
        return ast.Assign([node.target], node.value, lineno=0) if node.value else node


def meaning(code):
    body = PlainAssignments().visit(ast.parse(code)).body
    return [ast.dump(without_hints(s) if isinstance(s, Definition) else s) for s in body]


def globals_read(scope):
    own = {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return own.union(*map(globals_read, scope.get_children()))


def test_each_definition_stays_the_same_and_brings_along_all_that_it_reads():
    for name, definition in library().items():
        copy = untyped(definition.text)
        assert meaning(copy) == meaning(definition.text), name
        assert all(len(line) <= 100 or line in definition.text for line in copy.split("\n")), name
        read = globals_read(symtable(copy, name, "exec")) - set(dir(builtins))
        assert read <= needed([name], set()).keys(), name


def test_a_long_signature_closes_up():
    typed = 'def f(\n    a: Any,\n    b: str = "x",\n) -> None:\n    c: int = 1'
    assert untyped(typed) == 'def f(a, b="x"):\n    c = 1'
