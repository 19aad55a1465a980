import json

import numpy as np
from tensorflow import keras
from tensorflow.keras import layers


class Block(layers.Layer):
    def __init__(self):
        super().__init__()
        self.normalize = layers.BatchNormalization()
        self.activate = layers.PReLU()

    def call(self, x):
        return self.activate(self.normalize(x))

    @property
    def weights(self):
        # Stored lists of weights have the trainable ones first.
        return sorted(super().weights, key=lambda weight: not weight.trainable)


model = keras.Sequential([keras.Input((1,)), Block()])
model.set_weights([np.array([value]) for value in (1.5, 0.1, 0.3, 2.0, 4.0)])
print("RESULT", json.dumps(model(np.array([[-1.0]])).numpy().tolist()))
