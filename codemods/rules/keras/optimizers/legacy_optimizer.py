"""Some optimizers from before TensorFlow 2.11 take steps that no argument gives today.

RMSprop and Adagrad added epsilon outside the square root, which matters where gradients are small.
Nadam warmed its momentum up more slowly. `decay` worked together with callbacks that set the rate.
The fix uses a subclass with the old arithmetic, and tells `load_model` of it in other files.

`optimizers.legacy` held these same optimizers. Its others are simply replaced by today's.
The Nadam of 2.11 to 2.15 is only reported: its first steps depended on the number of variables.
"""

from collections.abc import Iterator

from codemods.domain.keras.optimizers import BUILT_IN, KINDS, NADAM_DIFFERS, Generation, Optimizer
from codemods.edits import Quoted, Text, add_argument, code, drop_argument, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, must_be
from codemods.project.names import refers_to
from codemods.project.support_code.marks import is_support_module
from codemods.rule import Finding, Fix, Note, Rule
from codemods.support import MODULE_NAME
from codemods.syntax.tree import module_of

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
    fix = Fix(*(replace(place, code(f"$support.Legacy{kind}")) for place in places))
    cause = optimizer.lost_arithmetic or "applied decay to a rate that other code can read and set"
    message = f"{kind} {cause}; use a subclass that still does"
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


@rule.on_call("keras.models.load_model")
def loads_without_the_class(call: Call) -> Iterator[Finding]:
    module, objects = module_of(call.node), call.argument("custom_objects")
    if constant(call.argument("compile")) is False or is_support_module(module.source):
        return
    project, entries = module.project, list[Text]()
    for name in (f"Legacy{kind}" for kind in KINDS):
        defining = (m for m in project.mentioning(name) if name in m.identifiers)
        homes = [m.path for m in defining if is_support_module(m.source)]
        if homes and not any(module.path in project.importers_of(home) for home in homes):
            entries.append(code(f"{{key}}: $support.{name}", key=Quoted(f"{MODULE_NAME}>{name}")))
    if not entries:
        return
    fix = None
    if objects is None and not call.unpacks:
        fix = Fix(add_argument(call, "custom_objects", code("{{{all}}}", all=entries)))
    elif objects and must_be(objects, Kind.DICT):
        fix = Fix(replace(objects, code("{{**{old}, {all}}}", old=objects, all=entries)))
    message = f"a saved model may name an optimizer of {MODULE_NAME}, which this file never imports"
    yield Finding(call, f"{message}; pass it in custom_objects", fix)
