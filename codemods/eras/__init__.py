"""Works out which TensorFlow each file was written for."""
