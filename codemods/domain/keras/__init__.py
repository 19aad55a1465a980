"""Keras models: how they are wired, compiled, trained and saved."""
