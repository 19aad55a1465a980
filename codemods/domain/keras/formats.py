"""What goes wrong today with the format that a name stood for."""

import ast

from codemods.domain.keras.paths import Spelling
from codemods.domain.keras.saving import (
    HDF5,
    SAVES,
    Access,
    Role,
    accesses_in,
    models_saved_by,
    possible_writers,
    resumes_training,
    sharing_a_name,
)
from codemods.domain.keras.wiring import parts_of
from codemods.infer.callees import project_class
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.models.symbolic import is_symbolic, is_symbolic_tensor
from codemods.infer.values import Value
from codemods.project.classes import find_method, own_ancestry
from codemods.project.era import era_of
from codemods.project.names import qualified, refers_to
from codemods.project.queries import memoized
from codemods.project.support_code.copies import support_name
from codemods.syntax.tree import contains, enclosing, module_of, walk

OWN_ENDINGS = (".keras", ".weights.h5", ".weights.json")
MERGES = ("add", "average", "concatenate", "dot", "maximum", "minimum", "multiply", "subtract")
UNSUITED = "Keras 3 raises unless the name suits the format"
UNTRAINABLE = "a model that is loaded from HDF5 raises when it is trained on"
RESUMED = "the optimizer started afresh after a SavedModel was loaded, and now keeps its state"


def refusal(writer: Access) -> str | None:
    """Why the call raises today."""
    call = writer.call
    if any(keyword.arg in ("zipped", "max_shard_size") for keyword in call.node.keywords):
        return None
    is_weights = writer.role is Role.SAVES_WEIGHTS
    for name in writer.names:
        if _takes(writer, name) or name.is_open or "hf://" in name.text:
            continue
        if not _goes_another_way(name, writer):
            what = "weights" if is_weights else "a model"
            return f"Keras 3 does not save {what} under the name {name}"
    # Old code seldom had the new ending for weights, while `.h5` models were common.
    is_likely = writer.is_open and (is_weights or call.argument("save_format"))
    return UNSUITED if (is_likely or is_either(writer)) and era_of(call.node).is_legacy else None


def _takes(writer: Access, name: Spelling) -> bool:
    if writer.role is Role.SAVES_WEIGHTS:
        return name.text.endswith(".weights.h5")
    return name.text.endswith((".keras", ".h5") if writer.is_callback else (".keras", *HDF5))


def _goes_another_way(name: Spelling, writer: Access) -> bool:
    """Code for Keras 3 tests a name, to send it to the call that takes its ending."""
    node = writer.call.node
    if not name.text.endswith(OWN_ENDINGS) or not (choice := enclosing(node, ast.If, ast.IfExp)):
        return False
    others = (a for a in accesses_in(module_of(node), *SAVES) if a.role is not writer.role)
    is_chosen = any(contains(choice, other.call.node) and name in other.names for other in others)
    is_filtered = any(_takes(writer, other) for other in writer.names)
    return (is_chosen or is_filtered) and era_of(node).is_current


def is_either(writer: Access) -> bool:
    """Whether only the run tells if a callback saves weights or the model."""
    only = writer.call.argument("save_weights_only") if writer.is_callback else None
    return only is not None and constant(only) is UNKNOWN


@memoized
def misreading(reader: Access) -> str | None:
    """Why Keras 3 cannot take what the project may write under this name."""
    writers = possible_writers(reader)
    if reader.role is Role.LOADS_MODEL:
        writers = [writer for writer in writers if writer.role is Role.SAVES_MODEL]
    if any(_needs_support(reader, writer) for writer in writers):
        return "Keras 3 tells the format by the name, which may not say what this file holds"
    if reader.role is not Role.LOADS_MODEL or not writers or not resumes_training(reader):
        return None
    if any(map(_may_write_hdf5, writers)):
        return UNTRAINABLE
    return RESUMED if any(map(wrote_saved_model, writers)) else None


def wrote_saved_model(writer: Access) -> bool:
    is_folder = not (writer.wrote_hdf5 or writer.ends_in(".keras"))
    return writer.role is Role.SAVES_MODEL and is_folder and era_of(writer.call.node).is_legacy


def _needs_support(reader: Access, writer: Access) -> bool:
    if writer.ends_in(*HDF5) or not (writer.takes_any_name or refusal(writer)):
        return False
    stated = writer.call.argument("save_format")
    may_be_hdf5 = stated is not None and constant(stated) is UNKNOWN
    return reader.role is Role.LOADS_WEIGHTS or writer.is_always_hdf5 or may_be_hdf5


def _may_write_hdf5(writer: Access) -> bool:
    return not writer.has_keras_format or any(name.text.endswith(HDF5) for name in writer.names)


def _loads_from_hdf5(writer: Access) -> list[Access]:
    if writer.role is not Role.SAVES_MODEL or not writer.ends_in(*HDF5):
        return []
    return [access for access in sharing_a_name(writer) if access.role is Role.LOADS_MODEL]


def is_trained_on(writer: Access) -> bool:
    return any(map(resumes_training, _loads_from_hdf5(writer)))


def loss_in_hdf5(writer: Access) -> str | None:
    """Why the model that is saved would not come back."""
    models = models_saved_by(writer) if _loads_from_hdf5(writer) else []
    parts = [part for model in models for part in parts_of(model)]
    if any(map(_is_misread_from_hdf5, parts)):
        return 'loading HDF5 now turns a setting such as "dot" or "add" into a function'
    if any(map(_is_lost_in_hdf5, parts)):
        return "HDF5 no longer brings back a model with steps that are not layers"
    return None


def _is_misread_from_hdf5(part: Value) -> bool:
    """A layer whose config may hold the name of a merge function."""
    if cls := project_class(part):
        texts = (literal.value for literal in walk(own_ancestry(cls), ast.Constant))
        return bool(find_method(cls, "get_config")) and any(text in MERGES for text in texts)
    return isinstance(part.node, ast.Call) and refers_to(part.node.func, "keras.layers.Attention")


def _is_lost_in_hdf5(part: Value) -> bool:
    """An operator, an index or `keras.ops` on a symbolic tensor, or a support code's model."""
    match part.node:
        case ast.Call(func) if name := support_name(func):
            return name.startswith(("Capturing", "Extendable"))
        case ast.Call(func):
            return "keras.ops." in str(qualified(func)) and is_symbolic(part)
        case ast.Subscript(slice=ast.Tuple()) | ast.UnaryOp():
            return is_symbolic(part)
        case ast.BinOp(left, _, right):
            return any(is_symbolic_tensor(part.at(side)) for side in (left, right))
    return False
