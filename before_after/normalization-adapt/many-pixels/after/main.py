import json

import numpy as np
from tensorflow import keras
import tensorflow as tf

pixels = np.random.RandomState(0).randint(0, 256, (2000, 32, 32, 3))
images = pixels.astype("float32") / 255
scaler = keras.layers.Normalization()
# In batches, since one sum over a large array loses digits.
scaler.adapt(tf.data.Dataset.from_tensor_slices(images).batch(32))
print("RESULT", json.dumps(scaler(images[0, 0, :2][None, None]).numpy().tolist()))
