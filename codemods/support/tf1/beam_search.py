"""The beam search of `contrib.seq2seq`. Its tensors have the axes [batch, beam, ...]."""

# mypy: allow-untyped-defs, allow-untyped-calls

import math
from typing import Any, NamedTuple

import tensorflow as tf

from codemods.support.tf1.decoders import SequenceDecoder, embed_unless_done, embedding_function


def tile_batch(t, multiplier, name=None):
    """`seq2seq.tile_batch`: each row of each tensor, so many times in a row."""

    def repeated(tensor):
        tensor = tf.convert_to_tensor(tensor)
        rows, times = tf.compat.dimension_value(tensor.shape[0]), tf.get_static_value(multiplier)
        result = tf.gather(tensor, tf.range(tf.shape(tensor)[0] * multiplier) // multiplier)
        result.set_shape([rows * times if rows and times else None, *tensor.shape[1:]])
        return result

    return tf.nest.map_structure(repeated, t)


def trace_beams(values, parent_ids, lengths):
    """What each final beam held at each step. Both tensors are [time, batch, beam, ...]."""
    steps = tf.shape(parent_ids)[0]
    is_running = tf.transpose(tf.sequence_mask(lengths, steps))[:, :, None]
    last = tf.broadcast_to(tf.range(tf.shape(parent_ids)[2]), tf.shape(parent_ids)[1:])

    def back(later, step):
        parents, running = step
        return tf.where(running, tf.gather(parents, later, batch_dims=1), later)

    earlier = tf.scan(back, (parent_ids, is_running), last, reverse=True)
    beams = tf.concat([earlier[1:], last[None]], 0)
    return tf.ensure_shape(tf.gather(values, beams, batch_dims=2), values.shape), is_running


def gather_tree(step_ids, parent_ids, max_sequence_lengths, end_token):
    """`seq2seq.gather_tree`: the tokens of each beam, and only `end_token` after the first."""
    step_ids, parent_ids = map(tf.convert_to_tensor, (step_ids, parent_ids))
    ids, is_running = trace_beams(step_ids, parent_ids, max_sequence_lengths)
    ends_before = tf.cumsum(tf.cast(tf.equal(ids, end_token), tf.int32))
    return tf.where(is_running & tf.equal(ends_before, 0), ids, end_token)


class BeamSearchDecoderState(NamedTuple):
    cell_state: Any
    log_probs: Any
    finished: Any
    lengths: Any
    accumulated_attention_probs: Any


class BeamSearchDecoderOutput(NamedTuple):
    scores: Any
    predicted_ids: Any
    parent_ids: Any


class FinalBeamSearchDecoderOutput(NamedTuple):
    predicted_ids: Any
    beam_search_decoder_output: Any


class BeamSearchDecoder(SequenceDecoder):
    """`seq2seq.BeamSearchDecoder`."""

    tracks_own_finished = True

    def __init__(
        self,
        cell,
        embedding,
        start_tokens,
        end_token,
        initial_state,
        beam_width,
        output_layer=None,
        length_penalty_weight=0.0,
        *,
        reorder_tensor_arrays=True,
    ):
        self._cell, self._output_layer, self._beam_width = cell, output_layer, beam_width
        self._embedding_fn = embedding_function(embedding)
        self._length_penalty_weight = length_penalty_weight
        self._reorder_tensor_arrays = reorder_tensor_arrays
        self._end_token = tf.convert_to_tensor(end_token, tf.int32)
        starts = tf.convert_to_tensor(start_tokens, tf.int32)
        self.batch_size = tf.size(starts)
        self._start_tokens = tf.tile(starts[:, None], [1, beam_width])
        self._start_inputs = self._embedding_fn(self._start_tokens)
        self._initial_cell_state = self._split(initial_state)
        dtype = tf.nest.flatten(initial_state)[0].dtype
        self.output_size = BeamSearchDecoderOutput(*[tf.TensorShape([beam_width])] * 3)
        self.output_dtype = BeamSearchDecoderOutput(dtype, tf.int32, tf.int32)

    @staticmethod
    def _each(function, rank, tensors):
        """Counters and histories have no axis for the beam, and pass as they are."""

        def apply(tensor):
            has_beams = isinstance(tensor, tf.Tensor) and tensor.shape.rank >= rank
            return function(tensor) if has_beams else tensor

        return tf.nest.map_structure(apply, tensors)

    def _regrouped(self, tensors, rank, sizes):
        def reshaped(tensor):
            result = tf.reshape(tensor, tf.concat([sizes, tf.shape(tensor)[rank:]], 0))
            result.set_shape([*map(tf.get_static_value, sizes), *tensor.shape[rank:]])
            return result

        return self._each(reshaped, rank, tensors)

    def _split(self, tensors):
        return self._regrouped(tensors, 1, [self.batch_size, self._beam_width])

    def _merged(self, tensors):
        return self._regrouped(tensors, 2, [self.batch_size * self._beam_width])

    def initialize(self, name=None):
        """The beams all start alike, so only the first of them counts."""
        zeros = tf.zeros_like(self._start_tokens, self.output_dtype.scores)
        finished = tf.range(self._beam_width) + tf.cast(zeros, tf.int32) > 0
        log_probs, lengths = tf.where(finished, -math.inf + zeros, zeros), tf.cast(zeros, tf.int64)
        state = BeamSearchDecoderState(self._initial_cell_state, log_probs, finished, lengths, ())
        return finished, self._start_inputs, state

    def step(self, time, inputs, state, name=None):
        logits, cell_state = self._split(self._cell(*self._merged((inputs, state.cell_state))))
        if self._output_layer is not None:
            logits = self._output_layer(logits)
        words, ended = tf.shape(logits)[2], state.finished[:, :, None]
        is_end = tf.equal(tf.range(words), self._end_token)
        only_the_end = tf.where(is_end, tf.zeros([], logits.dtype), logits.dtype.min)
        totals = state.log_probs[:, :, None] + tf.where(
            ended, only_the_end, tf.nn.log_softmax(logits)
        )
        lengths = state.lengths[:, :, None] + tf.cast(~ended & ~is_end, tf.int64)
        penalty = ((5 + tf.cast(lengths, totals.dtype)) / 6) ** self._length_penalty_weight
        flat = [self.batch_size, -1]
        scores, best = tf.nn.top_k(tf.reshape(totals / penalty, flat), self._beam_width)
        ids, parents = best % words, best // words

        def of_parents(tensor):
            return tf.ensure_shape(tf.gather(tensor, parents, batch_dims=1), tensor.shape)

        had_finished = of_parents(state.finished)
        finished = had_finished | tf.equal(ids, self._end_token)
        state = BeamSearchDecoderState(
            self._each(of_parents, 2, cell_state),
            tf.gather(tf.reshape(totals, flat), best, batch_dims=1),
            finished,
            of_parents(state.lengths) + tf.cast(~had_finished, tf.int64),
            (),
        )
        outputs = BeamSearchDecoderOutput(scores, ids, parents)
        for output in outputs:
            output.set_shape(self._start_tokens.shape)
        return outputs, state, embed_unless_done(self, ids, finished), finished

    def finalize(self, outputs, final_state, sequence_lengths):
        longest = tf.cast(tf.reduce_max(final_state.lengths, 1), tf.int32)
        ids = gather_tree(outputs.predicted_ids, outputs.parent_ids, longest, self._end_token)

        def in_final_order(history):
            if not isinstance(history, tf.TensorArray):
                return history
            stacked = history.stack()
            by_beam = tf.reshape(stacked, tf.concat([tf.shape(ids), [-1]], 0))
            traced, _ = trace_beams(by_beam, outputs.parent_ids, longest)
            is_inside = tf.sequence_mask(final_state.lengths, tf.shape(ids)[0])
            mixed = tf.where(tf.transpose(is_inside, [2, 0, 1])[..., None], traced, by_beam)
            return tf.reshape(mixed, tf.shape(stacked))

        if self._reorder_tensor_arrays:
            cell_state = tf.nest.map_structure(in_final_order, final_state.cell_state)
            final_state = final_state._replace(cell_state=cell_state)
        return FinalBeamSearchDecoderOutput(ids, outputs), final_state
