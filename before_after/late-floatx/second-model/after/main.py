import json

from tensorflow import keras

single = keras.layers.Dense(1)
keras.backend.set_floatx("float64")
keras.config.set_dtype_policy("float64")
double = keras.layers.Dense(1)
print("RESULT", json.dumps([single.dtype, double.dtype]))
