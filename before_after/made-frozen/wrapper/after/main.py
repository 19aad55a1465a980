import json

from tensorflow import keras

inputs = keras.Input((5, 4))
steps = keras.layers.TimeDistributed(keras.layers.Dense(3, trainable=False), trainable=False)(inputs)
model = keras.Model(inputs, keras.layers.Dense(1)(steps))
print("RESULT", json.dumps(len(model.trainable_weights)))
