"""What the libraries round TensorFlow did, where they no longer run beside it."""
