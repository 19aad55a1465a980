"""Keras optimizers: their arguments, members, arithmetic and subclasses."""
