"""Gives a file today's ending, where every reader of its name is known."""

import re
from collections.abc import Iterator

from codemods.domain.keras.formats import is_either, wrote_saved_model
from codemods.domain.keras.model_calls import assumed_model, calls_on
from codemods.domain.keras.saving import Access, Role, accesses, resumes_training, sharing_a_name
from codemods.domain.keras.wiring import parts_of
from codemods.edits import Edit, Quoted, add_argument, code, insert_before, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.placement import is_pure, runs_once_per_statement
from codemods.project.queries import memoized
from codemods.rule import Fix
from codemods.rules.keras.saving.save_path.keeping import can_hand_over
from codemods.rules.keras.saving.save_path.readers import literals_if_all_known
from codemods.rules.keras.saving.save_path.remedy import Remedy, without
from codemods.syntax.tree import module_of

ENDINGS = {Role.SAVES_MODEL: ".keras", Role.SAVES_WEIGHTS: ".weights.h5"}
READERS = {Role.SAVES_MODEL: Role.LOADS_MODEL, Role.SAVES_WEIGHTS: Role.LOADS_WEIGHTS}
OLD_ENDING = re.compile(r"(\.(h5|hdf5|tf|keras)|/)$")
ASSUMES = "nothing outside the project relies on the file's name or format"


@memoized
def remedy(writer: Access) -> Remedy | None:
    family, ending = sharing_a_name(writer), ENDINGS[writer.role]
    if writer not in family or not all(_is_simple(access, writer) for access in family):
        return None
    literals = literals_if_all_known(family)
    if not literals:
        return None
    name, *others = {OLD_ENDING.sub("", str(literal.value)) + ending for literal in literals}
    if others or _is_taken(name, writer):
        return None
    edits = [replace(literal, Quoted(name)) for literal in literals]
    edits += [edit for access in family for edit in _side_effects(access, writer, name)]
    doubt = assumed_model(writer.call) if writer.call.method in ("save", "save_weights") else None
    fix = Fix(*edits, assumes=", and ".join(filter(None, [ASSUMES, doubt])))
    return Remedy(f"end it in {ending}, here and wherever it is read", fix)


def _is_simple(access: Access, writer: Access) -> bool:
    """Whether the call works as it did once the name has changed."""
    call = access.call
    if access.role not in (writer.role, READERS[writer.role]) or access.takes_any_name:
        return False
    if access.writes:
        is_alike = access.wrote_hdf5 == writer.wrote_hdf5 and not is_either(access)
        is_plain = is_alike and not call.argument("include_optimizer", "signatures")
    else:
        starts_afresh = wrote_saved_model(writer) and resumes_training(access)
        is_plain = not (
            starts_afresh or call.argument("by_name") or _has_other_classes(access, writer)
        ) and is_pure(call.node.func)
    is_direct = can_hand_over(access) and not call.unpacks
    return is_plain and is_direct and runs_once_per_statement(call.node)


def _is_taken(name: str, writer: Access) -> bool:
    """Whether another file has this name, or may be given it."""
    stem = name.removesuffix(ENDINGS[writer.role])
    others = set(accesses(module_of(writer.call.node).project)) - set(sharing_a_name(writer))
    alike = (a for a in others if a.role in (writer.role, READERS[writer.role]))
    texts = (spelling.text for access in alike for spelling in access.names)
    return any(text == name or OLD_ENDING.sub("", text) == stem for text in texts)


def _side_effects(access: Access, writer: Access, name: str) -> Iterator[Edit]:
    """Keep what the old format did besides holding the weights."""
    model, folder = access.model, name.rpartition("/")[0]
    if access.writes:
        yield from without(access, "save_format", "options", "save_traces")
        made_folder = access.role is Role.SAVES_MODEL or not access.wrote_hdf5
        if made_folder and folder not in ("", ".") and not access.is_callback:
            make = code("$os.makedirs({folder}, exist_ok=True)", folder=Quoted(folder))
            yield insert_before(access.call, make)
    elif access.role is Role.LOADS_WEIGHTS and model and resumes_training(access):
        if not calls_on(model, "compile"):
            return
        if writer.wrote_hdf5:
            yield add_argument(access.call, "objects_to_skip", code("[{m}.optimizer]", m=model))
        else:
            build = code("{m}.optimizer.build({m}.trainable_variables)", m=model)
            yield insert_before(access.call, build)


def _has_other_classes(reader: Access, writer: Access) -> bool:
    """`.weights.h5` files a layer under its class, where the old file went by the order."""
    if reader.role is not Role.LOADS_WEIGHTS or not (reader.model and writer.model):
        return False
    own = [set(map(project_class, parts_of(model))) for model in (reader.model, writer.model)]
    return own[0] != own[1] and not infer(reader.model).unknown and not infer(writer.model).unknown
