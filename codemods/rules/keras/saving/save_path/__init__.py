"""Keras 3 takes the format from the file's name: `.keras` for a model, `.weights.h5` for weights.

`save`, `save_weights` and `ModelCheckpoint` raise on a SavedModel folder, a checkpoint prefix or a
plain `.h5` of weights. A model loaded from `.h5` raises when it is trained on, or if it holds an
`Attention`, or operators or ops beside its layers. One loaded from a SavedModel had a fresh
optimizer, and now gets the saved state back.

The file keeps its name, since a glob, a test of existence or a shell script may know it. The call
goes to support code that writes the same kind of file as before, and so does each load that could
not read it. A SavedModel that the project only serves or converts is written with `export`.

The fix renames a file only if the program just reads back what it has written, and nothing else in
the project could spell the name. `docs/saved-models.md` has the conditions.
"""

from collections.abc import Iterator

from codemods.domain.keras import formats
from codemods.domain.keras.saving import LOADS, SAVES, Access, accesses_in, writers_of
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.rule import Finding, Note, Rule
from codemods.rules.keras.saving.save_path import keeping, renaming, serving
from codemods.rules.keras.saving.save_path.remedy import Remedy

rule = Rule("save-path", __doc__)

LOST_KEYWORDS = ("save_format", "options", "save_traces", "signatures")


@rule.on_module
def files(module: Module) -> Iterator[Finding]:
    for access in accesses_in(module, *SAVES, *LOADS):
        if not access.takes_any_name:
            yield from written(access) if access.writes else read(access)


def written(writer: Access) -> Iterator[Finding]:
    if cause := formats.refusal(writer):
        remedy = serving.remedy(writer) or renaming.remedy(writer) or keeping.remedy(writer)
    elif cause := formats.loss_in_hdf5(writer):
        by_hand = Remedy("end it in .keras, here and wherever the name is used")
        remedy = renaming.remedy(writer) or by_hand
    elif formats.is_trained_on(writer) and (renamed := renaming.remedy(writer)):
        cause, remedy = formats.UNTRAINABLE, renamed
    else:
        if writer.is_open and era_of(writer.call.node).is_legacy:
            yield Note(writer.path, f"{formats.UNSUITED}; see that it ends in .keras or .h5")
        return
    lost = [a.written for a in writer.call.written if a.keyword in LOST_KEYWORDS]
    yield Finding(writer.path, f"{cause}; {remedy.step}", remedy.fix, covers=lost)


def read(reader: Access) -> Iterator[Finding]:
    cause = formats.misreading(reader)
    if cause and not any(map(renaming.remedy, writers_of(reader))):
        remedy = keeping.remedy(reader)
        yield Finding(reader.path, f"{cause}; {remedy.step}", remedy.fix)
