"""Layers and models that still run on Keras 3, but compute other numbers."""
