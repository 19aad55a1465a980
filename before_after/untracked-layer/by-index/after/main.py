import json

import tensorflow as tf
from tensorflow import keras


class Stack(keras.layers.Layer):
    def __init__(self, depth):
        super().__init__()
        self.blocks = [None] * depth
        for place in range(depth):
            self.blocks[place] = keras.layers.Dense(2)
        # Keras finds the layers in a container when that is assigned.
        self.blocks = list(self.blocks)

    def call(self, x):
        for block in self.blocks:
            x = block(x)
        return x


stack = Stack(2)
stack(tf.ones((1, 2)))
print("RESULT", json.dumps(len(stack.trainable_weights)))
