"""Keras models: their cells, their losses, and the symbolic tensors that wire them."""
