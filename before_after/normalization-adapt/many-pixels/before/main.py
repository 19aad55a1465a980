import json

import numpy as np
from tensorflow import keras

pixels = np.random.RandomState(0).randint(0, 256, (2000, 32, 32, 3))
images = pixels.astype("float32") / 255
scaler = keras.layers.Normalization()
scaler.adapt(images)
print("RESULT", json.dumps(scaler(images[0, 0, :2][None, None]).numpy().tolist()))
