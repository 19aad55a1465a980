import json

import numpy as np
from tensorflow import keras
from tensorflow.keras import layers


class Standardizer(keras.Model):
    def __init__(self):
        super().__init__()
        self.normalize = layers.BatchNormalization(momentum=0.6)

    # Unless call names training, fit runs the layers as in inference.
    def call(self, features, training=None):
        return self.normalize(features)


model = Standardizer()
model.compile("sgd", "mse")
x = np.arange(8.0).reshape(4, 2)
model.fit(x, np.ones((4, 2)), verbose=0)
print("RESULT", json.dumps(model.normalize.moving_mean.numpy().tolist()))
