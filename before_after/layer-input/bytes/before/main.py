import json

import numpy as np
from tensorflow import keras

image = np.array([[[0], [5]], [[10], [255]]], dtype="uint8")
small = keras.layers.Resizing(1, 1)(image)
print("RESULT", json.dumps(small.numpy().tolist()))
