"""Keras backend: what `keras.backend` can no longer do."""
