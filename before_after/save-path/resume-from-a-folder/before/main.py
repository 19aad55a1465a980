import json

import numpy as np
from tensorflow import keras

x, y = np.ones((4, 2), "float32"), np.zeros((4, 1), "float32")
model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1, kernel_initializer="ones")])
model.compile(keras.optimizers.Adam(0.1), "mean_squared_error")
model.fit(x, y, epochs=3, shuffle=False, verbose=0)
model.optimizer.learning_rate.assign(0.2)
model.save("trained")

resumed = keras.models.load_model("trained")
print("RESULT", json.dumps(resumed.fit(x, y, epochs=3, shuffle=False, verbose=0).history["loss"]))
