import json

import numpy as np
from tensorflow import keras

x = np.linspace(0, 1, 5)
model = keras.Sequential([keras.Input(shape=(1,)), keras.layers.Dense(1, kernel_initializer="ones")])
model.compile("sgd", "mse")
print("RESULT", json.dumps(model.fit(x[:, None], 3 * x, epochs=2, verbose=0).history["loss"]))
