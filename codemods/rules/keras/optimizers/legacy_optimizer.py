"""Some optimizers from before TensorFlow 2.11 take steps that no argument gives today.

RMSprop and Adagrad added epsilon outside the square root, which matters where gradients are small.
Nadam warmed its momentum up more slowly. `decay` worked together with callbacks that set the rate.
Momentum, Adamax, Adadelta, Ftrl and Nadam stepped only the rows of an embedding that a batch used.
The fix uses a subclass with the old arithmetic. So it does beside a large embedding, for the
reason that `embedding-gradient` gives.

`optimizers.legacy` held these same optimizers. Its others are simply replaced by today's.
The Nadam of 2.11 to 2.15 is only reported: its first steps depended on the number of variables.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.optimizers import BUILT_IN, NADAM_DIFFERS, Generation, Optimizer
from codemods.edits import code, drop_argument, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.indirect import IndirectCall
from codemods.infer.placement import is_lookup
from codemods.project.names import refers_to
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.tree import is_implied, walk

rule = Rule("legacy-optimizer", __doc__, training_only=True)


@rule.on_call(*BUILT_IN)
def old_steps(call: Call) -> Iterator[Finding]:
    if support_name(call.node.func) or is_exchanged(call):
        return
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
    written = (found.node for found in infer(call.at(func)) if not is_implied(found.node))
    names = [node for node in written if refers_to(node, call.name or "")]
    # Other rules no longer see the call once it is to the subclass, so they go first.
    is_ready = (names or is_lookup(func)) and not (
        optimizer.changed_defaults or optimizer.clips_globally or call.unpacks
    )
    places = [func] if refers_to(func, call.name or "") else names
    old = f"$support.{optimizer.old_class}"
    fix = Fix(*(replace(place, code(old)) for place in places))
    is_shared = isinstance(call, IndirectCall) and call.other_callees and not call.partials
    if not places or (is_shared and is_lookup(func)):  # The class is picked at run time.
        form = f"{old} if {{otherwise}} is $keras.optimizers.{kind} else {{otherwise}}"
        fix = Fix(replace(func, code(form, otherwise=func)))
    message = f"{kind} {optimizer.why_old_class}; use a subclass that still does"
    covers = [*places, *(k for k in call.node.keywords if k.arg == "schedule_decay")]
    yield Finding(call, message, fix if is_ready else None, covers=covers, silent=True)


def is_exchanged(call: Call) -> bool:
    tests = (choice.test for choice in walk(call.node.func, ast.IfExp))
    sides = (side for test in tests if isinstance(test, ast.Compare) for side in test.comparators)
    return any(refers_to(side, call.name or "") for side in sides)


@rule.on_call("keras.optimizers.Nadam")
def pace(call: Call) -> Iterator[Finding]:
    """This stands only where training need not be kept, since `old_steps` covers it otherwise."""
    given = call.argument("schedule_decay")
    if given and Optimizer.made_by(call).needs_old_class:
        message = "Nadam no longer takes schedule_decay; remove it"
        fix = Fix(drop_argument(given))
        yield Finding(given, message, fix, unless_covered=[call.node])
