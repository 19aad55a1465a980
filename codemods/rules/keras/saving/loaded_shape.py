"""A layer that is loaded from a `.keras` file is built with its shape as a list.

Code that tells several inputs from one by `isinstance(input_shape, list)` then takes the wrong
branch, and `input_shape + (units,)` raises. One line in the class makes tuples of the shapes again.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.saving import HDF5, Role, accesses
from codemods.edits import code, insert_before
from codemods.infer.models.instances import LAYER
from codemods.project.classes import own_ancestry, own_method
from codemods.project.era import era_of
from codemods.project.project import Project
from codemods.project.queries import query
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import last_name, module_of, parent

rule = Rule("loaded-shape", __doc__)


@rule.on_subclass(LAYER)
def built_from_lists(cls: ast.ClassDef) -> Iterator[Finding]:
    if not era_of(cls).is_legacy:
        return
    if any("build_from_config" in inner_scope(owner).bindings for owner in own_ancestry(cls)):
        return
    methods = filter(None, (own_method(cls, name) for name in ("build", "compute_output_shape")))
    reads = (read for method in methods for p in method.args.args[1:2] for read in reads_of(p))
    if (read := next(filter(minds_lists, reads), None)) and reloads(module_of(cls).project):
        first = next(one for one in cls.body if isinstance(one, ast.FunctionDef))
        fix = Fix(insert_before(first, code("build_from_config = $support.build_with_tuples\n")))
        cause = "on loading a .keras file this shape is a list"
        yield Finding(read, f"{cause}; make it a tuple in build_from_config", fix)


def minds_lists(shape: ast.AST) -> bool:
    match above := parent(shape):
        case ast.Call(ast.Name("isinstance"), [_, kind]):
            return last_name(kind) in ("list", "tuple")
        case ast.Call(ast.Name("type")):
            return isinstance(parent(above), ast.Compare)
        case ast.Subscript(slice=ast.Slice()):
            return minds_lists(above)
        case ast.BinOp(left, ast.Add(), right):
            return isinstance(left, ast.Tuple) or isinstance(right, ast.Tuple)
    return False


@query
def reloads(project: Project) -> bool:
    """Whether it loads a `.keras` file, or a SavedModel that has to become one."""
    readers = (access for access in accesses(project) if access.role is Role.LOADS_MODEL)
    names = (name for reader in readers for name in reader.names if not name.is_open)
    return any(not name.text.endswith(HDF5) for name in names)
