"""`tf.train.latest_checkpoint` does not see the weights files that Keras 3 writes.

It returns None, so a program that tests the result starts from scratch without a word. Where the
result goes to `load_weights`, the fix takes the folder's newest `.weights.h5` file.
"""

from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.origins import origins
from codemods.analysis.saving import Role, accesses
from codemods.analysis.tree import module_of
from codemods.edits import code, name_argument, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("latest-checkpoint", __doc__)


@rule.on_call("tensorflow.train.latest_checkpoint")
def given_to_load_weights(call: Call) -> Iterator[Finding]:
    project = module_of(call.node).project
    everyone = accesses(project) if project.mentioning("load_weights") else []
    paths = (access.path for access in everyone if access.role is Role.LOADS_WEIGHTS)
    if not any(found.node is call.node for path in paths for found in origins(path)):
        return
    cause, folder = "load_weights no longer reads checkpoints", call.argument("checkpoint_dir")
    if folder and len(call.written) == 1 and any(a.role is Role.SAVES_WEIGHTS for a in everyone):
        edits = [replace(call.node.func, code("$support.latest_weights"))]
        edits += [name_argument(folder, "folder")] if folder.keyword else []
        fix = Fix(*edits, assumes="the folder's weights are written anew, as .weights.h5 files")
        yield Finding(call, f"{cause}; take the newest .weights.h5 file", fix, silent=True)
    else:
        yield Finding(call, f"{cause}; carry the weights over as docs/saved-models.md shows")
