import json

import keras
import numpy as np

import tf_legacy

x = np.linspace(-1, 1, 8).reshape(4, 2)
model = keras.Sequential([keras.layers.Dense(2, input_shape=(2,), kernel_initializer="ones")])
model.compile("sgd", tf_legacy.squared_hinge, metrics=[tf_legacy.hinge])
fitted = model.fit(x, np.eye(2)[[0, 1, 1, 0]], epochs=2, shuffle=False, verbose=0)
print("RESULT", json.dumps([*map(float, fitted.history["loss"] + fitted.history["hinge"])]))
