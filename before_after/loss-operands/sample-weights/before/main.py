import json

import numpy as np
from tensorflow import keras

targets = np.zeros((2, 2, 1))
predictions = np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2, 1)
loss = keras.losses.MeanSquaredError()
value = loss(targets, predictions, sample_weight=np.array([1.0, 0.0]))
print("RESULT", json.dumps(float(value)))
