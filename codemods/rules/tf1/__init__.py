"""TensorFlow 1: graph mode, and the names and arguments that changed with TensorFlow 2."""
