import json

import numpy as np
from tensorflow import keras
from tensorflow.keras import layers


class Shift(layers.Layer):
    def build(self, input_shape):
        self.offset = self.add_weight(shape=(input_shape[-1],), initializer="ones", name="offset")

    def call(self, x):
        return x + self.offset


class Affine(layers.Layer):
    def __init__(self):
        super().__init__()
        self.gain = keras.Variable(0.5)
        self.shift = Shift()

    def call(self, x):
        return self.shift(self.gain * x)


model = keras.Sequential([keras.Input((2,)), Affine()])
model.compile(keras.optimizers.SGD(0.1), "mse")
model.train_on_batch(np.eye(2), np.zeros((2, 2)))
print("RESULT", json.dumps([weight.tolist() for weight in model.get_weights()]))
