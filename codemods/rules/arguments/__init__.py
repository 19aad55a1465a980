"""Arguments of Keras's layers and functions that need more than a new name."""
