"""Under `--keep predictions`, sets aside what differs in training alone.

Every step starts from the recorded weights, so what is predicted after training still compares.
"""

import re

from codemods.verify.compare import Comparison
from codemods.verify.measures import Measure
from codemods.verify.probe.trace import FORWARD, Trace

TRAINING_STEPS = ("fit", "batch", "epoch", "train_on_batch", "gradient")
TRAINING_DIFFERS = "which is allowed as only predictions are kept"
LOSS = re.compile(r"(.*_)?loss( \d+)?|penalty( \d+)?")
"""A loss includes the penalties, which may follow today's defaults."""


def set_training_aside(comparison: Comparison, old: Trace) -> None:
    drawn = {weight.key for weight in old.weights if weight.law}
    first_trained = min((plan.step for plan in old.plans if plan.line), default=len(old.steps))

    def trains(place: int) -> bool:
        step = old.steps[place]
        if step.kind in ("run", "function"):
            return place >= first_trained and step.before != step.after
        return step.kind in TRAINING_STEPS

    def is_training(measure: Measure) -> bool:
        if measure.subject == "start":
            return measure.key in drawn
        if measure.subject == "plan":
            return not measure.name.startswith("the epsilon beside")
        is_loss = measure.subject == "value" and bool(LOSS.fullmatch(measure.name))
        return is_loss or trains(measure.step)

    def is_output(measure: Measure) -> bool:
        kind = old.steps[measure.step].kind
        return measure.subject == "value" and kind.startswith((FORWARD, "run", "function"))

    differing = [measure for measure in comparison.differences if is_training(measure)]
    if not differing:
        return
    kept = [measure for measure in comparison.measures if not is_training(measure)]
    first, values = differing[0], [m for m in differing if m.subject == "value"]
    comparison.gaps.append(f"training differs, first in {first.name}, {TRAINING_DIFFERS}")
    if not values:  # Then the losses still show that the model computes the same.
        kept = [m for m in comparison.measures if m.subject == "value" or not is_training(m)]
    elif not any(map(is_output, kept)):
        comparison.doubts.append(
            f"{values[0].name} differs, and the program predicts nothing that would show whether "
            "only training is the cause; verify a command that calls predict"
        )
    comparison.measures = kept
