import json
import random

import tensorflow as tf
from tensorflow import keras


def start(seed):
    tf.random.set_seed(seed)
    # Keras draws its seeds from here.
    random.seed(seed)
    return keras.Sequential([keras.layers.Dense(2, input_shape=(2,))]).get_weights()[0].tolist()


print("RESULT", json.dumps([start(1) == start(1), start(1) == start(2)]))
