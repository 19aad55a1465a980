import json

import numpy as np
from tensorflow import keras


def scaler():
    return keras.Sequential([keras.Input((1,)), keras.layers.Normalization()])


heights = np.array([[150.0], [170.0], [190.0]], "float32")
model, twin = scaler(), scaler()
model.layers[0].adapt(heights)
twin.set_weights(model.get_weights())
print("RESULT", json.dumps(twin(heights).numpy().tolist()))
