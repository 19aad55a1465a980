import json

import numpy as np
from tensorflow import keras

model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1, kernel_initializer="ones")])
model.compile("sgd", "mse", metrics=["mae"])
# metrics=[] drops the metrics of the earlier compile.
model.compile("sgd", "mape", metrics=[])
print("RESULT", json.dumps(model.evaluate(np.eye(2), np.array([[3.0], [0.5]]), verbose=0)))
