import json

import numpy as np
from tensorflow import keras

row = keras.Input((1,))
heads = [keras.layers.Dense(1, kernel_initializer="ones", name=name)(row) for name in "ab"]
model = keras.Model(row, heads)
model.compile("sgd", ["mse", "mae"], loss_weights=np.array([2.0, 0.5]))
x = np.array([[1.0], [2.0]])
print("RESULT", json.dumps(model.fit(x, [3 * x, -x], verbose=0).history["loss"]))
