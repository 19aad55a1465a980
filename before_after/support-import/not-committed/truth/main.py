import json

import numpy as np
from tensorflow import keras

gate = keras.layers.Activation("hard_sigmoid")
print("RESULT", json.dumps(gate(np.array([-1.0, 0.5, 2.0])).numpy().tolist()))
