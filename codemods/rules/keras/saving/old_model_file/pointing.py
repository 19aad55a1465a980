"""Points a load at the file that `convert` wrote.

The name itself changes where one literal ends it and serves nothing else. Otherwise support code
finds the new file when the program runs, so that a model that is trained again is still picked up.
"""

import ast
from collections.abc import Iterator
from itertools import chain

from codemods.domain.keras.model_calls import calls_on, precedes
from codemods.domain.keras.old_loads import RESTORE, Load, Reads, conversions, loads_in, tests_round
from codemods.domain.keras.paths import CARRIED_OVER, JOINING, SAME_PATH
from codemods.domain.keras.saving import resumes_training, writers_of
from codemods.edits import Edit, Quoted, Replace, code, drop_argument, insert_before, replace
from codemods.infer import infer
from codemods.infer.placement import is_pure, runs_once_per_statement
from codemods.infer.uses import is_only_used
from codemods.infer.values import Unknown, Value
from codemods.rule import Fix
from codemods.syntax.tree import call_given, dotted, last_name, module_of, parent, walk

EXISTS = ("exists", "isfile", "isdir", "is_file", "is_dir", "glob", "Exists")


def pointed(loads: list[Load]) -> Fix | None:
    edits = [_restoring(one) if one.reads is Reads.CHECKPOINT else _reading(one) for one in loads]
    # Loads that share a literal ask for the same edit.
    unique = {edit.node if isinstance(edit, Replace) else id(edit): edit for edit in chain(*edits)}
    return Fix(*unique.values()) if all(edits) else None


def _restoring(load: Load) -> list[Edit]:
    call, holder = load.call, load.call.receiver
    restore = f"$support.{RESTORE}"
    if holder and load.paths and len(call.written) == 1:
        return [replace(call, code(restore + "({c}, {path})", c=holder, path=load.paths[0]))]
    if holder and not load.paths and is_pure(holder) and isinstance(parent(call.node), ast.Expr):
        return [replace(call, code(restore + "({m}.checkpoint, {m}.latest_checkpoint)", m=holder))]
    return []


def _reading(load: Load) -> list[Edit]:
    # A file of Keras 3 has no names to go by, and a model from the same JSON needs none.
    by_name = load.call.argument("by_name") if load.reads is Reads.WEIGHTS else None
    if load.call.unpacks and load.reads is Reads.WEIGHTS:
        return []
    edits = _renamed(load) or [
        replace(path, code(f"$support.{CARRIED_OVER}({{path}})", path=path)) for path in load.paths
    ]
    return [*edits, *([drop_argument(by_name)] if by_name else []), *_making_slots(load)]


def _making_slots(load: Load) -> Iterator[Edit]:
    """Keras 3 passes over the stored state of an optimizer that is not built."""
    reader, node = load.access, load.call.node
    if not (reader and reader.model and load.reads is Reads.WEIGHTS and resumes_training(reader)):
        return
    is_compiled = any(precedes(call.node, node) for call in calls_on(reader.model, "compile"))
    had_state = any(file.kind != "HDF5" for file in load.faulty_files)
    if is_compiled and had_state and is_pure(reader.model) and runs_once_per_statement(node):
        yield insert_before(
            node, code("{m}.optimizer.build({m}.trainable_variables)", m=reader.model)
        )


def _renamed(load: Load) -> list[Edit]:
    endings = {
        _endings(old.path.name, new.path.name)
        for old in load.files
        for new in conversions(old, load.project)
    }
    if len(endings) != 1 or len(load.faulty_files) < len(load.files) or _is_written(load):
        return []
    ((old, new),) = endings
    literals = [literal for path in load.paths for literal in _last_literals(path)]
    edits = []
    for literal in dict.fromkeys(literals):
        text = str(literal.value).rstrip("/") if literal else ""
        if not (literal and text and text.endswith(old) and _is_only_loaded(literal, load)):
            return []
        twins = (c for test, _ in tests_round(load.call.node) for c in walk(test, ast.Constant))
        same = {literal: None, **{twin: None for twin in twins if twin.value == literal.value}}
        edits += [replace(one, Quoted(text.removesuffix(old) + new)) for one in same]
    return edits


def _endings(old: str, new: str) -> tuple[str, str]:
    shared = max(size for size in range(len(old) + 1) if new.startswith(old[:size]))
    return old[shared:], new[shared:]


def _is_written(load: Load) -> bool:
    if load.access:
        return bool(writers_of(load.access))
    return bool(load.project.mentioning("to_json"))


def _last_literals(path: Value, depth: int = 6) -> Iterator[ast.Constant | None]:
    """The strings with which a path ends. None stands for any other ending."""
    for origin in infer(path):
        match origin.node:
            case _ if isinstance(origin, Unknown) or not depth:
                yield None
            case ast.Constant(str()) as literal:
                yield literal
            case node if last := _last_part(node):
                yield from _last_literals(origin.at(last), depth - 1)
            case _:
                yield None


def _last_part(path: ast.AST | None) -> ast.expr | None:
    match path:
        case ast.BinOp(_, ast.Add() | ast.Div(), right):
            return right
        case ast.Call(func, [*_, last]) if last_name(func) in (*JOINING, *SAME_PATH):
            return last
    return None


def _is_only_loaded(source: ast.AST, load: Load, depth: int = 6) -> bool:
    def is_harmless(use: ast.expr) -> bool:
        loads = (other for other in loads_in(module_of(use)) if other.reads is load.reads)
        if any(path.node is use for other in loads for path in other.paths):
            return True
        if (whole := parent(use)) and _last_part(whole) is use:
            return bool(depth) and _is_only_loaded(whole, load, depth - 1)
        call = call_given(use)
        return bool(call and (dotted(call.func) == "print" or last_name(call.func) in EXISTS))

    return is_only_used(source, is_harmless)
