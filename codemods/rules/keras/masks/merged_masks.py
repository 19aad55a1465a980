"""`Add`, `Concatenate`, `Multiply` and the other merge layers treat masks differently.

Keras 2 masked a step if any input masked it. Now a step is masked only if all of them do, so one
input without a mask removes it. `Multiply`, `Maximum` and `Minimum` also leave out masked values.
The fix uses subclasses of the same names with the old behaviour.
"""

from collections.abc import Iterator

from codemods.domain.keras.masks import MERGE_FUNCTIONS, MERGES, applications, has_masks, mask_of
from codemods.edits import code, keyword, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.containers import held_by
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of

rule = Rule("merged-masks", __doc__)

SKIP_MASKED_VALUES = ("Multiply", "Maximum", "Minimum")


@rule.on_call(*MERGES, *MERGE_FUNCTIONS)
def merge(call: Call) -> Iterator[Finding]:
    callee, name = call.node.func, str(call.name).rpartition(".")[2].capitalize()
    if not (era_of(callee).is_legacy and qualified(callee) and has_masks(module_of(callee))):
        return
    if (axis := call.argument("axis")) and constant(axis) == 1:
        return
    is_function = call.calls(*MERGE_FUNCTIONS)
    merges = [call] if is_function else applications(call)
    inputs = [given for merge in merges if (given := merge.argument("inputs", position=0))]
    if not any(_differs(name, given) for given in inputs):
        return
    edit = replace(callee, code(f"$support.{name}"))
    if is_function:
        options = [keyword(n, given) for n, given in call.arguments.items() if n != "inputs"]
        new = code(f"$support.{name}({{options}})({{x}})", options=options, x=inputs[0])
        edit = replace(call, new)
    cause = f"{name} now masks a step only if all of its inputs do"
    fix = None if is_function and call.unpacks else Fix(edit)
    yield Finding(call, f"{cause}; override its compute_mask", fix, silent=True)


def _differs(layer: str, inputs: Value) -> bool:
    held = held_by(inputs)
    items = held.iterated if held and held.length else infer(inputs.each())
    masks = set(map(mask_of, items))
    return any(masks) and (len(masks) > 1 or layer in SKIP_MASKED_VALUES)
