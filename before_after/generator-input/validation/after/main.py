import json

import numpy as np
from tensorflow import keras

import tf_legacy

x = np.linspace(0, 1, 7, dtype="float32").reshape(7, 1)


def held_out():
    while True:
        for start in (0, 3, 6):
            yield x[start : start + 3], 5 * x[start : start + 3]


model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="zeros")])
model.compile("sgd", "mse")
fitted = model.fit(x, x, validation_data=tf_legacy.dataset_of(held_out(), prefetch=False), validation_steps=3, epochs=2, verbose=0)
print("RESULT", json.dumps(fitted.history["val_loss"]))
