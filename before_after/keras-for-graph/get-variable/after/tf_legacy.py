"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import tensorflow as tf


def graph_regularizer(l1=0.0, l2=0.0):
    """Keras's L1 and L2 penalties. Those of Keras 3 reject TensorFlow 1's reference variables."""

    def regularize(weights):
        weights = tf.convert_to_tensor(weights)
        return l1 * tf.reduce_sum(tf.abs(weights)) + l2 * tf.reduce_sum(tf.square(weights))

    return regularize
