import json

import numpy as np
import tensorflow as tf
from tensorflow import keras

from tf_legacy import NestedRNN


class Sums(keras.layers.Layer):
    def __init__(self):
        super().__init__()
        self.state_size = [tf.TensorShape([2]), tf.TensorShape([2, 3])]

    def build(self, shapes):
        self.gain = self.add_weight(shape=(shapes[0][1],), initializer="ones")

    def call(self, inputs, states):
        sums = (states[0] + self.gain * inputs[0], states[1] / 2 + inputs[1])
        return sums, sums


rows, grids = keras.Input((None, 2)), keras.Input((None, 2, 3))
model = keras.Model([rows, grids], NestedRNN(Sums(), go_backwards=True)((rows, grids)))
model.compile("sgd", "mse", metrics=[["mae"]] * 2)
x = [np.arange(8.0).reshape(1, 4, 2), np.arange(24.0).reshape(1, 4, 2, 3)]
model.fit(x, [np.ones((1, 2)), np.ones((1, 2, 3))], verbose=0)
print("RESULT", json.dumps([output.tolist() for output in model.predict(x, verbose=0)]))
