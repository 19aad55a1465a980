import json

import numpy as np
from tensorflow import keras

x = np.linspace(0, 3, 16).reshape(16, 1)
model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="zeros")])
model.compile("sgd", "mse")
start, ends = model.get_weights(), set()
for _ in range(3):
    model.set_weights(start)
    model.fit(x, x**2, batch_size=1, verbose=0)
    ends.add(model.get_weights()[0].item())
print("RESULT", json.dumps({"orders": len(ends)}))
