import json

import tensorflow as tf


@tf.function
def fill():
    squares = tf.TensorArray(tf.int32, size=3)
    for number in tf.range(3):
        squares = squares.write(number, number * number)
    return squares.stack()


print("RESULT", json.dumps(fill().numpy().tolist()))
