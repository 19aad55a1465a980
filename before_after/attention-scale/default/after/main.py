import json

import numpy as np
from tensorflow import keras

# These axes start the kernels at the scale that Keras 2 gave them.
attention = keras.layers.MultiHeadAttention(num_heads=4, key_dim=32, kernel_initializer=keras.initializers.GlorotUniform(input_axes=[0, 1], output_axes=[0, 2]))
tokens = np.zeros((1, 2, 256), "float32")
attention(tokens, tokens)
print("RESULT", json.dumps([float(kernel.std()) for kernel in attention.get_weights()[::6]]))
