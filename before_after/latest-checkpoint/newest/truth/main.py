import json

import numpy as np
import tensorflow as tf
from tensorflow import keras

x = np.linspace(0, 1, 12, dtype="float32").reshape(4, 3)
y = np.ones((4, 1), "float32")


def build():
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_initializer="ones")])
    model.compile(keras.optimizers.Adam(0.1), "mean_squared_error")
    return model


keep = keras.callbacks.ModelCheckpoint("runs/cp-{epoch:02d}.ckpt", save_weights_only=True)
build().fit(x, y, epochs=3, shuffle=False, verbose=0, callbacks=[keep])

model = build()
latest = tf.train.latest_checkpoint("runs")
if latest:
    model.load_weights(latest)
print("RESULT", json.dumps(model.evaluate(x, y, verbose=0)))
