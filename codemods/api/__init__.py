"""What each era of TensorFlow offers, from snapshots of the real runtimes."""
