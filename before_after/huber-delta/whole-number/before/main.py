import json

import numpy as np
from tensorflow import keras

loss = keras.losses.Huber(delta=1)
print("RESULT", json.dumps(float(loss(np.zeros((2, 1)), np.array([[0.5], [3.0]])))))
