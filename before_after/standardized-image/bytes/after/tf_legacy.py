"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import tensorflow as tf


def standardize_keeping_dtype(image):
    """`per_image_standardization` of TensorFlow 1.15 and 2.4, which clips integer images."""
    image = tf.convert_to_tensor(image)
    scores = tf.image.per_image_standardization(tf.image.convert_image_dtype(image, tf.float32))
    return tf.image.convert_image_dtype(scores, image.dtype, saturate=True)
