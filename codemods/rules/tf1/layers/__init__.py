"""`tf.layers`, slim, the cells and the rest of TensorFlow 1 that even `compat.v1` has lost."""
