import json

import numpy as np
from tensorflow import keras


class Harder(keras.utils.Sequence):
    level = 1

    def __len__(self):
        return 1

    def __getitem__(self, index):
        return np.ones((2, 1)), np.full((2, 1), float(self.level))

    def on_epoch_end(self):
        self.level += 1


model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="zeros")])
model.compile("sgd", "mse")
print("RESULT", json.dumps(model.fit(Harder(), epochs=2, verbose=0).history["loss"]))
