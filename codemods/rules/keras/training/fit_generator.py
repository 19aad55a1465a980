"""`fit_generator`, `evaluate_generator` and `predict_generator` are gone.

`fit`, `evaluate` and `predict` take generators, but have their parameters in another order, so
arguments are passed by keyword. `workers` and its kin go: to load batches in parallel today, pass
them to the constructor of `keras.utils.Sequence`.
"""

from collections.abc import Iterator

from codemods.api.moves import keyword_changes
from codemods.domain.keras.model_calls import assumed_model, on_model
from codemods.edits import Edit, add_argument, code, drop_argument, name_argument, rename, replace
from codemods.infer.calls import Call
from codemods.infer.models.instances import MODEL
from codemods.infer.placement import is_pure
from codemods.infer.positions import hides_positions
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("fit-generator", __doc__)

# Keras 2.2 still took Keras 1's count of samples, and divided it where it could.
STEPS = '{samples} // getattr({batches}, "batch_size", 1)'


@rule.on_method(".fit_generator", ".evaluate_generator", ".predict_generator")
def generator_method(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    if call is None or call.method is None:
        return
    new = call.method.removesuffix("_generator")
    edits = [rename(call.node.func, new), *argument_edits(call)]  # type: ignore[arg-type]
    batches, samples = call.argument("generator"), call.argument("samples_per_epoch")
    if samples and batches:
        steps = code(STEPS, samples=samples, batches=batches)
        edits += [name_argument(samples, "steps_per_epoch"), replace(samples, steps)]
    if new != "fit" and not call.argument("verbose") and not call.unpacks:
        edits.append(add_argument(call, "verbose", "0"))
    can_fix = has_sure_positions(call) and (not samples or (batches and is_pure(batches)))
    doubt = f"the unpacked keywords are all ones that {new} takes" if call.unpacks else None
    fix = Fix(*edits, assumes=assumed_model(written) or doubt) if can_fix else None
    message = f"{call.method} is gone; call {new}, with keywords"
    yield Finding(call.node.func, message, fix, covers=call.node.keywords)


def has_sure_positions(call: Call) -> bool:
    """After Keras 2.2 a parameter was put in the middle, so from there on the era must be known."""
    added = call.argument("validation_freq" if call.method == "fit_generator" else "callbacks")
    is_dated = era_of(call.node).is_tf1 or era_of(call.node).since("2.0")
    is_standalone = str(call.name).startswith("keras.")
    is_open = added is not None and added.keyword is None and is_standalone and not is_dated
    return not (is_open or hides_positions(call))


def argument_edits(call: Call) -> Iterator[Edit]:
    changes = keyword_changes(f"{MODEL}.{call.method}")
    for name, argument in call.arguments.items():
        new = changes.get(name, name)
        if not new:
            yield drop_argument(argument)
        elif new != argument.keyword and (argument.keyword or new != "x"):
            yield name_argument(argument, new)
