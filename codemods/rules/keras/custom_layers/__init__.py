"""Keras subclasses: the layers, cells and models that a project defines."""
