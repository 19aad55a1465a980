# tfmod: from 2.15
import json

import numpy as np
from tensorflow import keras


class Net(keras.Model):
    def call(self, x):
        return keras.layers.Dropout(0.5)(2 * x)


net, x = Net(), np.ones((100, 4), "float32")
net.compile("sgd", "mse")
# In training each output is 0 or 4, so its error is 2 whatever is drawn.
loss = net.fit(x, 2 * x, verbose=0).history["loss"]
print("RESULT", json.dumps([loss, net.predict(x[:1], verbose=0).tolist()]))
