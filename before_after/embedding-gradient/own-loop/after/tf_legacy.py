"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import tensorflow as tf


def dense_gradients(pairs):
    """Sum the gradient rows of a repeated token, as optimizers did before squaring them."""
    return [(g if g is None else tf.convert_to_tensor(g), variable) for g, variable in pairs]
