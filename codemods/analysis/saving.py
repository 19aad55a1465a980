"""The calls that write and read models' files, and the files that a project already holds."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property

from codemods.analysis.calls import Argument, Call, as_call
from codemods.analysis.constants import constant
from codemods.analysis.era import era_of
from codemods.analysis.facts import fact
from codemods.analysis.instances import MODEL, is_instance
from codemods.analysis.model_calls import FITTING, calls_on, on_model, precedes
from codemods.analysis.names import qualified
from codemods.analysis.paths import Spelling, spellings
from codemods.analysis.project import Module, Project
from codemods.analysis.support_copies import support_name
from codemods.analysis.tree import enclosing, last_name, module_of, parent, position, scope_of
from codemods.analysis.uses import uses
from codemods.analysis.values import Value
from codemods.sources.saved_models import SavedFile, saved_files

HDF5 = (".h5", ".hdf5")
CHECKPOINT = "keras.callbacks.ModelCheckpoint"
SAVE_MODEL, LOAD_MODEL = "keras.models.save_model", "keras.models.load_model"
SERVING = (
    *("tensorflow.saved_model.load", "tensorflow.saved_model.load_v2", "tensorflow_hub.load"),
    *("tensorflow.lite.TFLiteConverter.from_saved_model", "tensorflow_hub.KerasLayer"),
    *("keras.layers.TFSMLayer", "tensorflowjs.converters.convert_tf_saved_model"),
)
WORDS = (
    *("save", "save_weights", "save_model", "ModelCheckpoint", "load_weights", "load_model"),
    *("saved_model", "from_saved_model", "tensorflow_hub", "TFSMLayer", "tensorflowjs"),
)
NAMES = {*WORDS, *(name.rpartition(".")[2] for name in SERVING)}


class Role(Enum):
    SAVES_MODEL = "saves a model"
    SAVES_WEIGHTS = "saves weights"
    LOADS_MODEL = "loads a model"
    LOADS_WEIGHTS = "loads weights"
    SERVES = "reads a SavedModel"


@dataclass(eq=False)
class Access:
    """One call that writes or reads a model's file."""

    call: Call
    role: Role
    path: Argument
    names: list[Spelling]

    @property
    def writes(self) -> bool:
        return self.role in (Role.SAVES_MODEL, Role.SAVES_WEIGHTS)

    @property
    def is_callback(self) -> bool:
        return (
            self.writes
            and self.call.method not in ("save", "save_weights", "save_model")
            and (not self.call.calls(SAVE_MODEL))
        )

    @property
    def model(self) -> Value | None:
        if self.role is Role.LOADS_MODEL:
            return self.call
        if self.call.calls(SAVE_MODEL):
            return self.call.argument("model", position=0)
        return None if self.is_callback or self.role is Role.SERVES else self.call.receiver

    @property
    def wrote_hdf5(self) -> bool:
        """Whether the old Keras used HDF5 here, as standalone Keras did whatever the name."""
        era, stated = era_of(self.call.node), constant(self.call.argument("save_format"))
        is_only_format = era.is_tf1 and (self.role is Role.SAVES_MODEL or era.keras is not None)
        is_named = all(name.text.endswith(HDF5) for name in self.names)
        return stated in ("h5", "hdf5") or (stated != "tf" and (is_named or is_only_format))

    def meets(self, other: "Access") -> bool:
        return _any_alike(self._patterns, other._patterns)

    @cached_property
    def _patterns(self) -> frozenset[Spelling]:
        """Without their literals, the names of many calls are equal and are compared only once."""
        return frozenset(name._replace(ending=None) for name in self.names)


@cache
def _any_alike(first: frozenset[Spelling], second: frozenset[Spelling]) -> bool:
    return any(mine.may_be(theirs) for mine in first for theirs in second)


def access_at(node: ast.Call) -> Access | None:
    return next((found for found in _accesses_in(module_of(node)) if found.call.node is node), None)


@fact
def accesses(project: Project) -> list[Access]:
    """Those of all files: a script that loads a model seldom imports the one that saved it."""
    modules = dict.fromkeys(module for word in WORDS for module in project.mentioning(word))
    return [access for module in modules for access in _accesses_in(module)]


@fact
def _accesses_in(module: Module) -> list[Access]:
    aliases = {a.asname for a in module.nodes(ast.alias) if a.name in NAMES and a.asname}
    names = NAMES | aliases | {"PeriodicCheckpoint", "LegacyPeriodicCheckpoint"}
    calls = (Call(node) for node in module.nodes(ast.Call) if last_name(node.func) in names)
    return [access for call in calls for access in _as_access(call)]


def _as_access(call: Call) -> Iterator[Access]:
    place, role = 0, None
    if call.calls(CHECKPOINT) or support_name(call.node.func) == "PeriodicCheckpoint":
        only = constant(call.argument("save_weights_only", position=4))
        role = Role.SAVES_WEIGHTS if only is True or only == 1 else Role.SAVES_MODEL
    elif call.calls(SAVE_MODEL):
        place, role = 1, Role.SAVES_MODEL
    elif call.calls(LOAD_MODEL):
        role = Role.LOADS_MODEL
    elif call.calls(*SERVING):
        role = Role.SERVES
    elif not qualified(call.node.func) and (method := _model_method(call)):
        roles = {"save": Role.SAVES_MODEL, "save_weights": Role.SAVES_WEIGHTS}
        call, role = method, roles.get(method.method or "", Role.LOADS_WEIGHTS)
    path = (
        call.argument("filepath", "export_dir", "saved_model_dir", position=place) if role else None
    )
    if role and path:
        yield Access(call, role, path, spellings(path))


def _model_method(call: Call) -> Call | None:
    """Many things have a `save`, so that needs more than an untraced receiver."""
    if call.method not in ("save", "save_weights", "load_weights") or call.receiver is None:
        return None
    if call.method == "save" and not is_instance(call.receiver, MODEL):
        is_told = any(k.arg in ("save_format", "include_optimizer") for k in call.node.keywords)
        if not is_told and not calls_on(call.receiver, "compile", "summary", "load_weights"):
            return None
    return on_model(call)


def models_saved_by(writer: Access) -> list[Value]:
    if not writer.is_callback:
        return [writer.model] if writer.model else []
    holders = [use for found in uses(writer.call.node) for use in [found, *_listed(found)]]
    fits = (as_call(enclosing(holder, ast.Call)) for holder in holders)
    return [fit.receiver for fit in fits if fit and fit.receiver and fit.method == "fit"]


def _listed(item: ast.expr) -> list[ast.expr]:
    return uses(above) if isinstance(above := parent(item), ast.List) else []


def writers_of(reader: Access) -> list[Access]:
    project = module_of(reader.call.node).project
    return [access for access in accesses(project) if access.writes and access.meets(reader)]


def later_calls(reader: Access, *methods: str) -> list[Call]:
    """The calls to these methods of the loaded model, unless they plainly come before the load."""
    node, loop = reader.call.node, enclosing(reader.call.node, ast.For, ast.While)
    return [
        call
        for call in (calls_on(reader.model, *methods) if reader.model else [])
        if scope_of(call.node) is not scope_of(node)
        or position(call.node) >= position(loop or node)
    ]


def is_compiled_again(reader: Access, before: Call) -> bool:
    calls = [c for c in later_calls(reader, "compile") if not precedes(before.node, c.node)]
    if reader.role is Role.LOADS_MODEL:
        return bool(calls) or constant(reader.call.argument("compile", position=2)) is False
    return any(scope_of(call.node) is scope_of(reader.call.node) for call in calls)


def resumes_training(reader: Access) -> bool:
    """Whether the model is trained on with the optimizer that it has when the load is done."""
    fits = later_calls(reader, *FITTING)
    return any(not is_compiled_again(reader, before=fit) for fit in fits)


def files_named(name: Spelling, project: Project) -> list[SavedFile]:
    """The files in the project that a path may lead to."""
    return [file for file in _files(project) if name.may_be(Spelling(file.path.as_posix()))]


@fact
def _files(project: Project) -> list[SavedFile]:
    return list(saved_files(project.root))
