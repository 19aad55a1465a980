"""Keras losses and metrics: what they take, what they compute and how they are logged."""
