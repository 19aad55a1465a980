import json

from tensorflow import keras
from tensorflow.keras import layers

base = keras.Sequential([keras.Input((2,)), layers.Dense(2), layers.Dense(2)])
for layer in base.layers:
    layer.trainable = False
frozen = len(base.trainable_weights)

# The flag reaches the layers only when it changes.
base.trainable = False
base.trainable = True
print("RESULT", json.dumps([frozen, len(base.trainable_weights)]))
