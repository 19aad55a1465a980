"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import tensorflow as tf


def _rows_summed(gradient):
    """An embedding's gradient with one row for each token, as optimizers had it before squaring."""
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    tokens, places = tf.unique(gradient.indices)
    rows = tf.math.unsorted_segment_sum(gradient.values, places, tf.size(tokens))
    return tf.IndexedSlices(rows, tokens, gradient.dense_shape)


def summed_gradients(pairs):
    """Sum the gradient rows of a repeated token, as optimizers did before squaring them."""
    return [(_rows_summed(gradient), variable) for gradient, variable in pairs]
