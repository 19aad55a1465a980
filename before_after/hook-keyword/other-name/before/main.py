import json

import numpy as np
from tensorflow import keras


class Curve(keras.callbacks.Callback):
    losses = []

    def on_train_batch_end(self, batch, scores=None):
        self.losses.append(scores["loss"])


model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="zeros")])
model.compile("sgd", "mse")
model.fit(np.ones((2, 1)), np.ones((2, 1)), batch_size=1, callbacks=[Curve()], verbose=0)
print("RESULT", json.dumps(Curve.losses))
