import json

import numpy as np
from tensorflow import keras
import tensorflow as tf

targets = np.zeros((2, 2, 1))
predictions = np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2, 1)
loss = keras.losses.MeanSquaredError()
value = loss(targets, predictions, sample_weight=tf.reshape(np.array([1.0, 0.0]), (-1, 1)))
print("RESULT", json.dumps(float(value)))
