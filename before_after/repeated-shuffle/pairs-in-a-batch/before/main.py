import json

import numpy as np
import tensorflow as tf
from tensorflow import keras


def likeness(labels, codes):
    return tf.reduce_mean(tf.matmul(codes, codes, transpose_b=True) ** 2, axis=-1)


x = np.random.RandomState(0).randn(64, 3).astype("float32")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3)])
model.compile(keras.optimizers.SGD(0.0), likeness)
losses = model.fit(x, np.zeros(64), batch_size=4, epochs=4, verbose=0).history["loss"]
print("RESULT", json.dumps({"batches vary": len(set(losses)) > 1}))
