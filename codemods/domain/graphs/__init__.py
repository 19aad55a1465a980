"""Code that builds or is traced into a TensorFlow graph."""
