import json

import numpy as np
from tensorflow import keras

dense = keras.layers.Dense(1, kernel_initializer="ones", kernel_regularizer="l2")
model = keras.Sequential([keras.Input((2,)), dense])
x, y = np.ones((4, 2)), np.zeros((4, 1))
model.compile("sgd", "mse")
first = model.fit(x, y, verbose=0).history["loss"]
model.compile("sgd")
print("RESULT", json.dumps(first + model.fit(x, y, verbose=0).history["loss"]))
