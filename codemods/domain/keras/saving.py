"""The calls that write and read models' files, and the files that a project already holds."""

import ast
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum
from functools import cache
from pathlib import Path

from codemods.api.carried import name_in_cell
from codemods.domain.keras.model_calls import FITTING, calls_on, on_model, precedes
from codemods.domain.keras.paths import Spelling, spellings
from codemods.domain.keras.standalone import is_standalone
from codemods.infer import infer
from codemods.infer.callees import functions
from codemods.infer.calls import Argument, Call, as_call, calls_making
from codemods.infer.constants import constant, constants
from codemods.infer.models.instances import MODEL, is_instance, is_unknown, is_within_reach
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import derives_from
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.project import Module, Project
from codemods.project.queries import memoized, query, summary
from codemods.project.support_code.copies import is_support, support_name
from codemods.sources.saved_models import SavedFile, saved_files
from codemods.syntax.tree import (
    contains,
    enclosing,
    last_name,
    module_of,
    parent,
    position,
    scope_of,
    statement_of,
)

HDF5 = (".h5", ".hdf5")
CHECKPOINT = "keras.callbacks.ModelCheckpoint"
SAVE_MODEL, LOAD_MODEL = "keras.models.save_model", "keras.models.load_model"
DOWNLOAD = "keras.utils.get_file"
SERVING = (
    *("tensorflow.saved_model.load", "tensorflow.saved_model.load_v2", "keras.layers.TFSMLayer"),
    "tensorflow.lite.TFLiteConverter.from_saved_model",
)
ANY_NAME, PERIODIC = "AnyNameCheckpoint", "PeriodicCheckpoint"
WHOLE_MODEL = "WholeModelCheckpoint"
STAND_INS = (ANY_NAME, WHOLE_MODEL, "HDF5Checkpoint", "HDF5WeightsCheckpoint")
"""The callbacks of the support code that take a name which Keras 3 refuses."""


class Role(Enum):
    SAVES_MODEL = "saves a model"
    SAVES_WEIGHTS = "saves weights"
    LOADS_MODEL = "loads a model"
    LOADS_WEIGHTS = "loads weights"
    SERVES = "reads a SavedModel"


ROLES = {
    "save": Role.SAVES_MODEL,
    "save_model": Role.SAVES_MODEL,
    "save_weights": Role.SAVES_WEIGHTS,
    "load_model": Role.LOADS_MODEL,
    "load_weights": Role.LOADS_WEIGHTS,
    "save_hdf5_weights": Role.SAVES_WEIGHTS,
    "load_hdf5_weights": Role.LOADS_WEIGHTS,
}
"""By the name of the method or function, be it Keras's or the support code's."""
WORDS = (*ROLES, "ModelCheckpoint", *STAND_INS, "saved_model", "from_saved_model", "TFSMLayer")
SAVES, LOADS = (Role.SAVES_MODEL, Role.SAVES_WEIGHTS), (Role.LOADS_MODEL, Role.LOADS_WEIGHTS)


@dataclass(eq=False)
class Access:
    """One call that writes or reads a model's file."""

    call: Call
    role: Role
    path: Argument
    model: Value | None = None
    takes_any_name: bool = False
    """The call is to support code, which tells the format as Keras 2 did."""

    def __post_init__(self) -> None:
        # An empty name, as an option's default, means that there is no file.
        names = spellings(self.path)
        self.names = [name for name in names if name.text] or names

    @property
    def writes(self) -> bool:
        return self.role in SAVES

    @property
    def is_callback(self) -> bool:
        return self.writes and self.model is None

    @property
    def is_open(self) -> bool:
        """Whether the file's ending may be anything."""
        return any(name.is_open for name in self.names)

    def ends_in(self, *endings: str) -> bool:
        return all(name.text.endswith(endings) for name in self.names)

    @property
    def is_always_hdf5(self) -> bool:
        """Whether the old Keras used HDF5 here whatever the name, as standalone Keras did."""
        if "hdf5" in (support_name(self.call.node.func) or "").lower():
            return True
        if stated := self.call.argument("save_format"):
            return constant(stated) in ("h5", "hdf5")
        is_model = self.role in (Role.SAVES_MODEL, Role.LOADS_MODEL)
        return is_standalone(self.call.node) or (is_model and era_of(self.call.node).is_tf1)

    @property
    def wrote_hdf5(self) -> bool:
        # To weights, `.keras` was one more ending of HDF5.
        endings = (*HDF5, ".keras") if self.role is Role.SAVES_WEIGHTS else HDF5
        stated = constants(self.call.argument("save_format"))
        is_named = self.ends_in(*endings) and "tf" not in stated
        return is_named or self.is_always_hdf5

    @property
    def has_keras_format(self) -> bool:
        """Whether a model is saved here in today's format, as a file or a folder, once it works."""
        is_folder = not self.wrote_hdf5 and not self.is_open
        return is_folder or any(name.text.endswith(".keras") for name in self.names)

    def meets(self, other: "Access") -> bool:
        return _any_alike(frozenset(self.names), frozenset(other.names))


@cache
def _any_alike(first: frozenset[Spelling], second: frozenset[Spelling]) -> bool:
    return any(mine.may_be(theirs) for mine in first for theirs in second)


def accesses_in(module: Module, *roles: Role) -> list[Access]:
    return [access for access in _accesses_in(module) if access.role in roles]


@query
def accesses(project: Project) -> list[Access]:
    """Those of all files: a script that loads a model seldom imports the one that saved it."""
    words = (*WORDS, PERIODIC, *map(name_in_cell, (*ROLES, *STAND_INS, PERIODIC)))
    modules = dict.fromkeys(module for word in words for module in project.mentioning(word))
    return [access for module in modules for access in _accesses_in(module)]


@query
def _accesses_in(module: Module) -> list[Access]:
    names = {*WORDS, PERIODIC, *(name.rpartition(".")[2] for name in SERVING)}
    names |= {other for name in names for other in [name_in_cell(name), *module.aliases_of(name)]}
    names |= _checkpoint_subclasses(module.project, module.group)
    nodes = (node for node in module.nodes(ast.Call) if last_name(node.func) in names)
    return list(filter(None, (_as_access(Call(node)) for node in nodes if not is_support(node))))


@summary
def _checkpoint_subclasses(project: Project, group: frozenset[Path]) -> set[str]:
    """The names by which a call may reach `ModelCheckpoint` through a class of the project."""
    homes = project.mentioning("ModelCheckpoint", group)
    classes = (cls for home in homes for cls in home.nodes(ast.ClassDef) if not is_support(cls))
    names = {cls.name for cls in classes if derives_from(cls, CHECKPOINT)}
    return names | {"__init__"} if names else names


def _as_access(call: Call) -> Access | None:
    own = support_name(call.node.func)
    place, role = 0, ROLES.get(own or "")
    model: Value | None = None
    if own in (*STAND_INS, PERIODIC) or call.calls(CHECKPOINT):
        call = Call(call.node, name=CHECKPOINT)
        only = constant(call.argument("save_weights_only", position=4))
        role = Role.SAVES_WEIGHTS if only in (True, 1) else Role.SAVES_MODEL
    elif role is Role.LOADS_MODEL or call.calls(LOAD_MODEL):
        role, model = Role.LOADS_MODEL, call
    elif role or call.calls(SAVE_MODEL):
        place, role, model = 1, role or Role.SAVES_MODEL, call.argument("model", position=0)
    elif call.calls(*SERVING):
        role = Role.SERVES
    elif not qualified(call.node.func) and (method := _model_method(call)):
        call, role, model = method, ROLES[method.method or ""], method.receiver
    path = call.argument("filepath", "export_dir", "saved_model_dir", position=place)
    takes_any_name = own in (*ROLES, *STAND_INS)
    return Access(call, role, path, model, takes_any_name) if role and path else None


def _model_method(call: Call) -> Call | None:
    """Many things have a `save`, so that needs more than an untraced receiver."""
    if call.method not in ("save", "save_weights", "load_weights") or call.receiver is None:
        return None
    if call.method == "save" and not is_instance(call.receiver, MODEL):
        is_told = any(k.arg in ("save_format", "include_optimizer") for k in call.node.keywords)
        if not is_told and not calls_on(call.receiver, "compile", "summary", "load_weights"):
            return None
    if found := on_model(call):
        return found
    # A script need not import TensorFlow to be handed a model.
    if not is_within_reach(module_of(call.node), MODEL) or functions(call.at(call.node.func)):
        return None
    is_handed = is_unknown(call.receiver) and not qualified(call.receiver.node)
    return Call(call.node, name=f"tensorflow.{MODEL}.{call.method}") if is_handed else None


def checkpoint_stand_ins(module: Module) -> list[Call]:
    """The calls to support classes that take the place, and the arguments, of `ModelCheckpoint`."""
    callbacks = (access.call for access in accesses_in(module, *SAVES) if access.is_callback)
    return [call for call in callbacks if support_name(call.node.func)]


def models_saved_by(writer: Access) -> list[Value]:
    models = [fit.receiver for fit in fits_with(writer)] if writer.is_callback else [writer.model]
    return list(filter(None, models))


def fits_with(callback: Access) -> list[Call]:
    holders = [use for found in uses(callback.call.node) for use in [found, *_listed(found)]]
    fits = (as_call(enclosing(holder, ast.Call)) for holder in holders)
    return [fit for fit in fits if fit and fit.method in FITTING]


def _listed(item: ast.expr) -> list[ast.expr]:
    return uses(above) if isinstance(above := parent(item), ast.List) else []


@memoized
def sharing_a_name(access: Access) -> list[Access]:
    """The calls that may use the same file as this one, which is among them."""
    project, names = module_of(access.call.node).project, _base_names(access)
    others, places = accesses(project), _places_by_name(project)
    if None not in names:
        others = [others[at] for at in sorted({at for n in [*names, None] for at in places[n]})]
    return [other for other in others if other.meets(access)]


@query
def _places_by_name(project: Project) -> dict[str | None, list[int]]:
    places = defaultdict(list)
    for place, access in enumerate(accesses(project)):
        for name in _base_names(access):
            places[name].append(place)
    return places


def _base_names(access: Access) -> set[str | None]:
    """None stands for one that is not spelt out."""
    names = (spelling.name for spelling in access.names)
    return {name if name.strip(".") and name.isprintable() else None for name in names}


def writers_of(reader: Access) -> list[Access]:
    return [access for access in sharing_a_name(reader) if access.writes]


def possible_writers(reader: Access) -> list[Access]:
    """A name that is not known may be any that the project writes, unless it is a download's."""
    is_download = len(calls_making(reader.path, DOWNLOAD)) == len(infer(reader.path))
    if not reader.is_open or is_download:
        return writers_of(reader)
    return [access for access in accesses(module_of(reader.call.node).project) if access.writes]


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


def reads_what_this_run_wrote(reader: Access, writers: list[Access]) -> bool:
    """Otherwise it reads what an earlier run left."""
    load = reader.call.node
    if reader.role is Role.SERVES or enclosing(load, ast.Try):
        return False
    saves = (call.node for w in writers for call in (fits_with(w) if w.is_callback else [w.call]))
    return any(precedes(save, load) and _always_runs_for(save, load) for save in saves)


def _always_runs_for(save: ast.Call, load: ast.Call) -> bool:
    block = parent(statement_of(save))
    is_guarded = enclosing(save, ast.IfExp, ast.BoolOp)
    return block is not None and contains(block, load) and not is_guarded


def files_named(name: Spelling, project: Project) -> list[SavedFile]:
    """The files in the project that a path may lead to."""
    return [file for file in files_in(project) if name.may_be(Spelling(file.path.as_posix()))]


@query
def files_in(project: Project) -> list[SavedFile]:
    return list(saved_files(project.on_disk()))
