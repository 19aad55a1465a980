"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import random

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


class EpochsOf(keras.utils.PyDataset):
    """Takes `steps` batches for each epoch, starting afresh every time."""

    def __init__(self, batches, steps, shuffle=True):
        super().__init__()
        self.batches, self.steps, self.shuffle = batches, steps, shuffle
        self._pick()

    def _pick(self):
        self._order = list(range(len(self.batches)))
        if self.shuffle:
            random.shuffle(self._order)

    def __len__(self):
        return int(self.steps or len(self.batches))

    def __getitem__(self, index):
        return self.batches[self._order[index % len(self._order)]]

    def on_epoch_end(self):
        self.batches.on_epoch_end()
        self._pick()
