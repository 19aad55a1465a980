import json

import numpy as np
from tensorflow import keras

import tf_legacy

x, y = np.linspace(0, 1, 4).reshape(4, 1), np.array([0, 1, 1, 0])
trust = np.array([1.0, 0.5, 2.0, 1.0])
model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="ones")])
model.compile("sgd", "mse")
fitted = model.fit(x, y, sample_weight=tf_legacy.weights_by_class(y, {0: 0.5, 1: 3.0}, trust), epochs=2, verbose=0)
print("RESULT", json.dumps(fitted.history["loss"]))
