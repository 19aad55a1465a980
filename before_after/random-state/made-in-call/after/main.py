# tfmod: from 2.15
import json

import numpy as np
from tensorflow import keras

from tf_legacy import StatelessDropout


class Net(keras.Model):
    # Unless call names training, fit runs the layers as in inference.
    def call(self, x, training=None):
        return StatelessDropout(0.5)(2 * x)


net, x = Net(), np.ones((100, 4), "float32")
net.compile("sgd", "mse")
# In training each output is 0 or 4, so its error is 2 whatever is drawn.
loss = net.fit(x, 2 * x, verbose=0).history["loss"]
print("RESULT", json.dumps([loss, net.predict(x[:1], verbose=0).tolist()]))
