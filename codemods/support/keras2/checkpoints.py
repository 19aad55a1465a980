"""What Keras 2 offered for saving weights as training goes on."""

from pathlib import Path
from typing import Any

import keras


class PeriodicCheckpoint(keras.callbacks.ModelCheckpoint):
    """A `ModelCheckpoint` that acts only after every `period` epochs."""

    def __init__(self, *args: Any, period: int = 1, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.period = period
        self.epochs_waited = 0

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.epochs_waited += 1
        if self.epochs_waited >= self.period:
            self.epochs_waited = 0
            super().on_epoch_end(epoch, logs)


def latest_weights(folder: Any) -> Any:
    """The weights file that was last written to a folder, or None."""
    files = Path(folder).glob("*.weights.h5")
    latest = max(files, key=lambda file: (file.stat().st_mtime_ns, file.name), default=None)
    return latest and str(latest)
