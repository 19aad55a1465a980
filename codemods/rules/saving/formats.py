"""Chooses today's format for a file, and lists the edits to all the calls that use it."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.analysis.classes import find_method, own_ancestry
from codemods.analysis.constants import constant
from codemods.analysis.facts import memoized
from codemods.analysis.model_calls import calls_on
from codemods.analysis.names import qualified, refers_to
from codemods.analysis.origins import origins, project_class
from codemods.analysis.paths import PLAIN, Spelling, spellings
from codemods.analysis.placement import is_pure, runs_once_per_statement
from codemods.analysis.saving import (
    HDF5,
    Access,
    Role,
    accesses,
    files_named,
    models_saved_by,
    resumes_training,
)
from codemods.analysis.support_copies import support_name
from codemods.analysis.symbolic import is_symbolic, is_symbolic_tensor
from codemods.analysis.tree import call_of, dotted, last_name, module_of, parent, scope_of, walk
from codemods.analysis.uses import uses
from codemods.analysis.values import Value
from codemods.analysis.wiring import parts_of
from codemods.edits import (
    Edit,
    Quoted,
    Text,
    add_argument,
    code,
    drop_argument,
    insert_before,
    keyword,
    rename,
    replace,
)
from codemods.rules.saving.renaming import Obstacle, appended, renamed

LOST_KEYWORDS = ("save_format", "options", "save_traces", "signatures")
MERGES = ("add", "average", "concatenate", "dot", "maximum", "minimum", "multiply", "subtract")
FOR_SERVING = re.compile(rf"(?i)serving|(^|/)(\d+|{PLAIN})/?$")


class Plan(NamedTuple):
    step: str
    assumes: str
    edits: list[Edit]


def ending_needed(writer: Access) -> str:
    return ".weights.h5" if writer.role is Role.SAVES_WEIGHTS else ".keras"


@memoized
def is_refused(writer: Access) -> str | None:
    """What goes wrong with this file today."""
    if names := _refused_names(writer):
        what = "weights" if writer.role is Role.SAVES_WEIGHTS else "a model"
        return f"Keras 3 does not save {what} under the name {names[0]}"
    if writer.role is Role.SAVES_MODEL and all(n.text.endswith(HDF5) for n in writer.names):
        readers = [a for a in _family(writer) if a.role is Role.LOADS_MODEL]
        parts = [part for model in models_saved_by(writer) for part in parts_of(model) if readers]
        if any(map(_is_misread_from_hdf5, parts)):
            return 'loading HDF5 now turns a setting such as "dot" or "add" into a function'
        if any(map(_is_lost_in_hdf5, parts)):
            return "HDF5 no longer brings back a model with steps that are not layers"
        if any(map(resumes_training, readers)):
            return "a model that is loaded from HDF5 raises when it is trained on"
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


def _refused_names(writer: Access) -> list[Spelling]:
    if any(k.arg in ("zipped", "max_shard_size") for k in writer.call.node.keywords):
        return []
    taken: tuple[str, ...] = (".keras", ".h5") if writer.is_callback else (".keras", *HDF5)
    taken = (".weights.h5",) if writer.role is Role.SAVES_WEIGHTS else taken
    is_folder = constant(writer.call.argument("save_format")) == "tf"
    names = (name for name in writer.names if is_folder or not name.is_open)
    return [name for name in names if not name.text.endswith(taken) and "hf://" not in name.text]


def _family(writer: Access) -> list[Access]:
    """The calls that may use the same file as this one, or as one of those."""
    family = [writer]
    for member in family:
        family += [access for access in _neighbours(member) if access not in family]
    return family


@memoized
def _neighbours(access: Access) -> list[Access]:
    return [other for other in accesses(module_of(access.call.node).project) if other.meets(access)]


def plan_for(writer: Access) -> Plan:
    family = _family(writer)
    writers = [access for access in family if access.writes]
    if any(access.call.unpacks for access in writers):
        raise Obstacle(f"end it in {ending_needed(writer)}, and check the unpacked arguments")
    if writer.role is Role.SAVES_MODEL and not writer.wrote_hdf5 and _is_served(writer, family):
        return _exported(writer, family)
    if writer.role is Role.SAVES_WEIGHTS and _must_stay_hdf5(writer, family):
        return _as_whole_model(writer)
    edits = [*renamed(_endings(family)), *(e for a in family for e in _side_effects(a, writers))]
    step = f"end it in {ending_needed(writer)}, here and wherever it is read"
    return Plan(step, "nothing outside the project relies on the file's name or format", edits)


def _endings(family: list[Access]) -> dict[Access, str]:
    """The ending that each call's path gets. Weights can be loaded from a whole model too."""
    written = {ending_needed(access) for access in family if access.writes}
    weights = ".weights.h5" if ".weights.h5" in written else ".keras"
    read = {Role.LOADS_MODEL: ".keras", Role.LOADS_WEIGHTS: weights}
    # A model that `save` still writes as HDF5 changes its name along with the others.
    working = [access for access in family if access.writes and not is_refused(access)]
    is_hdf5 = all(name.text.endswith(HDF5) for access in working for name in access.names)
    if working and not (is_hdf5 and written == {".keras"}):
        raise Obstacle("another call saves under this name in another format, so give each its own")
    members = (access for access in family if access.role is not Role.SERVES)
    return {a: ending_needed(a) if a.writes else read[a.role] for a in members}


def _side_effects(access: Access, writers: list[Access]) -> Iterator[Edit]:
    """Keep what the old format did besides holding the weights."""
    if access.writes:
        yield from _without(access, "save_format", "options", "save_traces")
        made_folders = access.role is Role.SAVES_MODEL or not access.wrote_hdf5
        yield from _making_folder(access) if made_folders and not access.is_callback else []
    elif access.role is Role.LOADS_WEIGHTS and (model := access.model) and resumes_training(access):
        if not calls_on(model, "compile"):
            return
        if not is_pure(model) or not runs_once_per_statement(access.call.node):
            raise Obstacle("rename it, and mind that load_weights now restores a built optimizer")
        if all(writer.wrote_hdf5 and writer.role is Role.SAVES_WEIGHTS for writer in writers):
            yield add_argument(access.call, "objects_to_skip", code("[{m}.optimizer]", m=model))
        elif not any(writer.wrote_hdf5 for writer in writers):
            build = code("{m}.optimizer.build({m}.trainable_variables)", m=model)
            yield insert_before(access.call, build)


def _without(access: Access, *names: str) -> list[Edit]:
    return [drop_argument(found) for name in names if (found := access.call.argument(name))]


def _making_folder(writer: Access) -> Iterator[Edit]:
    module = module_of(writer.call.node)
    makers = (c for c in module.nodes(ast.Call) if last_name(c.func) in ("makedirs", "mkdir"))
    made = {s.text.rstrip("/") for c in makers for s in spellings(Value(_made_by(c)))}
    folders = {name.folder for name in writer.names} - made - {"", ".", "..", PLAIN}
    if not folders or any("://" in folder for folder in folders):
        return
    if not is_pure(writer.path) and not _only_builds_a_path(writer.path.node):
        raise Obstacle("rename it, and make its folder first, which save no longer does")
    if folders == {_opening_text(writer.path.node).rpartition("/")[0]}:
        make = code("$os.makedirs({folder}, exist_ok=True)", folder=Quoted(folders.pop()))
    else:
        template = "$pathlib.Path({path}).parent.mkdir(parents=True, exist_ok=True)"
        make = code(template, path=writer.path)
    yield insert_before(writer.call, make)


def _opening_text(path: ast.AST) -> str:
    """The literal that a path or its template starts with."""
    match path:
        case ast.Constant(value=str() as text):
            return text.replace("\\", "/")
        case ast.JoinedStr([first, *_]) | ast.BinOp(first) | ast.Call(ast.Attribute(first)):
            return _opening_text(first)
    return ""


def _made_by(call: ast.Call) -> ast.AST:
    return call.args[0] if call.args else getattr(call.func, "value", call)


def _only_builds_a_path(path: ast.AST) -> bool:
    return all(last_name(c.func) in ("join", "format", "str", "Path") for c in walk(path, ast.Call))


def _must_stay_hdf5(writer: Access, family: list[Access]) -> bool:
    readers = [access for access in family if access.role is Role.LOADS_WEIGHTS]
    if any(constant(reader.call.argument("by_name")) is True for reader in readers):
        return True
    project = module_of(writer.call.node).project
    files = (file for reader in readers for n in reader.names for file in files_named(n, project))
    return any(file.kind == "HDF5" for file in files)


def _as_whole_model(writer: Access) -> Plan:
    """`load_weights` still reads the old layout, which only `save` still writes."""
    taken = ".h5" if writer.is_callback else HDF5
    if not all(name.text.endswith(taken) for name in writer.names):
        raise Obstacle("its reader needs the old layout, so save the whole model to a .h5 file")
    if writer.is_callback:
        edits = [replace(writer.call.arguments["save_weights_only"], "False")]
    else:
        assert isinstance(writer.call.node.func, ast.Attribute)
        edits = [rename(writer.call.node.func, "save"), *_without(writer, "save_format", "options")]
        edits.append(add_argument(writer.call, "include_optimizer", "False"))
    step = "save the whole model under this name, which load_weights reads as before"
    return Plan(step, "each layer can give its configuration", edits)


def _is_served(writer: Access, family: list[Access]) -> bool:
    if writer.call.argument("signatures") or any(a.role is Role.SERVES for a in family):
        return True
    is_read = any(not access.writes for access in family)
    return not is_read and any(FOR_SERVING.search(name.text) for name in writer.names)


def _exported(writer: Access, family: list[Access]) -> Plan:
    model, signatures = writer.model, writer.call.argument("signatures")
    loaded = [use for a in family if a.role is Role.SERVES for use in uses(a.call.node)]
    if model is None or (not signatures and any(map(_reads_outputs_by_name, loaded))):
        raise Obstacle("write the SavedModel with model.export, whose output is named output_0")
    if signatures:
        arguments: list[Text] = [model, writer.path, keyword("signatures", signatures)]
        export = code("$tensorflow.saved_model.save({arguments})", arguments=arguments)
    else:
        export = code("{model}.export({path})", model=model, path=writer.path)
    called = [use for use in loaded if call_of(use) and dotted(use)]
    if called and signatures:
        raise Obstacle("write it with tf.saved_model.save, and call what is loaded by signature")
    edits = [replace(use, code("{loaded}.serve", loaded=use)) for use in called]
    readers = [access for access in family if access.role in (Role.LOADS_MODEL, Role.LOADS_WEIGHTS)]
    if not readers:
        edits.append(replace(writer.call, export))
    elif is_pure(model) and is_pure(writer.path) and sum(a.writes for a in family) == 1:
        edits += [appended(access.path, ".keras") for access in [writer, *readers]]
        edits += [*_without(writer, *LOST_KEYWORDS), insert_before(writer.call, export)]
    else:
        raise Obstacle("export it for serving, and save a .keras file for load_model")
    assumes = "what serves the model does not rely on the names of its inputs and outputs"
    return Plan("write the SavedModel with export", assumes, edits)


def _reads_outputs_by_name(loaded: ast.expr) -> bool:
    if getattr(parent(loaded), "attr", None) != "signatures":
        return False
    lookups = (
        s for s in walk(scope_of(loaded).node, ast.Subscript) if type(constant(s.slice)) is str
    )
    return any(isinstance(found.node, ast.Call) for s in lookups for found in origins(s.value))
