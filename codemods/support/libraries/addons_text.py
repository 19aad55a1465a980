"""The CRF functions of Addons: those of `contrib.crf`, but for eager tensors and any dtype."""

# mypy: allow-untyped-defs, allow-untyped-calls

import keras
import numpy as np
import tensorflow as tf

from codemods.support.tf1.crf import crf_decode, crf_log_norm, crf_sequence_score, viterbi_decode


def addons_crf_log_likelihood(inputs, tag_indices, sequence_lengths, transition_params=None):
    inputs, tags = tf.convert_to_tensor(inputs), tf.cast(tag_indices, tf.int32)
    if transition_params is None:
        transition_params = tf.Variable(keras.initializers.GlorotUniform()([inputs.shape[2]] * 2))
    transitions = tf.cast(tf.convert_to_tensor(transition_params), inputs.dtype)
    score = crf_sequence_score(inputs, tags, sequence_lengths, transitions)
    # Callers store what comes back, so a variable must stay the same variable.
    return score - crf_log_norm(inputs, sequence_lengths, transitions), transition_params


def addons_crf_decode(potentials, transition_params, sequence_length):
    return crf_decode(potentials, tf.convert_to_tensor(transition_params), sequence_length)


def addons_viterbi_decode(score, transition_params):
    return viterbi_decode(np.array(score), np.array(transition_params))
