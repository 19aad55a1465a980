import json

import numpy as np
import tensorflow as tf
from tensorflow import keras


def worst_error(y_true, y_pred):
    return tf.reshape(tf.numpy_function(lambda a, b: np.abs(a - b).max(), [y_true, y_pred], tf.float32), [-1])


model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1, kernel_initializer="ones")])
# XLA, which is the default on a GPU, lacks numpy_function.
model.compile("sgd", "mse", metrics=[worst_error], jit_compile=False)
x, y = np.arange(6.0).reshape(3, 2), np.zeros((3, 1), "float32")
print("RESULT", json.dumps(model.evaluate(x, y, batch_size=2, verbose=0)))
