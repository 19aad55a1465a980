import json

from tensorflow import keras

inputs = keras.Input((5, 4))
result = keras.layers.LSTM(3, return_state=True)(inputs)
states = result[1:]
encoder = keras.Model(inputs, [keras.layers.ReLU()(result[0])] + states)
print("RESULT", json.dumps(len(encoder.outputs)))
