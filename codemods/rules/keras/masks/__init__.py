"""Keras masks: where they are now dropped, merged or newly applied."""
