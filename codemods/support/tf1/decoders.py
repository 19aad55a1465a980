"""The helpers and decoders of `contrib.seq2seq`."""

# mypy: allow-untyped-defs, allow-untyped-calls

from typing import Any, NamedTuple

import tensorflow as tf
import tensorflow.compat.v1 as tf1


def swap_batch_and_time(tensor):
    if not isinstance(tensor, tf.Tensor) or (tensor.shape.rank or 2) < 2:
        return tensor
    swapped = tf.transpose(tensor, tf.concat([[1, 0], tf.range(2, tf.rank(tensor))], 0))
    swapped.set_shape(tensor.shape[1:2].concatenate(tensor.shape[:1]).concatenate(tensor.shape[2:]))
    return swapped


def embedding_function(embedding):
    return embedding if callable(embedding) else lambda ids: tf1.nn.embedding_lookup(embedding, ids)


class DecoderHelper:
    """`seq2seq.Helper`, which samples from each output and makes the next input."""


class TrainingHelper(DecoderHelper):
    """`seq2seq.TrainingHelper`, which feeds the given inputs."""

    sample_ids_shape, sample_ids_dtype = tf.TensorShape([]), tf.int32

    def __init__(self, inputs, sequence_length, time_major=False, name=None):
        self.inputs = self._inputs = tf.convert_to_tensor(inputs)
        self.sequence_length = self._sequence_length = tf.convert_to_tensor(sequence_length)
        self._batch_size = tf.size(self._sequence_length)
        steps = self._inputs if time_major else swap_batch_and_time(self._inputs)
        array = tf.TensorArray(steps.dtype, tf.shape(steps)[0], element_shape=steps.shape[1:])
        self._input_tas, self._zero_inputs = array.unstack(steps), tf.zeros_like(steps[0])

    @property
    def batch_size(self):
        return self._batch_size

    def _at(self, time):
        finished = tf.cast(time, self._sequence_length.dtype) >= self._sequence_length
        return finished, tf.cond(
            tf.reduce_all(finished), lambda: self._zero_inputs, lambda: self._input_tas.read(time)
        )

    def initialize(self, name=None):
        return self._at(0)

    def sample(self, time, outputs, name=None, **unused):
        return tf.argmax(outputs, -1, tf.int32)

    def next_inputs(self, time, outputs, state, name=None, **unused):
        return *self._at(time + 1), state


class ScheduledEmbeddingTrainingHelper(TrainingHelper):
    """A `TrainingHelper` that at times feeds a sample instead. Other rows have the id -1."""

    def __init__(
        self,
        inputs,
        sequence_length,
        embedding,
        sampling_probability,
        time_major=False,
        seed=None,
        scheduling_seed=None,
        name=None,
    ):
        super().__init__(inputs, sequence_length, time_major)
        self._embedding_fn = embedding_function(embedding)
        self._sampling_probability = sampling_probability
        self._seed, self._scheduling_seed = seed, scheduling_seed

    def sample(self, time, outputs, name=None, **unused):
        draws = tf.random.uniform([self.batch_size], seed=self._scheduling_seed)
        ids = tf.random.categorical(outputs, 1, tf.int32, self._seed)[:, 0]
        return tf.where(draws < self._sampling_probability, ids, -1)

    def next_inputs(self, time, outputs, state, sample_ids, name=None):  # type: ignore[override]
        finished, given = self._at(time + 1)
        sampled = self._embedding_fn(tf.maximum(sample_ids, 0))
        return finished, tf1.where(sample_ids > -1, sampled, given), state


class GreedyEmbeddingHelper(DecoderHelper):
    """`seq2seq.GreedyEmbeddingHelper`, which feeds the likeliest token."""

    sample_ids_shape, sample_ids_dtype = tf.TensorShape([]), tf.int32

    def __init__(self, embedding, start_tokens, end_token):
        self._embedding_fn = embedding_function(embedding)
        self._start_tokens = tf.convert_to_tensor(start_tokens, tf.int32)
        self._end_token = tf.convert_to_tensor(end_token, tf.int32)
        self._batch_size = tf.size(self._start_tokens)
        self._start_inputs = self._embedding_fn(self._start_tokens)

    @property
    def batch_size(self):
        return self._batch_size

    def initialize(self, name=None):
        return tf.zeros_like(self._start_tokens, tf.bool), self._start_inputs

    def sample(self, time, outputs, state, name=None):
        return tf.argmax(outputs, -1, tf.int32)

    def next_inputs(self, time, outputs, state, sample_ids, name=None):
        finished = tf.equal(sample_ids, self._end_token)
        return finished, embed_unless_done(self, sample_ids, finished), state


def embed_unless_done(source, ids, finished):
    """The last ids are never fed, so they need not have an embedding."""
    done = tf.reduce_all(finished)
    return tf.cond(done, lambda: source._start_inputs, lambda: source._embedding_fn(ids))


class SampleEmbeddingHelper(GreedyEmbeddingHelper):
    """`seq2seq.SampleEmbeddingHelper`, which feeds a token drawn from the output."""

    def __init__(self, embedding, start_tokens, end_token, softmax_temperature=None, seed=None):
        super().__init__(embedding, start_tokens, end_token)
        self._softmax_temperature, self._seed = softmax_temperature, seed

    def sample(self, time, outputs, state, name=None):
        if self._softmax_temperature is not None:
            outputs /= self._softmax_temperature
        return tf.random.categorical(outputs, 1, tf.int32, self._seed)[:, 0]


class SequenceDecoder:
    """`seq2seq.Decoder`, whose `initialize` and `step` `dynamic_decode` runs."""

    tracks_own_finished = False

    def finalize(self, outputs, final_state, sequence_lengths):
        return outputs, final_state


class BasicDecoderOutput(NamedTuple):
    rnn_output: Any
    sample_id: Any


class BasicDecoder(SequenceDecoder):
    """`seq2seq.BasicDecoder`."""

    def __init__(self, cell, helper, initial_state, output_layer=None):
        self._cell, self._helper = cell, helper
        self._initial_state, self._output_layer = initial_state, output_layer

    @property
    def batch_size(self):
        return self._helper.batch_size

    def _rnn_output_size(self):
        size, layer = self._cell.output_size, self._output_layer
        if layer is None:
            return size
        if hasattr(layer, "units"):
            return tf.TensorShape([int(layer.units)])
        return layer.compute_output_shape(tf.TensorShape([None]).concatenate(size))[1:]

    @property
    def output_size(self):
        return BasicDecoderOutput(self._rnn_output_size(), self._helper.sample_ids_shape)

    @property
    def output_dtype(self):
        dtype = tf.nest.flatten(self._initial_state)[0].dtype
        dtypes = tf.nest.map_structure(lambda _: dtype, self._rnn_output_size())
        return BasicDecoderOutput(dtypes, self._helper.sample_ids_dtype)

    def initialize(self, name=None):
        return *self._helper.initialize(), self._initial_state

    def step(self, time, inputs, state, name=None):
        outputs, state = self._cell(inputs, state)
        if self._output_layer is not None:
            outputs = self._output_layer(outputs)
        ids = self._helper.sample(time=time, outputs=outputs, state=state)
        finished, inputs, state = self._helper.next_inputs(
            time=time, outputs=outputs, state=state, sample_ids=ids
        )
        return BasicDecoderOutput(outputs, ids), state, inputs, finished


def dynamic_decode(
    decoder,
    output_time_major=False,
    impute_finished=False,
    maximum_iterations=None,
    parallel_iterations=32,
    swap_memory=False,
    scope=None,
):
    """`seq2seq.dynamic_decode`. It gives the outputs, the last state and the lengths."""
    each = tf.nest.map_structure

    def new_array(size, dtype):
        is_known = isinstance(size, tf.TensorShape) and size.rank
        rows = tf.get_static_value(decoder.batch_size)
        shape = tf.TensorShape([rows]).concatenate(size) if is_known else None
        return tf.TensorArray(dtype, 0, dynamic_size=True, element_shape=shape)

    def step(time, arrays, state, inputs, finished, lengths):
        def carried(new, old):
            if isinstance(old, tf.TensorArray):
                return new
            new.set_shape(old.shape)
            return tf1.where(finished, old, new) if impute_finished and new.shape.rank != 0 else new

        outputs, new_state, new_inputs, ended = decoder.step(time, inputs, state)
        if not decoder.tracks_own_finished:
            ended = tf.logical_or(ended, finished)
        if impute_finished:
            outputs = each(lambda out: tf1.where(finished, tf.zeros_like(out), out), outputs)
        arrays = each(lambda array, out: array.write(time, out), arrays, outputs)
        each(lambda new, old: new.set_shape(old.shape), (new_inputs, ended), (inputs, finished))
        lengths = tf.where(finished, lengths, time + 1)
        return time + 1, arrays, each(carried, new_state, state), new_inputs, ended, lengths

    with tf1.variable_scope(scope, "decoder"):
        finished, inputs, state = decoder.initialize()
        arrays = each(new_array, decoder.output_size, decoder.output_dtype)
        _, arrays, state, _, _, lengths = tf.while_loop(
            lambda *loop: tf.logical_not(tf.reduce_all(loop[4])),
            step,
            (0, arrays, state, inputs, finished, tf.zeros_like(finished, tf.int32)),
            parallel_iterations=parallel_iterations,
            swap_memory=swap_memory,
            maximum_iterations=maximum_iterations,
        )
        outputs, state = decoder.finalize(each(lambda array: array.stack(), arrays), state, lengths)
        return outputs if output_time_major else each(swap_batch_and_time, outputs), state, lengths
