import json

import numpy as np
from tensorflow import keras
from tensorflow.keras import layers

from tf_legacy import LegacyAdagrad, LegacyAdam, LegacyRMSprop


def train(optimizer):
    table = layers.Embedding(100_000, 2, embeddings_initializer="ones")
    first, second = keras.Input((3,)), keras.Input((3,))
    scores = layers.Dot(-1)([layers.Flatten()(table(tokens)) for tokens in (first, second)])
    model = keras.Model([first, second], scores)
    model.compile(optimizer, "mse")
    for tokens in np.array([[1, 1, 2]]), np.array([[0, 3, 3]]), np.array([[1, 2, 2]]):
        model.train_on_batch([tokens, tokens[:, ::-1]], np.ones((1, 1)))
    return table.get_weights()[0][:5, 0].tolist()


optimizers = [LegacyAdam(0.1), LegacyRMSprop(0.1), LegacyAdagrad(0.1)]
print("RESULT", json.dumps([train(optimizer) for optimizer in optimizers]))
