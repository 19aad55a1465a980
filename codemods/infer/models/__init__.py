"""What Python, its standard library, NumPy, TensorFlow and Keras do with values."""
