"""What `tf.saved_model.save` writes for a Keras model can no longer be called once it is loaded.

`model.export` writes a SavedModel that has the model's function under the name `serve`.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.saving import Access, Role, accesses
from codemods.edits import code, replace
from codemods.infer.calls import Call
from codemods.infer.models.instances import MODEL, classes_of, is_instance
from codemods.infer.uses import uses
from codemods.project.classes import find_method
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, module_of

rule = Rule("saved-model-call", __doc__)

MESSAGE = "the loaded model can no longer be called; write it with model.export, and call .serve"
ASSUMES = "the loaded model is only called on inputs of the shape that the model was built for"


@rule.on_call("tensorflow.saved_model.save")
def called_later(call: Call) -> Iterator[Finding]:
    model, path = call.argument("obj"), call.argument("export_dir")
    if not (model and path and is_instance(model, MODEL)):
        return
    own = (cls for cls in classes_of(model) if isinstance(cls, ast.ClassDef))
    if any(find_method(cls, "__call__") or find_method(cls, "call") for cls in own):
        return  # A class may have made these a `tf.function`, which is saved.
    writer = Access(call, Role.SAVES_MODEL, path, model)
    project = module_of(call.node).project
    readers = (a for a in accesses(project) if a.call.calls("tensorflow.saved_model.load"))
    loaded = (use for reader in readers if reader.meets(writer) for use in uses(reader.call.node))
    if calls := [Call(node) for node in map(call_of, loaded) if node]:
        edits = [replace(c.node.func, code("{f}.serve", f=c.node.func)) for c in calls]
        export = replace(call, code("{model}.export({path})", model=model, path=path))
        is_plain = len(call.written) == 2 and all(len(c.written) == 1 for c in calls)
        yield Finding(call, MESSAGE, Fix(export, *edits, assumes=ASSUMES) if is_plain else None)
