"""Pairs the logged values of two runs, whose names for one metric may differ."""

import re
from collections.abc import Iterator, Sequence

from codemods.verify.probe.matching import paired

SHORT_NAMES = {
    "learning_rate": "lr",
    "accuracy": "acc",
    "mean_absolute_percentage_error": "mape",
    "mean_squared_logarithmic_error": "msle",
    "mean_absolute_error": "mae",
    "mean_squared_error": "mse",
}
OPTIONAL = re.compile(r"lr|learning_rate|steps per epoch|batch size|metric .*")
"""Values that one side may lack without computing anything else."""


def paired_names(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """Each old name with its new one. A loss or an output is only ever paired by name."""
    pairs = paired(old, new, [str, _short, lambda n: re.sub(r"_\d+", "", _short(n)), _group])
    for place, name in enumerate(old):
        yield name, new[pairs[place]] if place in pairs else None


def _short(name: str) -> str:
    for long, short in SHORT_NAMES.items():
        name = name.replace(long, short)
    return name


def _group(name: str) -> tuple[bool, bool] | None:
    if OPTIONAL.fullmatch(name) or re.fullmatch(r"(val_)?loss|(output|loss|penalty)( \d+)?", name):
        return None
    return name.startswith("val_"), name.endswith("_loss")
