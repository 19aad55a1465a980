import json

import numpy as np
import tensorflow as tf
from tensorflow import keras

model = keras.Sequential()
model.add(keras.layers.Dense(2, input_shape=(2,), kernel_initializer="ones", name="hidden"))
model.add(keras.layers.Dense(1, activation="tanh", kernel_initializer="ones"))

probe = keras.Model(model.inputs, [model.get_layer("hidden").output, model.output])
with tf.GradientTape() as tape:
    hidden, score = probe(np.array([[0.1, 0.2]]))
print("RESULT", json.dumps(tape.gradient(score, hidden).numpy().tolist()))
