import json

import keras
import numpy as np
from keras import backend as K

pixels = keras.Input((4,))
code = keras.layers.Dense(2)(pixels)
model = keras.Model(pixels, keras.layers.Dense(4)(code))
rng = np.random.RandomState(0)
model.set_weights([rng.uniform(-0.8, 0.8, w.shape) for w in model.get_weights()])
model.compile(keras.optimizers.SGD(0.0), "mse", metrics=["mae"])
model.metrics_names.append("spread")
model.metrics_tensors.append(K.mean(K.abs(code)))
model.metrics_names.append("energy")
model.metrics_tensors.append(K.mean(K.square(code)))

x = rng.rand(8, 4)
history = model.fit(x, x, batch_size=4, shuffle=False, verbose=0).history
scores = model.evaluate(x, x, batch_size=4, verbose=0)
print("RESULT", json.dumps([history["spread"], history["energy"], list(map(float, scores))]))
