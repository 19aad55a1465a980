import json

import numpy as np
from tensorflow import keras

base = keras.Sequential([keras.Input((2,)), keras.layers.BatchNormalization()])
base.trainable = False
inputs = keras.Input((2,))
features = base(inputs, training=False)
model = keras.Model(inputs, keras.layers.BatchNormalization()(features))
model.compile("sgd", "mse")
x = np.array([[1.0, 2.0], [3.0, 8.0]])
print("RESULT", json.dumps(float(model.train_on_batch(x, x))))
