"""What `convert` says of each file."""

from collections.abc import Iterator

from codemods.convert.conversion import Result
from codemods.report.paths import printable, shown
from codemods.report.text import counted

TRAINING = {
    "step": "So do the loss and the weights after one more step of training.",
    "loss": "So does the loss. The model is too large for a step of training to be compared.",
}


def conversion_text(result: Result) -> str:
    first, *rest = map(printable, _lines(result))
    return "\n  ".join([first, *rest])


def _lines(result: Result) -> Iterator[str]:
    old, new = shown(result.task.old.path), shown(result.task.new)
    runtimes = f"{result.old_runtime} and {result.new_runtime}"
    agreement = (
        f"The predictions of {runtimes} agree on {counted(result.batches, 'batch')}: "
        f"the largest error is {result.error:.1e} of the largest value."
    )
    if result.difference:
        yield f"{old} is not converted: {result.difference}."
        yield f"It was run on {runtimes}."
    elif result.training_difference:
        yield f"{old} is not converted: {result.training_difference}."
        yield agreement
        yield "--keep predictions converts it without its loss and optimizer."
    else:
        yield f"Converted {old} to {new}."
        yield agreement
        yield from [TRAINING[result.training]] if result.training else []
        if result.custom:
            yield f"Load it with custom_objects for {', '.join(result.custom)}."
    yield from result.notes
