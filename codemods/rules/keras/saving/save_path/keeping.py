"""Keeps a file's name, by handing the call to support code that takes any name."""

import ast
from collections.abc import Iterator

from codemods.domain.keras.formats import is_either
from codemods.domain.keras.saving import ANY_NAME, HDF5, WHOLE_MODEL, Access, Role, possible_writers
from codemods.edits import Edit, Quoted, add_argument, code, insert_item, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.instances import MODEL, is_instance
from codemods.project.names import qualified
from codemods.project.support_code.copies import is_support, support_name
from codemods.rule import Fix
from codemods.rules.keras.saving.save_path.remedy import Remedy, without
from codemods.support import MODULE_NAME
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import module_of

FUNCTIONS = {
    Role.SAVES_MODEL: "save_model",
    Role.SAVES_WEIGHTS: "save_weights",
    Role.LOADS_MODEL: "load_model",
    Role.LOADS_WEIGHTS: "load_weights",
}


def remedy(access: Access) -> Remedy:
    if not can_hand_over(access):
        ending = ".weights.h5" if "weights" in FUNCTIONS[access.role] else ".keras"
        return Remedy(f"end it in {ending}, here and wherever the name is used")
    step = f"let {MODULE_NAME} {'save' if access.writes else 'load'} it under this name"
    return Remedy(step, Fix(*handed_over(access), assumes=", and ".join(assumed(access)) or None))


def can_hand_over(access: Access) -> bool:
    call = access.call
    if access.is_callback or not _is_method(access):
        return bool(qualified(call.node.func) or support_name(call.node.func))
    match call.node.func:
        case ast.Attribute(ast.Call(ast.Name("super"))):
            return False
    # The arguments that follow a load's path have changed places. `save-arguments` names them.
    if access.role is Role.LOADS_WEIGHTS and len(call.node.args) > 1:
        return False
    # The `model` of a callback is whatever was set, such as an agent that wraps several.
    is_set_outside = any(isinstance(o.node, ast.Attribute) for o in infer(access.model or call))
    return (_is_on_a_model(access) and not is_set_outside) or not _is_also_the_projects(call)


def _is_method(access: Access) -> bool:
    return access.call.receiver is not None and access.model == access.call.receiver


def _is_on_a_model(access: Access) -> bool:
    return not _is_method(access) or bool(access.model and is_instance(access.model, MODEL))


def _is_also_the_projects(call: Call) -> bool:
    """Whether one of the project's own classes has a method of this name."""
    home, method = module_of(call.node), call.method or ""
    classes = (c for m in home.project.mentioning(method, home) for c in m.nodes(ast.ClassDef))
    return any(method in inner_scope(cls).bindings and not is_support(cls) for cls in classes)


def handed_over(access: Access) -> list[Edit]:
    call = access.call
    narrow = _for_hdf5_alone(access)
    name = narrow or (_callback_for(access) if access.is_callback else FUNCTIONS[access.role])
    edits = [replace(call.node.func, code(f"$support.{name}"))]
    edits += without(access, "options", "save_traces", *["period", "overwrite"] * bool(narrow))
    if access.model and _is_method(access):
        edits.append(insert_item(call.written[0].written, access.model))
    is_implied = access.ends_in(*HDF5) or call.argument("save_format")
    if access.writes and access.is_always_hdf5 and not (is_implied or narrow):
        edits.append(add_argument(call, "save_format", Quoted("h5")))
    return edits


def _callback_for(access: Access) -> str:
    call = access.call
    is_plain = not (call.unpacks or call.argument("period") or support_name(call.node.func))
    is_whole = access.role is Role.SAVES_MODEL and not is_either(access)
    return WHOLE_MODEL if is_plain and is_whole and len(call.node.args) <= 4 else ANY_NAME


def _for_hdf5_alone(access: Access) -> str | None:
    """The support code that knows no other format, and is a fraction of the size."""
    call = access.call
    if access.role is Role.LOADS_WEIGHTS:
        is_one_file = access.is_always_hdf5 or access.ends_in(".keras")
        is_hdf5 = is_one_file and all(w.wrote_hdf5 for w in possible_writers(access))
        return "load_hdf5_weights" if is_hdf5 else None
    if not access.writes or not access.wrote_hdf5 or call.unpacks or is_either(access):
        return None
    if not access.is_callback:
        overwrites = constant(call.argument("overwrite", position=1)) is True
        is_plain = access.role is Role.SAVES_WEIGHTS and len(call.written) == 1 + overwrites
        return "save_hdf5_weights" if is_plain and _is_method(access) else None
    period = call.argument("period")
    if (period and (constant(period) != 1 or not period.keyword)) or support_name(call.node.func):
        return None
    if access.role is Role.SAVES_WEIGHTS:
        return "HDF5WeightsCheckpoint"
    return "HDF5Checkpoint" if access.ends_in(*HDF5) else None


def assumed(access: Access) -> Iterator[str]:
    if access.writes and not access.wrote_hdf5:
        if access.role is Role.SAVES_WEIGHTS:
            yield "nothing looks up variables by name in a checkpoint written here"
        else:
            yield "what serves the model does not rely on the names of its inputs and outputs"
    if not _is_on_a_model(access):
        yield f"{access.call.method} is called on a Keras model"
