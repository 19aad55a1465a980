"""The linear-chain CRF of `contrib.crf`. Scores have the axes [batch, time, tag]."""

# mypy: allow-untyped-defs, allow-untyped-calls

import numpy as np
import tensorflow as tf
import tensorflow.compat.v1 as tf1


def crf_unary_score(tag_indices, sequence_lengths, inputs):
    inputs = tf.convert_to_tensor(inputs)
    mask = tf.sequence_mask(sequence_lengths, tf.shape(tag_indices)[1], inputs.dtype)
    chosen = tf.one_hot(tag_indices, tf.shape(inputs)[2], True, False)
    return tf.reduce_sum(tf.reduce_sum(tf.where(chosen, inputs, 0.0), 2) * mask, 1)


def crf_binary_score(tag_indices, sequence_lengths, transition_params):
    tags = tf.convert_to_tensor(tag_indices)
    scores = tf.gather_nd(transition_params, tf.stack([tags[:, :-1], tags[:, 1:]], -1))
    mask = tf.sequence_mask(sequence_lengths, tf.shape(tags)[1], scores.dtype)
    return tf.reduce_sum(scores * mask[:, 1:], 1)


def crf_sequence_score(inputs, tag_indices, sequence_lengths, transition_params):
    unary = crf_unary_score(tag_indices, sequence_lengths, inputs)
    return unary + crf_binary_score(tag_indices, sequence_lengths, transition_params)


def crf_forward(inputs, lengths, transitions, combine):
    """The score of all paths to each tag, step by step. It stands still after a sequence ends."""
    steps = tf.transpose(inputs, [1, 0, 2])
    times = tf.range(tf.shape(steps)[0])
    is_running = (times[:, None] > 0) & (times[:, None] < tf.cast(lengths, tf.int32))

    def advance(before, step):
        scores, running = step
        after = scores + combine(before[:, :, None] + transitions, 1)
        return tf.ensure_shape(tf.where(running[:, None], after, before), before.shape)

    return tf.scan(advance, (steps, is_running), steps[0]), is_running


def crf_log_norm(inputs, sequence_lengths, transition_params):
    totals, _ = crf_forward(inputs, sequence_lengths, transition_params, tf.reduce_logsumexp)
    return tf.where(tf.greater(sequence_lengths, 0), tf.reduce_logsumexp(totals[-1], 1), 0.0)


def crf_log_likelihood(inputs, tag_indices, sequence_lengths, transition_params=None):
    if transition_params is None:
        transition_params = tf1.get_variable("transitions", [inputs.shape[2]] * 2)
    score = crf_sequence_score(inputs, tag_indices, sequence_lengths, transition_params)
    return score - crf_log_norm(inputs, sequence_lengths, transition_params), transition_params


def crf_decode(potentials, transition_params, sequence_length):
    """The best tags, which are 0 after a sequence ends, and their score."""
    potentials = tf.convert_to_tensor(potentials)
    best, is_running = crf_forward(potentials, sequence_length, transition_params, tf.reduce_max)
    last, into = tf.argmax(best[-1], 1, tf.int32), tf.transpose(transition_params)

    def back(later, step):
        scores, goes_on = step
        earlier = tf.argmax(scores + tf.gather(into, later), 1, tf.int32)
        return tf.ensure_shape(tf.where(goes_on, earlier, later), later.shape)

    tags = tf.transpose(tf.scan(back, (best, tf.roll(is_running, -1, 0)), last, reverse=True))
    tags *= tf.sequence_mask(tf.maximum(sequence_length, 1), tf.shape(tags)[1], tf.int32)
    return tf.ensure_shape(tags, potentials.shape[:2]), tf.reduce_max(best[-1], 1)


def viterbi_decode(score, transition_params):
    """The best tags of one sequence and their score, in NumPy."""
    best, pointers = score[0], []
    for step in score[1:]:
        paths = best[:, None] + transition_params
        best = (step + paths.max(0)).astype(score.dtype)
        pointers.append(paths.argmax(0).astype(np.int32))
    tags = [best.argmax()]
    for earlier in reversed(pointers):
        tags.append(earlier[tags[-1]])
    return tags[::-1], best.max()
