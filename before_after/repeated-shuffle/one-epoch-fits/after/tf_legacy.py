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
