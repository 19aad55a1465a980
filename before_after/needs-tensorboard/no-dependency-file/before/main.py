import keras

board = keras.callbacks.TensorBoard("logs")
