"""The callbacks of a `fit`, and those of their arguments that a few short epochs do not show."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Any

from .variables import is_library

SETTINGS = {
    "EarlyStopping": "monitor patience min_delta restore_best_weights baseline start_from_epoch",
    "ReduceLROnPlateau": "monitor patience min_delta factor cooldown min_lr",
    "ModelCheckpoint": "monitor save_best_only save_freq",
    "LearningRateScheduler": "",
    "TerminateOnNaN": "",
}
DEFAULTS = {"baseline": "none", "start_from_epoch": 0}
SEEN = "_tfmod_seen"


def kinds_of(callbacks: list[Any]) -> list[str]:
    """Keras's that steer training or choose a model, and `own` for any that might do as much."""
    kinds = []
    for callback in callbacks:
        is_own = not is_library(callback) or type(callback).__name__ == "LambdaCallback"
        kinds += [_kind(callback) or ("own" if is_own else "")]
    return sorted(filter(None, kinds))


def own_settings(callbacks: list[Any]) -> dict[str, Any]:
    """The numbers that the program's own callbacks hold before their first `fit`."""
    found = {}
    for callback in callbacks:
        if not (is_library(callback) or _kind(callback) or SEEN in vars(callback)):
            vars(callback)[SEEN] = True
            for name, value in vars(callback).items():
                is_number = isinstance(value, (int, float)) and not name.startswith("_")
                if is_number and "time" not in name and abs(value - time.time()) > 1e6:
                    found[f"{type(callback).__name__}'s {name}"] = float(value)
    return found


def library_settings(callbacks: list[Any]) -> dict[str, Any]:
    """Ask after `fit`, when Keras 3 has settled which way is better."""
    found: dict[str, Any] = {}
    kinds = list(map(_kind, callbacks))
    for place, (callback, kind) in enumerate(zip(callbacks, kinds)):
        count = kinds[: place + 1].count(kind)
        owner = kind if count == 1 else f"{kind} {count}"
        names = SETTINGS.get(kind, "").split()
        if kind == "ModelCheckpoint" and not callback.save_best_only:
            names.remove("monitor")
        for name in names:
            value = getattr(callback, name, None)
            found[f"{owner}'s {name}"] = _plain(
                name, DEFAULTS.get(name) if value is None else value
            )
        if "monitor" in names:
            with suppress(Exception):
                is_lower = bool(callback.monitor_op(0.0, 1e6))
                found[f"the best value for {owner}"] = "the lowest" if is_lower else "the highest"
    return {name: value for name, value in found.items() if value is not None}


def _kind(callback: Any) -> str:
    return next((cls.__name__ for cls in type(callback).__mro__ if cls.__name__ in SETTINGS), "")


def _plain(name: str, value: Any) -> Any:
    if name == "monitor" and value not in ("loss", "val_loss"):
        # The names of metrics change between versions.
        return "a val_ metric" if "val_" in str(value) else "a metric"
    if name == "save_freq" and value == "epoch":  # A port of `period` counts batches.
        return None
    if isinstance(value, str) or value is None:
        return value
    return abs(float(value)) if name == "min_delta" else float(value)
