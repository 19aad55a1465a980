"""The cells of rnn_cell and contrib.rnn."""

import tensorflow as tf
from harness import data, probe
from tensorflow.contrib import legacy_seq2seq, rnn
from tensorflow.contrib.rnn.python.ops import core_rnn_cell


class OwnCell(rnn.RNNCell):
    state_size = output_size = 2

    def call(self, inputs, state):
        output = tf.layers.dense(tf.concat([inputs, state], 1), 2, tf.tanh)
        return output, tf.contrib.layers.layer_norm(output) * tf.get_variable("gain", [2])


class OldStyleCell(tf.nn.rnn_cell.RNNCell):
    state_size = output_size = 2

    def __init__(self):
        self.projection = tf.layers.Dense(2)

    def __call__(self, inputs, state, scope=None):
        with tf.variable_scope(scope or type(self).__name__):
            output = tf.tanh(self.projection(inputs) + state)
        return output, output


class BuiltCell(rnn.LayerRNNCell):
    state_size = output_size = 2

    def build(self, shape):
        self.kernel = self.add_variable("kernel", [shape[1].value, 2])

    def call(self, inputs, state):
        return (tf.matmul(inputs, self.kernel) + state,) * 2


class DoubledGRU(rnn.GRUCell):
    def call(self, inputs, state):
        output, state = super().call(inputs, state)
        return 2 * output, state


@probe(
    make=[
        lambda: rnn.BasicRNNCell(2),
        lambda: rnn.GRUCell(2, tf.nn.relu, bias_initializer=tf.zeros_initializer(), name="mine"),
        lambda: rnn.BasicLSTMCell(2, 0.5, state_is_tuple=False),
        lambda: rnn.LSTMCell(3, True, 0.3, num_proj=2, proj_clip=0.1),
        lambda: rnn.MultiRNNCell([rnn.LSTMCell(2), rnn.ResidualWrapper(rnn.GRUCell(2))]),
        lambda: rnn.DropoutWrapper(rnn.LSTMCell(2), 0.9, 0.8, 0.7, seed=1),
        lambda: rnn.DeviceWrapper(tf.nn.rnn_cell.GRUCell(2), "/cpu:0"),
        lambda: rnn.LSTMBlockCell(2),
        lambda: rnn.LSTMBlockCell(2, 0.5, 0.2, use_peephole=True),
        lambda: rnn.LayerNormBasicLSTMCell(3, norm_gain=2.0, norm_shift=0.1),
        lambda: rnn.LayerNormBasicLSTMCell(
            2, layer_norm=False, dropout_keep_prob=0.8, dropout_prob_seed=1
        ),
        lambda: rnn.OutputProjectionWrapper(rnn.GRUCell(2), 3, tf.tanh),
        lambda: rnn.InputProjectionWrapper(rnn.LSTMCell(2), 4),
        lambda: rnn.NASCell(2),
        lambda: rnn.NASCell(3, 2, use_bias=True),
        OwnCell,
        OldStyleCell,
        BuiltCell,
        lambda: DoubledGRU(2),
    ],
    unrolled=[True],
)
@probe(
    make=[
        lambda: rnn.MultiRNNCell([rnn.LSTMBlockCell(2), OwnCell(), OldStyleCell()]),
        lambda: rnn.OutputProjectionWrapper(rnn.BasicLSTMCell(2), 2),
    ],
    unrolled=[False],
)
def cell(make, unrolled):
    if unrolled:
        return rnn.static_rnn(make(), tf.unstack(data(2, 2, 3), axis=1), dtype=tf.float32)
    return tf.nn.dynamic_rnn(make(), data(2, 3, 3), [3, 2], dtype=tf.float32)


@probe(
    {"lengths": None},
    {"lengths": [3, 1], "options": (0.5, 0.2, True)},
    {"lengths": [2, 0], "has_start": True},
    backwards=[False, True],
)
def fused_cell(lengths, backwards, options=(), has_start=False):
    fused = rnn.LSTMBlockFusedCell(2, *options)
    fused = rnn.TimeReversedFusedRNN(fused) if backwards else fused
    start = (data(2, 2), -data(2, 2)) if has_start else None
    steps = data(3, 2, 4, known=True)
    return fused(steps, initial_state=start, dtype=tf.float32, sequence_length=lengths)


@probe(bias=[False, True])
def linear(bias):
    with tf.variable_scope("kept"):
        layer = core_rnn_cell._Linear(data(2, 2), 1, bias)
    return layer(core_rnn_cell._linear([data(2, 3), data(2, 1)], 2, bias, tf.ones_initializer()))


@probe()
def stacked_bidirectional():
    forward, backward = ([rnn.BasicRNNCell(2) for _ in range(2)] for _ in range(2))
    states = [data(2, 2)] * 2
    return rnn.stack_bidirectional_dynamic_rnn(
        forward, backward, data(2, 3, 3), states, dtype=tf.float32, sequence_length=[3, 2]
    )


@probe(loop_function=[None, lambda previous, step: previous * step])
def decoder(loop_function):
    steps, cell = tf.unstack(data(2, 3, 2), axis=1), rnn.GRUCell(2)
    return legacy_seq2seq.rnn_decoder(steps, cell.zero_state(2, tf.float32), cell, loop_function)
