import tensorflow as tf
from tensorflow.keras import layers, regularizers

from data import HOURS


class Gain(layers.Layer):
    """A learned scale for the forecast."""

    def __init__(self):
        super().__init__()
        self.gain = tf.Variable(1.0)

    def call(self, x):
        return self.gain * x


def forecaster():
    readings = tf.keras.Input((HOURS, 1))
    cell = tf.compat.v1.nn.rnn_cell.LSTMCell(16)
    memory = layers.RNN(cell, name="memory")(readings)
    gate = layers.Dense(16, activation="hard_sigmoid", name="gate")(memory)
    hidden = layers.Dropout(0.1)(tf.multiply(memory, gate))
    level = layers.Dense(1, kernel_regularizer=regularizers.l1_l2(l1=1e-4), name="level")(hidden)
    return tf.keras.Model(readings, Gain()(level))
