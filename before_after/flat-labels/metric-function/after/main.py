import json

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers


def with_fixed_weights(model):
    shapes = [weight.shape for weight in model.get_weights()]
    model.set_weights([np.cos(np.arange(np.prod(shape))).reshape(shape) / 2 for shape in shapes])
    return model


def overlap(y_true, y_pred):
    """The score given to the positive samples."""
    # Flat labels would broadcast to a square.
    if len(y_true.shape) == 1 and len(y_pred.shape) == 2:
        y_true = tf.expand_dims(y_true, -1)
    y_true = tf.cast(y_true, y_pred.dtype)
    return tf.reduce_sum(y_true * y_pred)


model = with_fixed_weights(keras.Sequential([keras.Input((2,)), layers.Dense(1)]))
model.compile("sgd", "mse", metrics=[overlap])
scores = model.evaluate(np.arange(6.0).reshape(3, 2), np.array([1, 0, 1]), verbose=0)
print("RESULT", json.dumps(scores))
