import json

import tensorflow as tf
from tensorflow import keras

rnn = keras.layers.SimpleRNN(
    1, activation="relu", kernel_initializer="ones", recurrent_initializer="ones"
)
both = keras.layers.Bidirectional(rnn)
print("RESULT", json.dumps(both(tf.constant([[[1.0], [-3.0], [0.5]]])).numpy().tolist()))
