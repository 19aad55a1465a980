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
