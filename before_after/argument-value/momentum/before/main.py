import json

import tensorflow as tf
from tensorflow import keras

weight = tf.Variable(1.0)
optimizer = keras.optimizers.SGD(0.1, momentum=0)
optimizer.apply_gradients([(tf.constant(2.0), weight)])
print("RESULT", json.dumps(float(weight)))
