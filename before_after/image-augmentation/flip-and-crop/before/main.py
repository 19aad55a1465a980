import json

import numpy as np
from tensorflow import keras

images = np.tile(np.arange(16.0).reshape(1, 4, 4, 1), (200, 1, 1, 1))
flipped = keras.layers.RandomFlip()(images, training=True)
cropped = keras.layers.RandomCrop(2, 2)(images[:1], training=False)
corners = sorted(set(flipped[:, 0, 0, 0].numpy().tolist()))
print("RESULT", json.dumps([corners, cropped.numpy().tolist()]))
