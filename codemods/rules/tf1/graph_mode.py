"""Session code needs eager execution off, and TensorFlow 1's variables, shapes and control flow.

`disable_v2_behavior()` restores all of these for the whole process. `disable_eager_execution()` is
not enough: a step counter fetched beside its update would lag by one. A program gets one call, in
the first of its files that builds a graph, unless an eager program imports that file too.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from codemods.api.aliases import V1, plain
from codemods.domain.graphs.compat_v1 import moves_to_v1
from codemods.domain.graphs.graph_mode import (
    Program,
    builds_a_graph,
    programs_in,
    programs_of,
)
from codemods.domain.graphs.relocation import root_of
from codemods.edits import Edit, code, insert_after, insert_after_imports, replace
from codemods.infer.calls import Call
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.project import Module, Project
from codemods.project.queries import query, summary
from codemods.project.references import Reference, references
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import block_of, call_of, function_of, module_of, statement_of, text_of

rule = Rule("graph-mode", __doc__)

SWITCH = "disable_v2_behavior"
BUILD_NOTHING = ("app", "flags", "logging", "gfile", "io.gfile", "config", "get_logger", "test")
NO_KERAS_LOOP = "the users of this package do not call Keras's fit or predict in the same process"


@rule.on_module
def missing_switch(module: Module) -> Iterator[Finding]:
    project = module.project
    if not builds_a_graph(module):
        return
    homes = switch_homes(project, module.group)
    by_cause: dict[ast.AST, list[Path]] = defaultdict(list)
    for path, program in homes.items():
        if program.needs_graph and program.needs_graph.module is module:
            by_cause[program.needs_graph.node].append(path)
    for cause, paths in by_cause.items():
        programs = [homes[path] for path in paths]
        has_users = any(p.keras_layer and p.files[-1].name == "__init__.py" for p in programs)
        edits = map(switch_in, filter(None, map(project.module, paths)))
        where = paths[0].name + (f" and {len(paths) - 1} other files" if paths[1:] else "")
        message = (
            f"{text_of(getattr(cause, 'func', cause))} builds on a graph, but TensorFlow now "
            f"runs eagerly; call {SWITCH}() in {where}, which holds for the whole process"
        )
        # The statement, since what is wrong with the call's name is another rule's to say.
        fix = Fix(*edits, assumes=NO_KERAS_LOOP if has_users else None)
        yield Finding(statement_of(cause), message, fix)


@rule.on_call("tensorflow.disable_eager_execution")
def half_a_switch(call: Call) -> Iterator[Finding]:
    programs = programs_of(module_of(call.node)) if era_of(call.node).is_tf1 else []
    lacking = [p for p in programs if not p.disables_v2_behavior]
    if any(p.is_graph for p in lacking) and not any(p.needs_eager for p in programs):
        message = f"variables and shapes still behave as in TensorFlow 2; call {SWITCH}() instead"
        fix = Fix(replace(call.node.func, code(f"${V1}.{SWITCH}")))
        yield Finding(call, message, fix, silent=True)


@query
def switch_homes(project: Project, group: frozenset[Path]) -> dict[Path, Program]:
    """The files that should get a switch, each with a program that needs it."""
    programs = programs_in(project, group)
    distinct = dict.fromkeys(program for found in programs.values() for program in found)
    lacking = [program for program in distinct if program.is_graph and not program.switches]
    homes: dict[Path, Program] = {}
    eager = {path for program in distinct if program.needs_eager for path in program.files}
    for program in sorted(lacking, key=lambda program: len(program.files)):
        fit = [path for path in program.files if path not in eager]
        modules = list(filter(None, map(project.module, fit or program.files[-1:])))
        early = next((i for i, m in enumerate(modules) if builds_on_import(m)), len(modules))
        in_time = modules[: early + 1]
        if not any(module.path in homes for module in in_time):
            building = filter(builds_a_graph, in_time)
            homes[next(building, in_time[-1]).path] = program
    return homes


@summary
def builds_on_import(module: Module) -> bool:
    called = (r for r in references(module) if call_of(r.node) and not function_of(r.node))
    harmless = tuple(f"tensorflow.{name}" for name in BUILD_NOTHING)
    names = (plain(reference.name) for reference in called)
    return any(name.startswith("tensorflow.") and not name.startswith(harmless) for name in names)


def switch_in(module: Module) -> Edit:
    """The call, after the run of imports that brings TensorFlow in."""
    usable = (r for r in references(module) if qualified(root_of(r.node)) in ("tensorflow", V1))
    use = next((r for r in usable if not isinstance(r.node, ast.alias)), None)
    if use is None or function_of(use.via):
        return insert_after_imports(module.tree, code(f"${V1}.{SWITCH}()"))
    call = f"{v1_spelling(use)}.{SWITCH}()"
    if module_of(use.via) is not module:
        return insert_after_imports(module.tree, call)
    block = block_of(statement_of(use.via))
    end = block.index(statement_of(use.via)) + 1
    while end < len(block) and is_import(block[end]):
        end += 1
    is_header = block is module.tree.body and all(map(is_import, block[1:end]))
    if is_header and (is_import(block[0]) or ast.get_docstring(module.tree)):
        return insert_after_imports(module.tree, call)
    return insert_after(block[end - 1], call)


def v1_spelling(use: Reference) -> str:
    root = root_of(use.node)
    is_v1 = qualified(root) == V1 or moves_to_v1(use.via)
    return text_of(root) if is_v1 else f"{text_of(root)}.compat.v1"


def is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)
