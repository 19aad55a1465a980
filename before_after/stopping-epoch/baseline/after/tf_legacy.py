"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


class LegacyEarlyStopping(keras.callbacks.EarlyStopping):
    """Restores the best weights only if it has stopped the training."""

    def on_epoch_end(self, epoch, logs=None):
        super().on_epoch_end(epoch, logs)
        if self.stopped_epoch and self.restore_best_weights:
            self.model.set_weights(self.best_weights)

    def on_train_end(self, logs=None):
        if self.stopped_epoch:
            super().on_train_end(logs)


class BaselineEarlyStopping(LegacyEarlyStopping):
    """Counts only a value that beats the baseline as progress, from the first epoch on."""

    def on_train_begin(self, logs=None):
        super().on_train_begin(logs)
        self.best = self.baseline

    def on_epoch_end(self, epoch, logs=None):
        super().on_epoch_end(epoch, logs)
        if self.wait >= max(self.patience, 1):
            self.model.stop_training = True
