"""TensorFlow 1's summaries in a program that runs eagerly."""

from typing import Any

import tensorflow as tf


def file_writer(*args: Any, **kwargs: Any) -> Any:
    """A `summary.FileWriter`, which refuses to open while eager execution is on."""
    with tf.Graph().as_default():
        return tf.compat.v1.summary.FileWriter(*args, **kwargs)
