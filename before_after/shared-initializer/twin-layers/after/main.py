import json

from tensorflow import keras

# As a config, the initializer draws anew for each weight.
init = keras.initializers.serialize(keras.initializers.RandomNormal(stddev=0.02))
query = keras.layers.Dense(8, kernel_initializer=init)
key = keras.layers.Dense(8, kernel_initializer=init)
query.build((None, 4))
key.build((None, 4))
first, second = query.get_weights()[0], key.get_weights()[0]
print("RESULT", json.dumps({"equal": bool((first == second).all()), "small": bool(first.std() < 0.1)}))
