import json

import numpy as np
from tensorflow import keras

x = np.linspace(0, 1, 4).reshape(4, 1)
model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="ones")])
model.compile("sgd", "mse")
best = keras.callbacks.ModelCheckpoint("m.weights.h5", save_best_only=True, save_weights_only=True)
model.fit(x, 3 * x, epochs=5, validation_data=(x, x), validation_freq=2, callbacks=[best])
model.load_weights("m.weights.h5")
print("RESULT", json.dumps(model.get_weights()[0].tolist()))
