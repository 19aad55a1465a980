"""The half of a conversion that runs on the TensorFlow that wrote the file."""
