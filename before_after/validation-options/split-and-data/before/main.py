import json

import numpy as np
from tensorflow import keras

x = np.linspace(0, 1, 8).reshape(8, 1)
model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="ones")])
model.compile("sgd", "mse")
fitted = model.fit(x, 3 * x, validation_split=0.25, validation_data=(x, x), verbose=0)
print("RESULT", json.dumps(fitted.history))
