"""`fit` and its kin read a generator or a `Sequence` in another way.

| what | now |
| --- | --- |
| a generator for validation | gives its first two batches again in every epoch |
| a generator with `class_weight` | is refused |
| a generator that refills the same arrays | has its first batch overwritten by the second |
| batches of varying length or size | must have that of the first two, if those agree |
| a generator that ends | no longer stops training, and replays two batches in each later epoch |

The fix hands Keras a `tf.data.Dataset` of the same batches.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.model_inputs import has_open_axis
from codemods.domain.keras.batches import (
    batches_of,
    has_several_epochs,
    is_generator,
    own_sequence,
)
from codemods.domain.keras.outputs import items
from codemods.edits import Text, code, keyword, replace
from codemods.infer import infer
from codemods.infer.callees import callees
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import contains, enclosing, last_name, walk

rule = Rule("generator-input", __doc__)

REPLAYED = "a generator for validation now gives its first two batches again in every epoch"
WEIGHTED = "class_weight is no longer taken together with a generator"
REFILLED = "Keras now holds on to two batches, and this generator overwrites its arrays"
SIZED = "batches must now have the length and size of the first two"
SPENT = "once this generator has ended, each epoch now gets its first two batches again"
WRAPPERS = ("EpochsOf", "ExactEpochs", "endless")


@rule.on_method("keras.Model.fit", "keras.Model.evaluate", "keras.Model.predict")
def read_otherwise(call: Call) -> Iterator[Finding]:
    for role, steps in ("x", "steps_per_epoch"), ("validation_data", "validation_steps"):
        source = call.argument(role)
        if source is None or not era_of(call.node).is_legacy:
            continue
        origins, count = infer(source), call.argument(steps)
        generates = origins.may(is_generator)
        if generates and has_several_epochs(call) and (not count or constant(count) is None):
            if not call.unpacks:
                message = f"{SPENT}; make it endless, and pass {steps}"
                yield Finding(source, message, silent=True, training_only=True)
                continue
        is_sized = (generates or origins.may(is_own_sequence)) and may_vary(call, source)
        cause = SIZED if is_sized else None
        if generates:
            cause = generator_cause(call, role, source) or cause
        if cause:
            fix = as_dataset(call, source, is_sized, is_validation=role != "x")
            message, trains = f"{cause}; pass a tf.data.Dataset", call.method == "fit"
            silent, runs = cause != WEIGHTED, not is_sized
            yield Finding(source, message, fix, silent=silent, training_only=trains and runs)


def generator_cause(call: Call, role: str, source: Value) -> str | None:
    weights = call.argument("class_weight")
    if role == "validation_data" and has_several_epochs(call):
        return REPLAYED
    if role == "x" and weights and not must_be(weights, Kind.NONE | Kind.SEQUENCE | Kind.ARRAY):
        return WEIGHTED
    return REFILLED if any(map(is_refilled, batches_of(source))) else None


def is_own_sequence(made: Value) -> bool:
    call = as_call(made)
    if call and support_name(call.node.func) in WRAPPERS:
        return infer(call.written[0]).may(is_own_sequence)
    return own_sequence(made) is not None


def may_vary(call: Call, source: Value) -> bool:
    """Whether the model leaves a size open, or each batch is padded to a length of its own."""
    makers: list[ast.AST] = [cls for made in infer(source) if (cls := own_sequence(made))]
    makers += [frame.function for made in infer(source) if as_call(made) for frame in callees(made)]
    pads = (Call(c) for c in walk(makers, ast.Call) if last_name(c.func) == "pad_sequences")
    if any(pad.argument("maxlen", position=1) is None for pad in pads):
        return True
    return call.receiver is not None and has_open_axis(call.receiver)


def is_refilled(batch: Value) -> bool:
    """Whether it holds an array that is made before the loop, and written to inside it."""
    loop = enclosing(batch.node, ast.For, ast.While)
    parts = [part.node for whole in infer(batch) for part in items(whole)] if loop else []
    stores = (s for s in walk(loop or [], ast.Subscript) if isinstance(s.ctx, ast.Store))
    written = {s.value.id for s in stores if isinstance(s.value, ast.Name)}
    names = (part for part in parts if isinstance(part, ast.Name) and part.id in written)
    return any(loop and not any(contains(loop, d) for d in definitions(name)) for name in names)


def as_dataset(call: Call, source: Argument, any_size: bool, is_validation: bool) -> Fix | None:
    origins, shuffle = infer(source), call.argument("shuffle")
    batches: Text = source
    if not origins.must(lambda made: is_generator(made) or is_own_sequence(made)):
        return None
    if call.method == "fit" and not is_validation and origins.may(own_sequence):
        if not origins.must(own_sequence) or (shuffle and not is_pure(shuffle)):
            return None
        if not shuffle or constant(shuffle) is not False:
            order = [keyword("shuffle", shuffle)] if shuffle else []
            batches = code("$support.ExactEpochs({given})", given=[source, *order])
    given = [batches, *["any_size=True"] * any_size]
    # What is fetched ahead is lost when a validation ends.
    given += ["prefetch=False"] * (is_validation and origins.may(is_generator))
    helper = "dataset_of" if origins.must(is_generator) else "dataset_of_epochs"
    return Fix(replace(source, code(f"$support.{helper}({{given}})", given=given)))
