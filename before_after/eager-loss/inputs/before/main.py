import json

import numpy as np
import tensorflow as tf
from tensorflow import keras

tf.compat.v1.disable_eager_execution()

sample = keras.Input((2,), name="sample")
trust = keras.Input((1,), name="trust")
head = keras.layers.Dense(1, activation="tanh", kernel_initializer="ones")
model = keras.Model([sample, trust], head(sample))


def loss(y_true, y_pred):
    slope = tf.gradients(y_pred, sample)[0]
    return tf.reduce_sum(trust * tf.square(y_true - y_pred) + tf.square(slope), axis=-1)


model.compile("sgd", loss)
rng = np.random.RandomState(0)
x = {"trust": rng.rand(6, 1), "sample": rng.rand(6, 2)}
history = model.fit(x, rng.rand(6, 1), batch_size=4, epochs=2, shuffle=False, verbose=0).history
print("RESULT", json.dumps([float(value) for value in history["loss"]]))
