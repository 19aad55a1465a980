"""A SavedModel that the project serves or converts stays one."""

import ast

from codemods.domain.keras.saving import Access, Role, sharing_a_name
from codemods.edits import Text, code, keyword, replace
from codemods.infer import infer
from codemods.infer.constants import constant
from codemods.infer.uses import uses
from codemods.rule import Fix
from codemods.rules.keras.saving.save_path import keeping
from codemods.rules.keras.saving.save_path.remedy import Remedy
from codemods.syntax.tree import call_of, dotted, parent, scope_of, walk


def remedy(writer: Access) -> Remedy | None:
    readers = [access for access in sharing_a_name(writer) if not access.writes]
    servers = [reader for reader in readers if reader.role is Role.SERVES]
    signatures = writer.call.argument("signatures")
    if writer.role is not Role.SAVES_MODEL or writer.wrote_hdf5 or not (servers or signatures):
        return None
    loaded = [use for server in servers for use in uses(server.call.node)]
    called = [use for use in loaded if call_of(use) and dotted(use)]
    edits = [replace(use, code("{loaded}.serve", loaded=use)) for use in called]
    model = writer.model if readers == servers and not writer.call.unpacks else None
    if signatures and (called or model is None):
        return Remedy("write it with tf.saved_model.save, and a .keras file for load_model")
    if signatures and model:
        arguments: list[Text] = [model, writer.path, keyword("signatures", signatures)]
        export = code("$tensorflow.saved_model.save({arguments})", arguments=arguments)
        edits.append(replace(writer.call, export))
    elif any(map(_reads_outputs_by_name, loaded)) or not keeping.can_hand_over(writer):
        return Remedy("write the SavedModel with model.export, whose output is named output_0")
    elif model:
        export = code("{model}.export({path})", model=model, path=writer.path)
        edits.append(replace(writer.call, export))
    else:
        edits += keeping.handed_over(writer)
    assumes = ", and ".join(keeping.assumed(writer))
    return Remedy("write the SavedModel with export", Fix(*edits, assumes=assumes))


def _reads_outputs_by_name(loaded: ast.expr) -> bool:
    if getattr(parent(loaded), "attr", None) != "signatures":
        return False
    lookups = (
        s for s in walk(scope_of(loaded).node, ast.Subscript) if type(constant(s.slice)) is str
    )
    return any(isinstance(found.node, ast.Call) for s in lookups for found in infer(s.value))
