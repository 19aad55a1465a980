"""Pairs the logged values of two runs, whose names for one metric may differ."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from codemods.verify.probe.matching import paired

SHORT_NAMES = {
    "learning_rate": "lr",
    "accuracy": "acc",
    "mean_absolute_percentage_error": "mape",
    "mean_squared_logarithmic_error": "msle",
    "mean_absolute_error": "mae",
    "mean_squared_error": "mse",
}
OPTIONAL = re.compile(
    r"lr|learning_rate|penalty|batches|rows|batch size|metric .*|(?!val_loss).*_loss"
)
"""Values that one side may lack without computing anything else."""


def paired_names(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """Each old name with its new one. A loss or an output is only ever paired by name."""
    counts = [Counter(map(_group, names)) for names in (old, new)]

    def place_in_group(name: str) -> tuple[bool, bool] | None:
        """Keras 3 logs one loss for outputs that have no names, and it is that of none of them."""
        group = _group(name)
        return group if counts[0][group] == counts[1][group] or not name.endswith("_loss") else None

    keys: list[Callable[[str], object]] = [
        str,
        short_name,
        lambda n: re.sub(r"_\d+", "", short_name(n)),
        place_in_group,
    ]
    pairs = paired(old, new, keys)
    for place, name in enumerate(old):
        yield name, new[pairs[place]] if place in pairs else None


def short_name(name: str) -> str:
    for long, short in SHORT_NAMES.items():
        name = name.replace(long, short)
    return name


def _group(name: str) -> tuple[bool, bool] | None:
    if re.fullmatch(r"(val_)?loss|(output|loss|penalty)( \d+)?", name):
        return None
    if OPTIONAL.fullmatch(name) and not name.endswith("_loss"):
        return None
    return name.startswith("val_"), name.endswith("_loss")
