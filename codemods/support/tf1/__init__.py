"""What TensorFlow 1 had, and `compat.v1` has lost."""
