import json

import keras
import numpy as np
from keras import layers


class Scale(layers.Layer):
    def build(self, input_shape):
        self.gamma = self.add_weight(shape=(input_shape[-1],), initializer="ones", name="gamma")

    def call(self, x):
        return x * self.gamma


features = keras.Input((2,))
model = keras.Model(features, Scale()(features))
model.compile(keras.optimizers.SGD(0.1), "mse")
model.train_on_batch(np.eye(2), np.zeros((2, 2)))
print("RESULT", json.dumps(model.get_weights()[0].tolist()))
