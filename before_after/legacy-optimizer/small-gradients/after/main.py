import json

import numpy as np
from tensorflow import keras

from tf_legacy import Keras2RMSprop, LegacyAdagrad, LegacyNadam, LegacyRMSprop


def train(optimizer):
    model = keras.Sequential([keras.layers.Dense(1, input_shape=(2,), kernel_initializer="ones")])
    model.compile(optimizer, "mse")
    model.fit(np.eye(2) * 1e-6, np.array([3.0, 0.5]), epochs=4, verbose=0)
    return model.get_weights()[0].ravel().tolist()


results = [
    train(Keras2RMSprop(0.1)),
    train(LegacyRMSprop(0.1, centered=True, decay=0.5)),
    train(LegacyAdagrad(0.1, initial_accumulator_value=0.0)),
    train(LegacyNadam(0.1, schedule_decay=0.1)),
]
print("RESULT", json.dumps(results))
