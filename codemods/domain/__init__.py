"""Questions about TensorFlow programs that several rules share."""
