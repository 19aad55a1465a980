"""Keras 3 takes the format from the file's name: `.keras` for a model, `.weights.h5` for weights.

`save`, `save_weights` and `ModelCheckpoint` raise on a SavedModel folder, a checkpoint prefix or a
plain `.h5` of weights, and a model loaded from `.h5` raises when it is trained on, or if it holds
an `Attention`, or operators or ops beside its layers. The fix renames the file at its writer, at
each reader in the project and in tests such as `os.path.exists`. It is unsafe, since programs
outside the project may know the old name.

What the old format did on the side is kept: folders are still made, and `load_weights` restores
the optimizer only where it used to. Weights that are loaded `by_name`, or whose `.h5` is already in
the project, keep their name and format. A SavedModel that is served or converted is written with
`export`.
"""

from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.constants import UNKNOWN, constant
from codemods.analysis.era import era_of
from codemods.analysis.model_calls import doubt_about
from codemods.analysis.saving import CHECKPOINT, SAVE_MODEL, Access, Role, access_at
from codemods.rule import Finding, Fix, Note, Rule
from codemods.rules.saving.formats import LOST_KEYWORDS, ending_needed, is_refused, plan_for
from codemods.rules.saving.renaming import Obstacle

rule = Rule("save-path", __doc__)


@rule.on_call(SAVE_MODEL, CHECKPOINT)
@rule.on_method(".save", ".save_weights")
def refused_name(call: Call) -> Iterator[Finding]:
    writer = access_at(call.node)
    if writer is None:
        return
    only = writer.call.argument("save_weights_only") if writer.is_callback else None
    if only and constant(only) is UNKNOWN:
        if era_of(call.node).is_legacy:
            step = "see that it ends in .weights.h5 with save_weights_only, and else in .keras"
            yield Finding(writer.path, f"Keras 3 raises unless the name suits the format; {step}")
    elif cause := is_refused(writer):
        yield refusal(writer, cause)
    elif any(name.is_open for name in writer.names) and era_of(call.node).is_legacy:
        # Old code seldom had the new ending for weights, while `.h5` models were common.
        is_likely = writer.role is Role.SAVES_WEIGHTS or writer.call.argument("save_format")
        kind = Finding if is_likely else Note
        step = f"see that it always ends in {ending_needed(writer)}"
        yield kind(writer.path, f"Keras 3 raises unless the name suits the format; {step}")


def refusal(writer: Access, cause: str) -> Finding:
    lost = [a.written for a in writer.call.written if a.keyword in LOST_KEYWORDS]
    try:
        plan = plan_for(writer)
    except Obstacle as obstacle:
        return Finding(writer.path, f"{cause}; {obstacle}", covers=lost)
    doubt = doubt_about(writer.call) if writer.call.method in ("save", "save_weights") else None
    assumes = ", and ".join(filter(None, [plan.assumes, doubt]))
    fix = Fix(*plan.edits, assumes=assumes)
    return Finding(writer.path, f"{cause}; {plan.step}", fix, covers=lost)
