"""The attention of `contrib.seq2seq`, with its variable names."""

# mypy: allow-untyped-defs, allow-untyped-calls

import math
from typing import Any, NamedTuple

import tensorflow as tf
import tensorflow.compat.v1 as tf1
from tensorflow.compat.v1.nn.rnn_cell import RNNCell

from codemods.support.tf1.contrib_cells import drop_notebook_prefix
from codemods.support.tf1.graph_layer_classes import ScopedDense


def axis_size(tensor, axis):
    """A number where the graph knows it, and a tensor otherwise."""
    return tf.compat.dimension_value(tensor.shape[axis]) or tf.shape(tensor)[axis]


class AttentionMechanism:
    """`seq2seq.AttentionMechanism`, the base of a project's own mechanisms."""


class MemoryAttention(AttentionMechanism):
    """What Luong's and Bahdanau's attention share: a masked memory, and keys projected from it."""

    def __init__(self, num_units, memory, lengths, probability_fn, mask_value, dtype):
        self._num_units, self.dtype = num_units, tf.as_dtype(dtype or tf.float32).name
        self._values = memory = tf.convert_to_tensor(memory)
        self._mask = None if lengths is None else tf.sequence_mask(lengths, tf.shape(memory)[1])
        if self._mask is not None:
            self._values = memory * tf.cast(self._mask, memory.dtype)[:, :, None]
        self._normalizer = probability_fn or tf.nn.softmax
        self._mask_value = -math.inf if mask_value is None else mask_value
        self._query_layer, self._memory_layer = None, self._projection("memory_layer")
        self._keys = self._memory_layer(self._values)
        self._batch_size, self._alignments_size = axis_size(self._keys, 0), axis_size(self._keys, 1)

    # Subclasses read both spellings.
    values = property(lambda self: self._values)
    keys = property(lambda self: self._keys)
    query_layer = property(lambda self: self._query_layer)
    memory_layer = property(lambda self: self._memory_layer)
    batch_size = property(lambda self: self._batch_size)
    alignments_size = state_size = property(lambda self: self._alignments_size)

    def _projection(self, name):
        return ScopedDense(self._num_units, use_bias=False, name=name, dtype=self.dtype)

    def _probability_fn(self, score, state):
        if self._mask is not None:
            score = tf1.where(self._mask, score, self._mask_value * tf.ones_like(score))
        return self._normalizer(score)

    def initial_alignments(self, batch_size, dtype):
        return tf.zeros([batch_size, self.alignments_size], dtype)

    def initial_state(self, batch_size, dtype):
        return self.initial_alignments(batch_size, dtype)


class LuongAttention(MemoryAttention):
    """`seq2seq.LuongAttention`: the dot product of the query and each key."""

    def __init__(
        self,
        num_units,
        memory,
        memory_sequence_length=None,
        scale=False,
        probability_fn=None,
        score_mask_value=None,
        dtype=None,
        *,
        name="LuongAttention",
    ):
        super().__init__(
            num_units, memory, memory_sequence_length, probability_fn, score_mask_value, dtype
        )
        self._scale, self._name = scale, name

    def __call__(self, query, state):
        with tf1.variable_scope(None, "luong_attention"):
            score = tf.matmul(query[:, None], self._keys, transpose_b=True)[:, 0]
            if self._scale:
                score *= tf1.get_variable("attention_g", (), query.dtype, tf1.ones_initializer())
        alignments = self._probability_fn(score, state)
        return alignments, alignments


class BahdanauAttention(MemoryAttention):
    """`seq2seq.BahdanauAttention`: a small network on the sum of the query and each key."""

    def __init__(
        self,
        num_units,
        memory,
        memory_sequence_length=None,
        normalize=False,
        probability_fn=None,
        score_mask_value=None,
        dtype=None,
        *,
        name="BahdanauAttention",
    ):
        super().__init__(
            num_units, memory, memory_sequence_length, probability_fn, score_mask_value, dtype
        )
        self._query_layer = self._projection("query_layer")
        self._normalize, self._name = normalize, name

    def __call__(self, query, state):
        units, dtype = self._num_units, query.dtype
        with tf1.variable_scope(None, "bahdanau_attention"):
            hidden = self._keys + self.query_layer(query)[:, None]
            direction = tf1.get_variable("attention_v", [units], dtype)
            if self._normalize:
                start = tf1.constant_initializer(math.sqrt(1 / units))
                length = tf1.get_variable("attention_g", (), dtype, start)
                hidden += tf1.get_variable("attention_b", [units], dtype, tf1.zeros_initializer())
                direction = length * direction * tf.math.rsqrt(tf.reduce_sum(direction**2))
            score = tf.reduce_sum(direction * tf.tanh(hidden), 2)
        alignments = self._probability_fn(score, state)
        return alignments, alignments


class AttentionWrapperState(NamedTuple):
    """`seq2seq.AttentionWrapperState`."""

    cell_state: Any
    attention: Any
    time: Any
    alignments: Any
    alignment_history: Any
    attention_state: Any

    def clone(self, **fields):
        def shaped_like(old, new):
            is_tensor = isinstance(old, tf.Tensor) and isinstance(new, tf.Tensor)
            return tf.ensure_shape(new, old.shape) if is_tensor else new

        return tf.nest.map_structure(shaped_like, self, self._replace(**fields))


class AttentionWrapper(RNNCell):
    """`seq2seq.AttentionWrapper`: a cell whose output queries one memory or several."""

    def __init__(
        self,
        cell,
        attention_mechanism,
        attention_layer_size=None,
        alignment_history=False,
        cell_input_fn=None,
        output_attention=True,
        initial_cell_state=None,
        name=None,
    ):
        super().__init__(name=name)
        drop_notebook_prefix(self)
        mechanisms, sizes = tf.nest.flatten(attention_mechanism), attention_layer_size
        if sizes is None:
            sizes, layers = [axis_size(each.values, -1) for each in mechanisms], None
        else:
            sizes = tf.nest.flatten(sizes)
            layers = [ScopedDense(size, use_bias=False, name="attention_layer") for size in sizes]
        self._cell, self._attention_layer_size = cell, sum(sizes)
        self._is_multi = isinstance(attention_mechanism, (list, tuple))
        self._alignment_history, self._output_attention = alignment_history, output_attention
        self._cell_input_fn = cell_input_fn or (lambda *parts: tf.concat(parts, -1))
        # A cell would wrap these as it tracks them, and a wrapped state has another structure.
        self.__dict__.update(
            _attention_mechanisms=mechanisms,
            _attention_layers=layers,
            _initial_cell_state=initial_cell_state,
        )

    def _item_or_tuple(self, items):
        return tuple(items) if self._is_multi else next(iter(items))

    def _state(self, cell_state, attention, time, parts):
        """`parts` has the alignments, their history and the state of each mechanism."""
        fields = map(self._item_or_tuple, zip(*parts, strict=True))
        return AttentionWrapperState(cell_state, attention, time, *fields)

    @property
    def output_size(self):
        return self._attention_layer_size if self._output_attention else self._cell.output_size

    @property
    def state_size(self):
        parts = (
            (m.alignments_size, m.alignments_size if self._alignment_history else (), m.state_size)
            for m in self._attention_mechanisms
        )
        time = tf.TensorShape([])
        return self._state(self._cell.state_size, self._attention_layer_size, time, parts)

    def zero_state(self, batch_size, dtype):
        cell_state, parts = self._initial_cell_state, []
        if cell_state is None:
            cell_state = self._cell.zero_state(batch_size, dtype)
        for mechanism in self._attention_mechanisms:
            alignments, history = mechanism.initial_alignments(batch_size, dtype), ()
            if self._alignment_history:
                history = tf.TensorArray(dtype, 0, True, element_shape=alignments.shape)
            parts.append((alignments, history, mechanism.initial_state(batch_size, dtype)))
        attention = tf.zeros([batch_size, self._attention_layer_size], dtype)
        return self._state(cell_state, attention, tf.zeros([], tf.int32), parts)

    def call(self, inputs, state):
        inputs = self._cell_input_fn(inputs, state.attention)
        output, cell_state = self._cell(inputs, state.cell_state)
        contexts, parts = [], []
        for index, mechanism in enumerate(self._attention_mechanisms):
            history, before = (
                field[index] if self._is_multi else field
                for field in (state.alignment_history, state.attention_state)
            )
            alignments, after = mechanism(output, state=before)
            context = tf.matmul(alignments[:, None], mechanism.values)[:, 0]
            if self._attention_layers:
                context = self._attention_layers[index](tf.concat([output, context], 1))
            if self._alignment_history:
                history = history.write(state.time, alignments)
            contexts.append(context)
            parts.append((alignments, history, after))
        attention = tf.concat(contexts, 1)
        state = self._state(cell_state, attention, state.time + 1, parts)
        return attention if self._output_attention else output, state
