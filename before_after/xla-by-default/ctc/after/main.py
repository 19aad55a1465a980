import json

import numpy as np
import tensorflow as tf
from tensorflow import keras


def ctc(labels, scores):
    rows = tf.shape(labels)[0]
    return keras.backend.ctc_batch_cost(labels, scores, tf.fill((rows, 1), 4), tf.fill((rows, 1), 2))


model = keras.Sequential([keras.Input((4, 3)), keras.layers.Softmax()])
# XLA, which is the default on a GPU, lacks ctc_batch_cost.
model.compile("sgd", ctc, jit_compile=False)
frames = np.linspace(0, 1, 12).reshape(1, 4, 3)
print("RESULT", json.dumps(model.evaluate(frames, np.array([[0, 1]]), verbose=0)))
