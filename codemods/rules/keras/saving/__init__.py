"""Keras saving: the files that hold models and weights."""
