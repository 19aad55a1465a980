"""Some optimizers from before TensorFlow 2.11 take steps that no argument gives today.

RMSprop and Adagrad added epsilon outside the square root, which matters where gradients are small.
Nadam warmed its momentum up more slowly. `decay` worked together with callbacks that set the rate.
The fix uses a subclass with the old arithmetic. So it does beside a large embedding, for the
reason that `embedding-gradient` gives.

`optimizers.legacy` held these same optimizers. Its others are simply replaced by today's.
The Nadam of 2.11 to 2.15 is only reported: its first steps depended on the number of variables.
"""

from collections.abc import Iterator

from codemods.domain.keras.optimizers import BUILT_IN, NADAM_DIFFERS, Generation, Optimizer
from codemods.edits import code, drop_argument, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.project.names import refers_to
from codemods.rule import Finding, Fix, Note, Rule

rule = Rule("legacy-optimizer", __doc__, training_only=True)


@rule.on_call(*BUILT_IN)
def old_steps(call: Call) -> Iterator[Finding]:
    optimizer = Optimizer.made_by(call)
    kind, is_third = optimizer.kind, optimizer.generation is Generation.THIRD
    if not optimizer.needs_old_class:
        if kind == "Nadam" and is_third:
            yield Finding(call, NADAM_DIFFERS, silent=True)
        elif optimizer.old_arithmetic and optimizer.era.is_legacy and not is_third:
            cause = f"before TensorFlow 2.11, {kind} {optimizer.old_arithmetic}"
            yield Note(call, f"{cause}; if the code is that old, say so with --from")
        return
    func = call.node.func
    names = [found.node for found in infer(call.at(func)) if refers_to(found.node, call.name or "")]
    # Other rules no longer see the call once it is to the subclass, so they go first.
    is_ready = names and not (
        optimizer.changed_defaults or optimizer.clips_globally or call.unpacks
    )
    places = [func] if refers_to(func, call.name or "") else names
    fix = Fix(*(replace(place, code(f"$support.{optimizer.old_class}")) for place in places))
    message = f"{kind} {optimizer.why_old_class}; use a subclass that still does"
    covers = [*places, *(k for k in call.node.keywords if k.arg == "schedule_decay")]
    yield Finding(call, message, fix if is_ready else None, covers=covers, silent=True)


@rule.on_call("keras.optimizers.Nadam")
def pace(call: Call) -> Iterator[Finding]:
    """This stands only where training need not be kept, since `old_steps` covers it otherwise."""
    given = call.argument("schedule_decay")
    if given and Optimizer.made_by(call).needs_old_class:
        message = "Nadam no longer takes schedule_decay; remove it"
        fix = Fix(drop_argument(given))
        yield Finding(given, message, fix, unless_covered=[call.node.func])
