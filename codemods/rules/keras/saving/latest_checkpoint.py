"""`tf.train.latest_checkpoint` does not see the weights files that Keras 3 writes.

It returns None, so a program that tests the result starts from scratch without a word. Where the
project saves `.weights.h5` files and the result goes to `load_weights`, the fix takes the folder's
newest one. Weights that keep a checkpoint's name, as `save-path` leaves them, are still found.
"""

from collections.abc import Iterator

from codemods.domain.keras.saving import Role, accesses
from codemods.edits import code, name_argument, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of

rule = Rule("latest-checkpoint", __doc__)


@rule.on_call("tensorflow.train.latest_checkpoint")
def given_to_load_weights(call: Call) -> Iterator[Finding]:
    home = module_of(call.node)
    if not home.project.mentioning("load_weights", near=home):
        return
    everyone = accesses(home.project)
    readers = (a for a in everyone if a.role is Role.LOADS_WEIGHTS)
    if not any(found.node is call.node for reader in readers for found in infer(reader.path)):
        return
    writers = [access for access in everyone if access.role is Role.SAVES_WEIGHTS]
    writes_files = any(writer.ends_in(".weights.h5") for writer in writers)
    writes_checkpoints = not all(writer.wrote_hdf5 for writer in writers)
    if writes_checkpoints and not writes_files:
        return
    cause, folder = "load_weights no longer reads checkpoints", call.argument("checkpoint_dir")
    if folder and len(call.written) == 1 and writes_files and not writes_checkpoints:
        edits = [replace(call.node.func, code("$support.latest_weights"))]
        edits += [name_argument(folder, "folder")] if folder.keyword else []
        fix = Fix(*edits, assumes="the folder's weights are .weights.h5 files")
        yield Finding(call, f"{cause}; take the newest .weights.h5 file", fix, silent=True)
    else:
        yield Finding(call, f"{cause}; run `tfmod convert` on the old ones, and load the result")
