import json

import numpy as np
from tensorflow import keras

from tf_legacy import BaselineEarlyStopping

model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="zeros")])
model.compile("sgd", "mse")
stop = BaselineEarlyStopping("loss", baseline=0.01, patience=2)
fitted = model.fit(np.ones((2, 1)), np.ones((2, 1)), epochs=5, callbacks=[stop], verbose=0)
print("RESULT", json.dumps(fitted.history["loss"]))
