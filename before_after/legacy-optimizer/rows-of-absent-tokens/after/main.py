import json

import numpy as np
from tensorflow import keras

from tf_legacy import LazyNadam

table = keras.layers.Embedding(3, 1, embeddings_initializer="ones")
model = keras.Sequential([keras.Input((1,)), table])
model.compile(LazyNadam(0.1), "mse")
for token in (0, 1, 2):
    model.train_on_batch(np.array([[token]]), np.zeros((1, 1, 1)))
print("RESULT", json.dumps(table.get_weights()[0].ravel().tolist()))
