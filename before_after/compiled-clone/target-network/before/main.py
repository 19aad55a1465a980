import json

import numpy as np
import tensorflow as tf
from tensorflow import keras


def clipped_error(y_true, y_pred):
    return tf.reduce_mean(tf.minimum(tf.square(y_true - y_pred), 1.0), axis=-1)


model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1, kernel_initializer="ones")])
model.compile(keras.optimizers.SGD(0.1), clipped_error)
target = keras.models.clone_model(model)

states = np.array([[0.1, 0.2], [0.3, -0.4]], "float32")
model.train_on_batch(states, target(states) + 0.5)
target.set_weights(model.get_weights())
print("RESULT", json.dumps(target(states).numpy().tolist()))
