"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import random

import keras
import numpy as np
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def shuffled_rows(x, validation_split=0.0):
    """A new order for the rows that are trained on. Those that `fit` holds out stay at the end."""
    count = keras.tree.flatten(x)[0].shape[0]
    trained = int(count * (1.0 - (validation_split or 0.0)))
    rows = list(range(trained))
    random.shuffle(rows)
    return np.array([*rows, *range(trained, count)])


def take_rows(data, rows):
    """These rows of an array, a tensor or a table, or of each in a list or dict."""
    if isinstance(data, dict):
        return {name: take_rows(part, rows) for name, part in data.items()}
    if isinstance(data, list | tuple):
        return type(data)(take_rows(part, rows) for part in data)
    if data is None:
        return data
    return tf.gather(data, rows) if tf.is_tensor(data) else getattr(data, "iloc", data)[rows]


class EndlessBatches(keras.utils.PyDataset):
    """Batches of arrays over and over, so that each epoch goes on where the last one stopped."""

    num_batches = None

    def __init__(self, x, y=None, sample_weight=None, batch_size=None, shuffle=True):
        super().__init__()
        self.x, self.y, self.sample_weight, self.shuffle = x, y, sample_weight, shuffle
        self._rows = np.arange(keras.tree.flatten(x)[0].shape[0])
        self.batch_size = batch_size or len(self._rows)

    def __getitem__(self, index):
        start = index % -(-len(self._rows) // self.batch_size) * self.batch_size
        if self.shuffle and start == 0:
            self._rows = shuffled_rows(self.x)
        data = keras.utils.pack_x_y_sample_weight([self.x], self.y, self.sample_weight)
        (x,), *rest = take_rows(data, self._rows[start : start + self.batch_size])
        return _as_batch((x, *rest))


def _as_batch(batch):
    """Tuples for lists, arrays of Keras's float type for floats, and no None for sample weights."""

    def converted(part):
        if isinstance(part, dict):
            return {name: converted(inner) for name, inner in part.items()}
        if isinstance(part, list | tuple) and not np.isscalar(keras.tree.flatten(part)[0]):
            return tuple(map(converted, part))
        if tf.is_tensor(part):
            return part
        array = np.array(part.toarray() if hasattr(part, "toarray") else part)
        return array.astype(keras.config.floatx()) if array.dtype.kind == "f" else array

    parts = batch if isinstance(batch, list | tuple) else [batch]
    return tuple(converted(p) for p in parts if any(v is not None for v in keras.tree.flatten(p)))
