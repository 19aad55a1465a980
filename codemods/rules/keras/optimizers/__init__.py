"""Optimizers: their arguments, their members, their arithmetic and their subclasses."""
