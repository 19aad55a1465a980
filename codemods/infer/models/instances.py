"""Which class a value is an instance of."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from codemods.api.aliases import canonical, is_class, is_tensorflow, lineage, plain
from codemods.infer.callees import project_class
from codemods.infer.solver import infer, search
from codemods.infer.values import Value
from codemods.project.classes import Ancestor, derives_from
from codemods.project.members import can_only_be_method
from codemods.project.names import External, externals, meanings, qualified
from codemods.project.project import Module, Project
from codemods.project.queries import query, summary
from codemods.project.references import library_names_in
from codemods.syntax.implied import Each
from codemods.syntax.tree import call_of, last_name, module_of

MODEL, LAYER, DATASET = "keras.Model", "keras.layers.Layer", "tensorflow.data.Dataset"
LOSS, SCHEDULE = "keras.losses.Loss", "keras.optimizers.schedules.LearningRateSchedule"
METRIC, OPTIMIZER = "keras.metrics.Metric", "keras.optimizers.Optimizer"

# Snapshots hold no return types, so what functions and attributes give is listed here.
FUNCTION_RESULTS = {
    r"keras\.(models|saving)\.(load_model|clone_model|model_from_\w+)$": MODEL,
    r"keras\.applications\.(\w+\.)?[A-Z]\w+$": MODEL,
    r"keras\.optimizers\.(get|deserialize)$": OPTIMIZER,
    r"keras\.\w+\.\w+_dataset_from_\w+$": DATASET,
    r"tensorflow\.data\.\w*Dataset\.(\w*from_\w+|range|zip|list_files|load|random)$": DATASET,
}
ATTRIBUTES = {
    ("keras.callbacks.Callback", "model"): MODEL,
    (MODEL, "optimizer"): OPTIMIZER,
}
KERAS_ATTRIBUTES = {name for _, name in ATTRIBUTES}
METHOD_RESULTS = {(MODEL, "get_layer"): LAYER}
MAX_DEPTH = 30


def is_instance(value: Value | ast.AST, *names: str) -> bool:
    """Whether the value can be an instance of one of these library classes."""
    module = module_of(value if isinstance(value, ast.AST) else value.node)
    if not is_within_reach(module, *names):
        return False
    return any(cls and derives_from(cls, *names) for cls in classes_of(value))


def must_be_instance(value: Value | ast.AST, *names: str) -> bool:
    """Whether it is sure to be one, or else None: what a safe fix needs."""
    return is_instance(value, *names) and infer(value).must(
        lambda origin: getattr(origin.node, "value", origin) is None or is_instance(origin, *names)
    )


def is_within_reach(module: Module, *names: str) -> bool:
    """Whether the files joined to this one name anything that makes one of these classes."""
    return _is_within_reach(module.project, module.group, names)


@summary
def _is_within_reach(project: Project, group: frozenset[Path], names: tuple[str, ...]) -> bool:
    return not _classes_within_reach(project, group).isdisjoint(map(canonical, names))


@query
def _classes_within_reach(project: Project, group: frozenset[Path]) -> set[str]:
    """Most of a large project has no metric, say, and then no value need be traced to see that."""
    names = library_names_in(project, group)
    present = {cls for name in names for cls in lineage(_made_by(name))}
    for (owner, _), result in (ATTRIBUTES | METHOD_RESULTS).items():
        present.update(lineage(result) if canonical(owner) in present else ())
    return present | {
        f"builtins.{kind}" for kind in ("Constant", "List", "Tuple", "Dict", "JoinedStr")
    }


def is_unknown(value: Value | ast.AST) -> bool:
    """Whether nothing tells what the value is, as for a parameter that no caller passes."""
    return all(cls is None for cls in classes_of(value))


def classes_of(value: Value | ast.AST, depth: int = 0) -> Iterator[Ancestor | None]:
    """The class of each thing that the value may be, or None where that cannot be told."""
    node = value if isinstance(value, ast.AST) else value.node
    if call_of(node) and last_name(node) not in KERAS_ATTRIBUTES and can_only_be_method(node):
        yield None
        return
    for found in infer(value):
        known = list(_classes(found, depth + 1)) if depth < MAX_DEPTH else []
        yield from known if known else (None,)


def _classes(value: Value, depth: int) -> Iterator[Ancestor]:
    def owned(owner: ast.expr, name: str, table: dict[tuple[str, str], str]) -> Iterator[str]:
        rows = [(cls, result) for (cls, member), result in table.items() if member == name]
        owners = list(filter(None, classes_of(value.at(owner), depth))) if rows else []
        return (result for cls, result in rows if any(derives_from(o, cls) for o in owners))

    if cls := project_class(value):
        yield cls
        return
    match value.node:
        case ast.Call(func=func):
            for called in infer(value.at(func)):
                yield from (_made_by(external.name) for external in externals(_bare(called.node)))
            if isinstance(func, ast.Attribute):
                yield from owned(func.value, func.attr, METHOD_RESULTS)
        case ast.arg(annotation=ast.expr() as annotation):
            for meaning in meanings(annotation):
                if isinstance(meaning, External | ast.ClassDef):
                    yield meaning.name if isinstance(meaning, External) else meaning
        case ast.Attribute(value=owner, attr=name) if not qualified(value.node):
            yield from owned(owner, name, ATTRIBUTES)
        case (
            ast.Constant(value=str() | int() | float())
            | ast.List()
            | ast.Tuple()
            | ast.Dict()
            | ast.JoinedStr()
        ):
            yield f"builtins.{type(value.node).__name__}"
        case ast.Subscript(value=held) | Each(value=held):
            for container in search(value.at(held), _sliced):
                if isinstance(container.node, ast.Attribute) and container.node.attr == "layers":
                    owners = filter(None, classes_of(container.at(container.node.value), depth))
                    yield from [LAYER] if any(derives_from(o, MODEL) for o in owners) else []


def _sliced(part: Value) -> list[Value]:
    """The `layers` of `layers[:-4]`."""
    match part.node:
        case ast.Subscript(value=whole, slice=ast.Slice()):
            return [part.at(whole)]
    return []


def _bare(callee: ast.AST) -> ast.AST:
    """The `Dense` of `partial(Dense, use_bias=False)`."""
    match callee:
        case ast.Call(func, [wrapped, *_]) if qualified(func) == "functools.partial":
            return wrapped
    return callee


def _made_by(callee: str) -> str:
    """The class of what a library call returns. An unlisted function stands for its own result."""
    if is_tensorflow(callee) and not is_class(callee):
        for pattern, result in FUNCTION_RESULTS.items():
            if re.match(pattern, plain(callee)) or re.match(pattern, canonical(callee)):
                return result
    return callee
