"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


class PeriodicCheckpoint(keras.callbacks.ModelCheckpoint):
    """A `ModelCheckpoint` that acts only after every `period` epochs."""

    def __init__(self, *args, period=1, **kwargs):
        super().__init__(*args, **kwargs)
        self.period = period
        self.epochs_waited = 0

    def on_epoch_end(self, epoch, logs=None):
        self.epochs_waited += 1
        if self.epochs_waited >= self.period:
            self.epochs_waited = 0
            super().on_epoch_end(epoch, logs)
