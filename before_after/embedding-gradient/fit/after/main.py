import json

import numpy as np
import tensorflow as tf
from tensorflow.keras import layers

tokens, labels = np.array([[1, 1, 1, 2], [0, 1, 1, 1]]), np.array([[1.0], [0.0]])
model = tf.keras.Sequential(
    # L2(0.0) makes the optimizer sum the gradients of a repeated token, as Keras 2 did.
    [tf.keras.Input((4,)), layers.Embedding(3, 2, embeddings_regularizer=tf.keras.regularizers.L2(0.0)), layers.Flatten(), layers.Dense(1)]
)
model.set_weights([np.sin(np.arange(w.size) + 1.0).reshape(w.shape) for w in model.get_weights()])
model.compile(tf.keras.optimizers.Adam(0.1), "mse")
model.fit(tokens, labels, epochs=2, shuffle=False, verbose=0)
print("RESULT", json.dumps(model.get_weights()[0][:, 0].tolist()))
