"""Keras weights: how they are made, tracked, named and frozen."""
