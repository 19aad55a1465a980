"""Turns a model file of Keras 2 into one that Keras 3 loads, and proves it by running both."""
