"""Keras layers: the built-in ones, and their arguments."""
