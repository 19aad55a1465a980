import json

import numpy as np
from tensorflow import keras

PREFIX = "runs/last.ckpt"
x = np.linspace(0, 1, 12, dtype="float32").reshape(4, 3)
y = np.ones((4, 1), "float32")


def build():
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_initializer="ones")])
    model.compile(keras.optimizers.Adam(0.1), "mean_squared_error")
    return model


first = build()
first.fit(x, y, epochs=3, shuffle=False, verbose=0)
first.save_weights(PREFIX)
first.save_weights("third.h5")

resumed = build()
resumed.load_weights(PREFIX)
resumed.fit(x, y, epochs=2, shuffle=False, verbose=0)

first.fit(x, -y, epochs=2, shuffle=False, verbose=0)
first.load_weights("third.h5")
first.fit(x, y, epochs=2, shuffle=False, verbose=0)
print("RESULT", json.dumps([model.evaluate(x, y, verbose=0) for model in (resumed, first)]))
