"""Keras's own layers, and their arguments."""
