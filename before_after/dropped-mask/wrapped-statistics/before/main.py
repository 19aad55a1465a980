import json

import numpy as np
from tensorflow import keras

steps = keras.Input((3, 1))
norm = keras.layers.TimeDistributed(keras.layers.BatchNormalization())
model = keras.Model(steps, norm(keras.layers.Masking()(steps)))
x = np.array([[[1.0], [4.0], [0.0]], [[2.0], [0.0], [0.0]]])
print("RESULT", json.dumps(model(x, training=True).numpy().ravel().tolist()))
