import json

import tensorflow as tf
from tensorflow import keras

layer = keras.layers.Dense(1, kernel_initializer="ones", name="head")
layer(tf.ones((1, 1)))
optimizer = keras.optimizers.AdamW(0.1, weight_decay=0.5)
optimizer.exclude_from_weight_decay(var_names=["head"])
optimizer.apply_gradients([(tf.zeros((1, 1)), layer.kernel)])
print("RESULT", json.dumps(layer.get_weights()[0].tolist()))
