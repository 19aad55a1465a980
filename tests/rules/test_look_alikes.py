"""Code that works today, and resembles what a rule looks for."""

import pytest
from workspace import findings

TABLE_OF_CLASSES = """
    from tensorflow.keras import initializers
    KINDS = {"uniform": initializers.RandomUniform, "normal": initializers.RandomNormal}
    def make(kind, options):
        return KINDS[kind](**options)
    make(input(), {"minval": 0.0})
"""
STATE_SIZE_OF_NO_CELL = """
    from tensorflow.keras import layers
    class Encoder(layers.Layer):
        def __init__(self, state_size):
            super().__init__()
            self.state_size, self.dense = state_size, layers.Dense(2)
        def call(self, inputs, training=None):
            return self.dense(inputs)
    layers.RNN(layers.GRUCell(2))(Encoder(2)(layers.Input((3, 2))))
"""
FOR_BOTH_MODES = """
    import tensorflow as tf
    def batches(dataset):
        if tf.executing_eagerly():
            return iter(dataset)
        return tf.compat.v1.data.make_initializable_iterator(dataset)
    x = tf.ones(2) if tf.executing_eagerly() else tf.compat.v1.placeholder(tf.float32)
    batches(tf.data.Dataset.range(2))
"""


@pytest.mark.parametrize("program", [TABLE_OF_CLASSES, STATE_SIZE_OF_NO_CELL, FOR_BOTH_MODES])
def test_it_is_not_reported(program):
    assert findings(program, "--from", "2.15") == []
