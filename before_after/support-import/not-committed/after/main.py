import json

import numpy as np
from tensorflow import keras

import tf_legacy

gate = keras.layers.Activation(tf_legacy.keras2_hard_sigmoid)
print("RESULT", json.dumps(gate(np.array([-1.0, 0.5, 2.0])).numpy().tolist()))
