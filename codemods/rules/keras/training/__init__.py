"""Keras training: compiling, fitting and evaluating a model, and what those return."""
