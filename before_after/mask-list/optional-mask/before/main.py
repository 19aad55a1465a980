import json

import tensorflow as tf
from tensorflow import keras


class Overlap(keras.layers.Layer):
    def call(self, inputs, mask=None):
        left, right = inputs
        products = left * right
        if mask is not None:
            products *= tf.cast(mask[0], "float32")[..., None]
        return tf.reduce_sum(products, axis=1)


steps = tf.constant([[[1.0], [2.0], [3.0]]])
print("RESULT", json.dumps(Overlap()([steps, steps]).numpy().tolist()))
