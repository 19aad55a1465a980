"""The half of a conversion that runs on today's TensorFlow."""
