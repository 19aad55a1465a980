"""Callbacks of Keras 2 that act differently today."""

from typing import Any

import keras


class LegacyEarlyStopping(keras.callbacks.EarlyStopping):
    """Restores the best weights only if it has stopped the training."""

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        super().on_epoch_end(epoch, logs)
        if self.stopped_epoch and self.restore_best_weights:
            self.model.set_weights(self.best_weights)

    def on_train_end(self, logs: Any = None) -> None:
        if self.stopped_epoch:
            super().on_train_end(logs)


class BaselineEarlyStopping(LegacyEarlyStopping):
    """Counts only a value that beats the baseline as progress, from the first epoch on."""

    def on_train_begin(self, logs: Any = None) -> None:
        super().on_train_begin(logs)
        self.best = self.baseline

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        super().on_epoch_end(epoch, logs)
        if self.wait >= max(self.patience, 1):
            self.model.stop_training = True
