import json

import numpy as np
from tensorflow import keras

import tf_legacy

model = keras.Sequential([keras.Input((4,)), tf_legacy.RandomFourierFeatures(2)])
scale = model.layers[0].kernel_scale.numpy()
model.layers[0].unscaled_kernel.assign(np.arange(8.0).reshape(4, 2))
model.layers[0].bias.assign([0.5, 1.0])
print("RESULT", json.dumps([scale.tolist(), model.predict(np.eye(4), verbose=0).tolist()]))
