"""Keras callbacks: what they are told, and when they act."""
