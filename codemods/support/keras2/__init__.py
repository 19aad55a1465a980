"""What Keras 2 had, or did otherwise."""
