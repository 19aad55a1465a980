import json

import keras
import numpy as np

x = np.linspace(-1, 1, 8).reshape(4, 2)
model = keras.Sequential([keras.layers.Dense(2, input_shape=(2,), kernel_initializer="ones")])
model.compile("sgd", "squared_hinge", metrics=[keras.metrics.hinge])
fitted = model.fit(x, np.eye(2)[[0, 1, 1, 0]], epochs=2, shuffle=False, verbose=0)
print("RESULT", json.dumps([*map(float, fitted.history["loss"] + fitted.history["hinge"])]))
