"""Recurrent layers have other defaults for their gates.

| layer | old default | where |
| --- | --- | --- |
| `ConvLSTM1D`, `2D`, `3D` | `hard_sigmoid` gates | all of Keras 2 |
| `LSTM`, `GRU` and their cells | `hard_sigmoid` gates | Keras up to 2.2, and TensorFlow 1 |
| `GRU` and its cell | `reset_after=False` | Keras up to 2.3, and TensorFlow 1 |

TensorFlow 2 kept its first layers under `compat.v1.keras` and in the module `layers.recurrent`.
The fix writes the old defaults out, and passes the old `hard_sigmoid`, whose slope has changed too.
"""

import re
from collections.abc import Iterator

from codemods.domain.keras.standalone import is_standalone, is_standalone_before
from codemods.edits import Quoted, add_argument, code, replace
from codemods.infer.calls import Argument, Call
from codemods.infer.containers import held_by
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Note, Rule

rule = Rule("recurrent-defaults", __doc__)

GATES, RESET = "recurrent_activation", "reset_after"
OLD = {GATES: code("$support.keras2_hard_sigmoid"), RESET: code("False")}
CAUSES = {GATES: "the gates are sigmoid, not hard_sigmoid", RESET: "reset_after is True"}
GRUS = ("keras.layers.GRU", "keras.layers.GRUCell")
FIRST_LAYERS = re.compile(r"\.compat\.v1\.keras\.|\.layers\.recurrent\.")


@rule.on_call(*(f"keras.layers.ConvLSTM{rank}D" for rank in (1, 2, 3)))
def convolutional(call: Call) -> Iterator[Finding]:
    if era_of(call.node).is_legacy:
        yield from _written_out(call, [GATES])


@rule.on_call("keras.layers.LSTM", "keras.layers.LSTMCell", *GRUS)
def plain(call: Call) -> Iterator[Finding]:
    era, is_own_keras = era_of(call.node), str(call.name).startswith("keras.")
    reset = [RESET] if call.calls(*GRUS) else []
    if is_own_keras and is_standalone(call.node):
        gates = [GATES] if is_standalone_before(call.node, "2.3") else []
        is_certain = era.keras or era.before("1.14")
        yield from _written_out(call, gates + reset, None if is_certain else "Keras was before 2.3")
    elif era.is_tf1 or (not era.is_current and FIRST_LAYERS.search(str(call.name))):
        yield from _written_out(call, [GATES, *reset])
    elif is_own_keras and era.is_legacy and not era.since("2.0") and not era.keras:
        if call.argument(GATES) is None:
            step = "if this was written for it, pin that Keras or pass --from 1.15"
            yield Note(call, f"Keras 2.2 had other gates by default; {step}")


def _written_out(call: Call, changed: list[str], assumes: str | None = None) -> Iterator[Finding]:
    unpacked = [Argument(call, keyword) for keyword in call.keywords if keyword.arg is None]
    given = {name for held in map(held_by, unpacked) if held for name in held.sure}
    missing = [name for name in changed if name not in given and name not in call.arguments]
    if not missing:
        return
    edits = [add_argument(call, name, OLD[name]) for name in missing]
    if unpacked:
        # The options may yet hold the parameter, so they come last and win.
        options = unpacked[0]
        pairs = [code("{key}: {old}", key=Quoted(name), old=OLD[name]) for name in missing]
        edits = [replace(options, code("{{{pairs}, **{options}}}", pairs=pairs, options=options))]
    cause = f"by default now {' and '.join(CAUSES[name] for name in missing)}"
    fix = None if unpacked[1:] else Fix(*edits, assumes=assumes if GATES in missing else None)
    yield Finding(call, f"{cause}; pass the old {' and '.join(missing)}", fix, silent=True)
