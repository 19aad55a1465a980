"""Image functions whose results have changed."""

from typing import Any

import tensorflow as tf


def standardize_keeping_dtype(image: Any) -> Any:
    """`per_image_standardization` of TensorFlow 1.15 and 2.4, which clips integer images."""
    image = tf.convert_to_tensor(image)
    scores = tf.image.per_image_standardization(tf.image.convert_image_dtype(image, tf.float32))
    return tf.image.convert_image_dtype(scores, image.dtype, saturate=True)
