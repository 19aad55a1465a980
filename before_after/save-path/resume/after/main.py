import json
import os

import numpy as np
from tensorflow import keras

import tf_legacy

PREFIX = "runs/last.ckpt"
x = np.linspace(0, 1, 12, dtype="float32").reshape(4, 3)
y = np.ones((4, 1), "float32")


def build():
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_initializer="ones")])
    model.compile(keras.optimizers.Adam(0.1), "mean_squared_error")
    return model


first = build()
first.fit(x, y, epochs=3, shuffle=False, verbose=0)
tf_legacy.save_weights(first, PREFIX)
first.save_weights("weights.weights.h5")

resumed = build()
if os.path.exists(PREFIX + ".index"):
    tf_legacy.load_weights(resumed, PREFIX)
resumed.fit(x, y, epochs=2, shuffle=False, verbose=0)

first.fit(x, -y, epochs=2, shuffle=False, verbose=0)
first.load_weights("weights.weights.h5", objects_to_skip=[first.optimizer])
first.fit(x, y, epochs=2, shuffle=False, verbose=0)
print("RESULT", json.dumps([model.evaluate(x, y, verbose=0) for model in (resumed, first)]))
