"""contrib's decoders, CRF, vocabularies and metrics. Gradients through loops are slow to build."""

from pathlib import Path

import numpy as np
import tensorflow as tf
from harness import data, numbers, probe
from tensorflow.contrib import crf, lookup, losses, metrics, rnn, seq2seq
from tensorflow.contrib.learn import preprocessing as words

LENGTHS = [3, 2]


def attending(kinds, tiles=1, **options):
    memory, lengths = seq2seq.tile_batch((data(2, 3, 2), tf.constant(LENGTHS)), tiles)
    mechanisms = {
        "luong": lambda: seq2seq.LuongAttention(2, memory, lengths, scale=True),
        "bahdanau": lambda: seq2seq.BahdanauAttention(3, memory, lengths, normalize=True),
    }
    made = tf.nest.map_structure(lambda kind: mechanisms[kind](), kinds)
    cell = seq2seq.AttentionWrapper(rnn.BasicRNNCell(2), made, **options)
    rows = tf.shape(memory)[0]
    return cell, cell.zero_state(rows, tf.float32).clone(cell_state=tf.tanh(memory[:, 0]))


def decoded(decoder, **options):
    results = tf.nest.flatten(seq2seq.dynamic_decode(decoder, **options))
    return {"outputs": results, "train": []}


def embedding():
    return tf.get_variable("embedding", [4, 2])


@probe({"kinds": "luong", "attention_layer_size": 3})
def teacher_forcing(**options):
    cell, state = attending(**options)
    helper = seq2seq.TrainingHelper(data(2, 3, 2), LENGTHS)
    decoder = seq2seq.BasicDecoder(cell, helper, state, tf.layers.Dense(4))
    return decoded(decoder, impute_finished=True)


@probe(
    make=[
        lambda: seq2seq.GreedyEmbeddingHelper(embedding(), [0, 1], 2),
        lambda: seq2seq.SampleEmbeddingHelper(embedding(), [0, 1], 2, 0.5, seed=1),
        lambda: seq2seq.ScheduledEmbeddingTrainingHelper(
            data(3, 2, 2), LENGTHS, embedding(), 0.5, True, seed=1, scheduling_seed=2
        ),
    ]
)
def sampling(make):
    decoder = seq2seq.BasicDecoder(rnn.BasicRNNCell(4), make(), data(2, 4))
    return decoded(decoder, output_time_major=True, maximum_iterations=4, parallel_iterations=1)


@probe({"kinds": ["bahdanau"], "alignment_history": True}, penalty=[0.6])
def beam_search(penalty, **options):
    cell, state = attending(tiles=3, **options)
    starts, layer = tf.fill(tf.shape(data(2)), 0), tf.layers.Dense(4)
    decoder = seq2seq.BeamSearchDecoder(cell, embedding(), starts, 1, state, 3, layer, penalty)
    return decoded(decoder, maximum_iterations=4)


@probe()
def decoder_parts():
    bases = seq2seq.AttentionMechanism, seq2seq.Helper, seq2seq.Decoder
    kinds = seq2seq.LuongAttention, seq2seq.TrainingHelper, seq2seq.BasicDecoder
    records = seq2seq.AttentionWrapperState, seq2seq.BasicDecoderOutput
    fields = [record._fields for record in (*records, seq2seq.FinalBeamSearchDecoderOutput)]
    ids, parents = np.int32(numbers((2, 4, 2, 3), "beams") * 1.5 + 1.5)
    return {
        "outputs": seq2seq.gather_tree(ids, parents, [4, 3], 2),
        "facts": [list(map(issubclass, kinds, bases)), fields],
    }


@probe(lengths=[[3, 2, 1, 0]])
def tagging(lengths):
    scores = tf.get_variable("scale", [3]) * data(4, max(lengths), 3)
    tags = tf.argmax(data(4, max(lengths), 3), 2)
    lengths = tf.placeholder_with_default(lengths, [None])
    likelihood, moves = crf.crf_log_likelihood(scores, tags, lengths)
    outputs = [
        likelihood,
        crf.crf_decode(scores, moves, lengths),
        crf.crf_sequence_score(scores, tags, lengths, moves),
        crf.crf_log_norm(scores, lengths, moves),
        crf.crf_unary_score(tags, lengths, scores),
        crf.crf_binary_score(tags, lengths, moves),
    ]
    path, _ = crf.viterbi_decode(numbers((5, 3), "scores"), numbers((3, 3), "moves"))
    return {"outputs": outputs, "train": [], "facts": list(map(int, path))}


@probe(buckets=[0, 3])
def tables(buckets):
    Path("words.txt").write_text("a\nb\n")
    keys, ids = tf.constant(["b", "x", "y"]), tf.constant([1, 5], tf.int64)
    own = lookup.HashTable(lookup.KeyValueTensorInitializer(["x"], [3]), -1)
    found = [
        lookup.index_table_from_file("words.txt", buckets).lookup(keys),
        lookup.index_table_from_tensor(["a", "b"], buckets, 7).lookup(keys),
        lookup.index_to_string_table_from_file("words.txt").lookup(ids),
        lookup.index_to_string_table_from_tensor(["a", "b"], "?").lookup(ids),
        own.lookup(keys),
    ]
    with tf.Session() as session:
        session.run([tf.tables_initializer(), own.init])
        return {"facts": [str(values.tolist()) for values in session.run(found)]}


@probe(min_frequency=[0, 1])
def vocabulary(min_frequency):
    texts = ["it's a b-c, HTMLPage", "b-c a a CamelCase a x"]
    processor = words.VocabularyProcessor(5, min_frequency, words.CategoricalVocabulary())
    rows = [row.tolist() for row in processor.fit_transform(texts)]
    processor.save("vocabulary")
    again = words.VocabularyProcessor.restore("vocabulary")
    back = list(again.reverse(again.transform(["a new x"])))
    return {"facts": [rows, back, len(again.vocabulary_), again.vocabulary_._mapping]}


@probe(weights=[0.5, [2.0, 0.0], [[2.0, 0.0, 1.0]] * 2])
def contrib_losses(weights):
    scores, labels = tf.sigmoid(data(2, 3)), tf.constant([[0.0, 1.0, 1.0]] * 2)
    return [
        losses.mean_squared_error(scores, labels, weights),
        losses.absolute_difference(scores, labels, weights),
        losses.log_loss(scores, labels, weights),
        losses.sigmoid_cross_entropy(scores, labels, weights, 0.2),
        losses.get_total_loss(),
    ]


@probe()
def streaming():
    scores, labels = tf.constant([0.2, 0.7, 0.9, 0.6]), tf.constant([0, 1, 0, 0])
    classes, truth = tf.cast(scores > 0.5, tf.int32), tf.cast(labels, tf.float32)
    _, updates = metrics.aggregate_metric_map(
        {
            "accuracy": metrics.streaming_accuracy(classes, labels, scores),
            "auc": metrics.streaming_auc(scores, labels, num_thresholds=5),
            "precision": metrics.streaming_precision(classes, labels),
            "recall": metrics.streaming_recall(predictions=classes, labels=labels),
            "iou": metrics.streaming_mean_iou(classes, labels, 2),
            "mean": metrics.streaming_mean(scores),
            "absolute": metrics.streaming_mean_absolute_error(scores, truth),
            "squared": metrics.streaming_mean_squared_error(scores, truth),
            "root": metrics.streaming_root_mean_squared_error(scores, truth),
        }
    )
    with tf.Session() as session:
        session.run(tf.local_variables_initializer())
        values = session.run([*updates.values(), metrics.accuracy(classes, labels, scores)])
    return {"facts": [np.float64(value).tolist() for value in values]}


@probe()
def scipy_optimizer():
    """Only that it can be made: today's TensorFlow comes without SciPy."""
    loss = tf.reduce_sum(tf.get_variable("weights", [2]) ** 2)
    optimizer = tf.contrib.opt.ScipyOptimizerInterface(loss, method="CG")
    return {"facts": optimizer.optimizer_kwargs}
