"""Runs inside the TensorFlow runtimes, from Python 3.7 on, and never in tfmod's own process.

`old/` loads the file with the Keras that wrote it, and leaves a description of the model and what
it computed. `new/` builds that model, saves it, loads it again and compares. So no format is
parsed here, and each is converted in the same way.
"""
