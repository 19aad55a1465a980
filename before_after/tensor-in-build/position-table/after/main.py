import json

import numpy as np
import tensorflow as tf
from tensorflow import keras


class Positions(keras.layers.Layer):
    @tf.init_scope()
    def build(self, shape):
        self.table = tf.sin(tf.range(shape[-1], dtype="float32"))

    def call(self, x):
        return x + self.table


class Block(keras.layers.Layer):
    def __init__(self):
        super().__init__()
        self.positions = Positions()

    def call(self, x):
        return 2 * self.positions(x)


row = keras.Input((3,))
model = keras.Model(row, Block()(row))
print("RESULT", json.dumps(model(np.ones((1, 3))).numpy().tolist()))
