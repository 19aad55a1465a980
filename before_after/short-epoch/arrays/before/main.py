import json

import numpy as np
from tensorflow import keras

x = np.linspace(0, 1, 7, dtype="float32").reshape(7, 1)
model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="zeros")])
model.compile("sgd", "mse")
fitted = model.fit(x, x + 1, batch_size=2, steps_per_epoch=len(x) // 2, epochs=4, shuffle=False, verbose=0)
print("RESULT", json.dumps(fitted.history["loss"]))
