"""Keras models: the symbolic tensors that wire them, their inputs and their outputs."""
