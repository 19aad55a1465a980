"""How Keras 2 cut a `Sequence` into epochs."""

import random
from typing import Any

import keras


class EpochsOf(keras.utils.PyDataset):
    """Takes `steps` batches for each epoch, starting afresh every time."""

    def __init__(self, batches: Any, steps: int | None, shuffle: bool = True) -> None:
        super().__init__()
        self.batches, self.steps, self.shuffle = batches, steps, shuffle
        self._pick()

    def _pick(self) -> None:
        self._order = list(range(len(self.batches)))
        if self.shuffle:
            random.shuffle(self._order)

    def __len__(self) -> int:
        return int(self.steps or len(self.batches))

    def __getitem__(self, index: int) -> Any:
        return self.batches[self._order[index % len(self._order)]]

    def on_epoch_end(self) -> None:
        self.batches.on_epoch_end()
        self._pick()
