# tfmod: from 2.15
import json

import numpy as np
import tensorflow as tf
from tensorflow import keras

from tf_legacy import StrictCheckpoint

x = np.linspace(0, 1, 12, dtype="float32").reshape(4, 3)


class Net(keras.Model):
    def __init__(self, start):
        super().__init__()
        self.blocks = [keras.layers.Dense(units, kernel_initializer=start) for units in (2, 1)]

    def call(self, inputs, training=None):
        return self.blocks[1](self.blocks[0](inputs))


def manager_of(model):
    model(x)
    return tf.train.CheckpointManager(StrictCheckpoint(model=model), "runs", 2)


manager_of(Net("ones")).save()

resumed = Net("zeros")
manager_of(resumed).restore_or_initialize()
print("RESULT", json.dumps(resumed(x).numpy().ravel().tolist()))
