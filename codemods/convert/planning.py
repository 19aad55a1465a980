"""Works out which old files a project loads, and how to get the model for each."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from codemods.config import Settings
from codemods.convert.conversion import Builder, Task
from codemods.convert.tasks import new_name
from codemods.domain.keras.model_calls import FITTING
from codemods.domain.keras.old_loads import Load, Reads, conversions, loads_in
from codemods.domain.keras.saving import later_calls, resumes_training
from codemods.engine.check import evidence_in, judge_eras, relevant_files
from codemods.infer import infer
from codemods.infer.callers import callers
from codemods.infer.placement import free_names
from codemods.infer.values import Value
from codemods.project.project import Project
from codemods.sources.discovery import Tree
from codemods.sources.saved_models import SavedFile
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import contains, function_of, module_of, parent

MAX_CALLS = 6
STEPS = (*FITTING, "apply_gradients", "minimize")


@dataclass
class Plan:
    """For one model in one old file, from all the calls that load it."""

    old: SavedFile
    part: str | None
    models: list[Builder | SavedFile | None] = field(default_factory=list)
    """The ways to get the model, to be tried in turn. None is the file itself."""
    compiles: bool = False
    needs_optimizer: bool = False

    def tasks(self, keeps_training: bool) -> Iterator[Task]:
        # A whole model serves every reader, since `load_weights` takes that too.
        for model in [None] if None in self.models else dict.fromkeys(self.models):
            new, trains = new_name(self.old, model, self.part), self.compiles and keeps_training
            yield Task(self.old, new, model, self.part, None, trains, not self.needs_optimizer)


def plans(tree: Tree, settings: Settings) -> list[Plan]:
    project = Project(tree.root, tree.sources, tree.manifests)
    judge_eras(project, evidence_in(tree, settings))
    paths = (path for path in relevant_files(project) if path in tree.targets)
    modules = filter(None, map(project.module, paths))
    found: dict[tuple[Path, str | None], Plan] = {}
    for load in (load for module in modules for load in loads_in(module)):
        for old in load.faulty_files if load.reads is not Reads.ARCHITECTURE else ():
            for part in _parts_left(load, old):
                _add(load, found.setdefault((old.path, part), Plan(old, part)))
    return list(found.values())


def _parts_left(load: Load, old: SavedFile) -> list[str | None]:
    jsons = load.architecture.old_files if load.architecture else []
    return load.parts_left(old) if all(conversions(j, load.project) for j in jsons) else [None]


def _add(load: Load, plan: Plan) -> None:
    reader = load.access
    near = module_of(load.call.node)
    has_steps = any(load.project.mentioning(word, near) for word in STEPS)
    trains = resumes_training(reader) if reader else has_steps
    is_evaluated = load.reads is Reads.MODEL and load.compiles
    plan.compiles |= is_evaluated or (trains and plan.old.kind != "HDF5")
    plan.needs_optimizer |= trains or bool(
        reader and is_evaluated and later_calls(reader, "evaluate")
    )
    if load.reads is Reads.MODEL:
        plan.models.append(None)
    elif load.architecture and load.architecture.old_files:
        plan.models += _json_for(plan.old, load.architecture.old_files)
    elif model := reader.model if reader else load.holder:
        builders = [_making(model, load.call.node), _reaching(load.call.node, model)]
        plan.models += filter(None, builders[::-1] if trains else builders)


def _json_for(weights: SavedFile, jsons: list[SavedFile]) -> list[SavedFile]:
    """Of several, only the one with the same name, or else the only one beside it."""
    beside = [file for file in jsons if file.path.parent == weights.path.parent]
    named = [file for file in beside if weights.path.name.startswith(file.path.stem)]
    named = sorted(named, key=lambda file: len(file.path.stem))[-1:]
    return next((found for found in (jsons, beside, named) if len(found) == 1), [])


def _making(model: Value, load: ast.Call) -> Builder | None:
    """The call that makes a function's model, if that can be made at the top of its file."""
    made = infer(model).only
    if not (made and function_of(load)):
        return None
    node, frame = made.node, made.frame
    while frame and frame.calls and not contains(frame.function, load):
        node, frame = frame.site.node, frame.site.frame
    is_filled_later = (
        isinstance(node, ast.Call) and not node.args and "Sequential" in ast.unparse(node)
    )
    return _at_the_top(node) if isinstance(node, ast.Call) and not is_filled_later else None


def _reaching(load: ast.Call, model: Value) -> Builder | None:
    """What runs the program as far as the load, from the top of a file."""
    node: ast.AST = load
    for _ in range(MAX_CALLS):
        if not (function := function_of(node)):
            return _at_the_top(model.node if node is load else node)
        if not (frames := callers(function)):
            owner = parent(function) if getattr(function, "name", "") == "__init__" else function
            is_named = isinstance(owner, ast.FunctionDef | ast.ClassDef)
            is_top = is_named and owner and isinstance(parent(owner), ast.Module)
            return (
                Builder(module_of(node).path, f"{getattr(owner, 'name', '')}()") if is_top else None
            )
        node = frames[0].site.node
        if builder := _at_the_top(node):
            return builder
    return None


def _at_the_top(expression: ast.AST) -> Builder | None:
    if any(function_of(made) for name in free_names(expression) for made in definitions(name)):
        return None
    return Builder(module_of(expression).path, ast.unparse(expression))
