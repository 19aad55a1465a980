"""TensorFlow 1 layers: `tf.layers`, slim, the cells and all else that `compat.v1` has lost."""
