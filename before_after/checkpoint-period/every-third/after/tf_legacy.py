"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from typing import Any

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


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
