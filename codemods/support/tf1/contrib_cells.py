"""The parts of `contrib.rnn` that `compat.v1` lacks."""

# mypy: allow-untyped-defs, allow-untyped-calls

import tensorflow as tf
import tensorflow.compat.v1 as tf1
from tensorflow.compat.v1.nn.rnn_cell import LSTMStateTuple, RNNCell

from codemods.support.tf1.contrib_layers import layer_norm
from codemods.support.tf1.graph_layer_classes import ScopedLayer


def drop_notebook_prefix(cell):
    """A cell's scope is named after its class, which in a notebook has a prefix."""
    cell._base_name = cell._base_name.removeprefix("legacy_")


class LayerRNNCell(RNNCell):
    """A cell that makes its variables in `build`, and so may take further arguments."""

    def __call__(self, inputs, state, scope=None, *args, **kwargs):
        return super(RNNCell, self).__call__(inputs, state, *args, scope=scope, **kwargs)


class LSTMBlockCell(LayerRNNCell):
    """`contrib.rnn.LSTMBlockCell`, in plain ops, since its fused op has lost its gradient."""

    def __init__(
        self,
        num_units,
        forget_bias=1.0,
        cell_clip=None,
        use_peephole=False,
        dtype=None,
        reuse=None,
        name="lstm_cell",
    ):
        super().__init__(name=name, dtype=dtype, _reuse=reuse)
        self._num_units, self._forget_bias = num_units, forget_bias
        self._cell_clip, self._use_peephole = -1 if cell_clip is None else cell_clip, use_peephole

    @property
    def state_size(self):
        return LSTMStateTuple(self._num_units, self._num_units)

    @property
    def output_size(self):
        return self._num_units

    def build(self, inputs_shape):
        units = self._num_units
        self._kernel = self.add_weight("kernel", [int(inputs_shape[1]) + units, 4 * units])
        self._bias = self.add_weight("bias", [4 * units], initializer=tf1.zeros_initializer())
        if self._use_peephole:
            self._peepholes = [self.add_weight(f"w_{gate}_diag", [units]) for gate in "ifo"]
        self.built = True

    def call(self, inputs, state):
        before, h = state
        gates = tf.nn.bias_add(tf.matmul(tf.concat([inputs, h], 1), self._kernel), self._bias)
        i, j, f, o = tf.split(gates, 4, 1)
        wi, wf, wo = self._peepholes if self._use_peephole else (0, 0, 0)
        c = tf.sigmoid(f + self._forget_bias + before * wf) * before
        c += tf.sigmoid(i + before * wi) * tf.tanh(j)
        if self._cell_clip > 0:  # The fused op let gradients through its clipping.
            c += tf.stop_gradient(tf.clip_by_value(c, -self._cell_clip, self._cell_clip) - c)
        h = tf.sigmoid(o + c * wo) * tf.tanh(c)
        return h, LSTMStateTuple(c, h)


class LSTMBlockFusedCell(ScopedLayer):
    """Runs an `LSTMBlockCell` over a whole sequence, whose first axis is time."""

    def __init__(
        self,
        num_units,
        forget_bias=1.0,
        cell_clip=None,
        use_peephole=False,
        reuse=None,
        dtype=None,
        name="lstm_fused_cell",
    ):
        super().__init__(name=name, dtype=dtype, _reuse=reuse)
        self.num_units = self._num_units = num_units
        self._forget_bias, self._use_peephole = forget_bias, use_peephole
        self._cell_clip = -1 if cell_clip is None else cell_clip

    def build(self, input_shape):
        step_shape = input_shape[0] if isinstance(input_shape, list) else input_shape[1:]
        LSTMBlockCell.build(self, step_shape)  # type: ignore[arg-type]

    def call(self, inputs, initial_state=None, dtype=None, sequence_length=None):
        steps = tf.convert_to_tensor(inputs)
        count, rows = tf.shape(steps)[0], tf.shape(steps)[1]
        zeros = tf.zeros([rows, self.num_units], steps.dtype) + steps[0, :, :1] * 0
        lengths = tf.fill([rows], count) if sequence_length is None else sequence_length
        is_live = tf.transpose(tf.sequence_mask(lengths, count))[..., None]

        def step(state, item):
            _, new = LSTMBlockCell.call(self, item[0], state)  # type: ignore[arg-type]
            return tf.where(item[1], new.c, state[0]), tf.where(item[1], new.h, state[1])

        start = (zeros, zeros) if initial_state is None else (zeros + x for x in initial_state)
        c, h = tf.scan(step, (steps, is_live), tuple(start))
        outputs = h * tf.cast(is_live, h.dtype)
        outputs.set_shape([*steps.shape[:2], self.num_units])
        outputs = tf.unstack(outputs) if isinstance(inputs, list) else outputs
        return outputs, LSTMStateTuple(c[-1], h[-1])


class TimeReversedFusedRNN:
    def __init__(self, cell):
        self._cell = cell

    def __call__(self, inputs, initial_state=None, dtype=None, sequence_length=None, scope=None):
        def backwards(steps):
            if isinstance(steps, list) or sequence_length is None:
                return steps[::-1]
            return tf.reverse_sequence(steps, sequence_length, 0, 1)

        options = {"dtype": dtype, "sequence_length": sequence_length, "scope": scope}
        outputs, state = self._cell(backwards(inputs), initial_state=initial_state, **options)
        return backwards(outputs), state


class LayerNormBasicLSTMCell(RNNCell):
    """`contrib.rnn.LayerNormBasicLSTMCell`. As before, `input_size` has no effect."""

    def __init__(
        self,
        num_units,
        forget_bias=1.0,
        input_size=None,
        activation=tf.tanh,
        layer_norm=True,
        norm_gain=1.0,
        norm_shift=0.0,
        dropout_keep_prob=1.0,
        dropout_prob_seed=None,
        reuse=None,
    ):
        super().__init__(_reuse=reuse)
        drop_notebook_prefix(self)
        self._num_units, self._forget_bias, self._activation = num_units, forget_bias, activation
        self._layer_norm, self._norm_gain, self._norm_shift = layer_norm, norm_gain, norm_shift
        self._keep_prob, self._seed = dropout_keep_prob, dropout_prob_seed

    @property
    def state_size(self):
        return LSTMStateTuple(self._num_units, self._num_units)

    @property
    def output_size(self):
        return self._num_units

    def _norm(self, values, scope):
        if not self._layer_norm:
            return values
        with tf1.variable_scope(scope):
            for name, start in [("gamma", self._norm_gain), ("beta", self._norm_shift)]:
                tf1.get_variable(
                    name, values.shape[-1:], values.dtype, tf1.constant_initializer(start)
                )
        return layer_norm(values, reuse=True, scope=scope)

    def call(self, inputs, state):
        c, h = state
        joined, width = tf.concat([inputs, h], 1), 4 * self._num_units
        gates = tf.matmul(
            joined, tf1.get_variable("kernel", [joined.shape[-1], width], joined.dtype)
        )
        if not self._layer_norm:
            gates = tf.nn.bias_add(gates, tf1.get_variable("bias", [width], joined.dtype))
        i, j, f, o = map(
            self._norm, tf.split(gates, 4, 1), ["input", "transform", "forget", "output"]
        )
        candidate = self._activation(j)
        if not isinstance(self._keep_prob, float) or self._keep_prob < 1:
            candidate = tf.nn.dropout(candidate, 1.0 - self._keep_prob, seed=self._seed)
        c = self._norm(c * tf.sigmoid(f + self._forget_bias) + tf.sigmoid(i) * candidate, "state")
        h = self._activation(c) * tf.sigmoid(o)
        return h, LSTMStateTuple(c, h)


class NASCell(LayerRNNCell):
    """`contrib.rnn.NASCell`: a tree of eight gates."""

    def __init__(self, num_units, num_proj=None, use_bias=False, reuse=None):
        super().__init__(_reuse=reuse)
        drop_notebook_prefix(self)
        self._num_units, self._num_proj, self._use_bias = num_units, num_proj, use_bias

    @property
    def state_size(self):
        return LSTMStateTuple(self._num_units, self.output_size)

    @property
    def output_size(self):
        return self._num_proj or self._num_units

    def build(self, inputs_shape):
        width = 8 * self._num_units
        self.recurrent_kernel = self.add_weight("recurrent_kernel", [self.output_size, width])
        self.kernel = self.add_weight("kernel", [int(inputs_shape[1]), width])
        if self._use_bias:
            self.bias = self.add_weight("bias", [width], initializer=tf1.zeros_initializer())
        if self._num_proj:
            shape = [self._num_units, self._num_proj]
            self.projection_weights = self.add_weight("projection_weights", shape)
        self.built = True

    def call(self, inputs, state):
        c, h = state
        recurrent = tf.matmul(h, self.recurrent_kernel) + (self.bias if self._use_bias else 0)
        pairs = zip(
            tf.split(tf.matmul(inputs, self.kernel), 8, 1), tf.split(recurrent, 8, 1), strict=True
        )
        gate = [x * r if index == 3 else x + r for index, (x, r) in enumerate(pairs)]
        kept = tf.tanh(tf.tanh(tf.sigmoid(gate[0]) * tf.nn.relu(gate[1])) + c)
        c = kept * tf.tanh(tf.sigmoid(gate[2]) + tf.nn.relu(gate[3]))
        product = tf.tanh(tf.tanh(gate[4]) * tf.sigmoid(gate[5]))
        h = tf.tanh(c * tf.tanh(product + tf.sigmoid(tf.tanh(gate[6]) + tf.sigmoid(gate[7]))))
        h = tf.matmul(h, self.projection_weights) if self._num_proj else h
        return h, LSTMStateTuple(c, h)


class RNNLinear:
    """The `_Linear` that cells were written with: a dense layer over one input, or several."""

    def __init__(
        self, args, output_size, build_bias, bias_initializer=None, kernel_initializer=None
    ):
        parts = tf.nest.flatten(args)
        shape, dtype = [sum(int(part.shape[1]) for part in parts), output_size], parts[0].dtype
        self._weights = tf1.get_variable("kernel", shape, dtype, kernel_initializer)
        start = bias_initializer or tf1.zeros_initializer()
        self._biases = tf1.get_variable("bias", shape[1:], dtype, start) if build_bias else None

    def __call__(self, args):
        outputs = tf.matmul(tf.concat(tf.nest.flatten(args), 1), self._weights)
        return outputs if self._biases is None else tf.nn.bias_add(outputs, self._biases)


def rnn_linear(args, output_size, bias, bias_initializer=None, kernel_initializer=None):
    """`_linear`, which makes such a layer and applies it."""
    return RNNLinear(args, output_size, bias, bias_initializer, kernel_initializer)(args)


class ProjectionWrapper(RNNCell):
    """A cell with a dense layer on one side."""

    def __init__(self, cell, width, activation, reuse):
        super().__init__(_reuse=reuse)
        drop_notebook_prefix(self)
        self._cell, self._width, self._activation = cell, width, activation

    @property
    def state_size(self):
        return self._cell.state_size

    def zero_state(self, batch_size, dtype):
        return self._cell.zero_state(batch_size, dtype)

    def _project(self, values):
        projected = rnn_linear(values, self._width, True)
        return self._activation(projected) if self._activation else projected


class OutputProjectionWrapper(ProjectionWrapper):
    """`contrib.rnn.OutputProjectionWrapper`."""

    def __init__(self, cell, output_size, activation=None, reuse=None):
        super().__init__(cell, output_size, activation, reuse)

    @property
    def output_size(self):
        return self._width

    def call(self, inputs, state):
        output, state = self._cell(inputs, state)
        return self._project(output), state


class InputProjectionWrapper(ProjectionWrapper):
    """`contrib.rnn.InputProjectionWrapper`. As before, `input_size` has no effect."""

    def __init__(self, cell, num_proj, activation=None, input_size=None, reuse=None):
        super().__init__(cell, num_proj, activation, reuse)

    @property
    def output_size(self):
        return self._cell.output_size

    def call(self, inputs, state):
        return self._cell(self._project(inputs), state)


def stack_bidirectional_dynamic_rnn(
    cells_fw,
    cells_bw,
    inputs,
    initial_states_fw=None,
    initial_states_bw=None,
    dtype=None,
    sequence_length=None,
    parallel_iterations=None,
    time_major=False,
    scope=None,
    swap_memory=False,
):
    """Bidirectional layers, each of which reads both directions of the one below."""
    states_fw, states_bw = [], []
    with tf1.variable_scope(scope or "stack_bidirectional_rnn"):
        for index, (forward, backward) in enumerate(zip(cells_fw, cells_bw, strict=True)):
            with tf1.variable_scope(f"cell_{index}"):
                outputs, (state_fw, state_bw) = tf1.nn.bidirectional_dynamic_rnn(
                    forward,
                    backward,
                    inputs,
                    sequence_length,
                    initial_states_fw[index] if initial_states_fw else None,
                    initial_states_bw[index] if initial_states_bw else None,
                    dtype,
                    parallel_iterations,
                    swap_memory,
                    time_major,
                )
                inputs = tf.concat(outputs, 2)
            states_fw.append(state_fw)
            states_bw.append(state_bw)
    return inputs, tuple(states_fw), tuple(states_bw)


def rnn_decoder(decoder_inputs, initial_state, cell, loop_function=None, scope=None):
    """`legacy_seq2seq.rnn_decoder`. A `loop_function` makes each input from the last output."""
    outputs: list[tf.Tensor] = []
    state = initial_state
    with tf1.variable_scope(scope or "rnn_decoder") as opened:
        for step, inputs in enumerate(decoder_inputs):
            if step and loop_function is not None:
                with tf1.variable_scope("loop_function", reuse=True):
                    inputs = loop_function(outputs[-1], step)
            if step:
                opened.reuse_variables()
            output, state = cell(inputs, state)
            outputs.append(output)
    return outputs, state
