"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import tensorflow as tf


def with_autograph(function):
    """Lets `if`, `while` and `for` work on tensors, as Keras 2 did in layers and losses."""
    autograph = tf.__internal__.autograph
    return autograph.tf_convert(function, autograph.control_status_ctx())
