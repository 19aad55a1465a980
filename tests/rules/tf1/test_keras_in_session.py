"""Keras layers inside the graph of a Session."""

import pytest
from workspace import findings, fixed

GRAPH = """import tensorflow as tf
x = tf.placeholder(tf.float32, [None, 2])
session, net = tf.Session(), tf.keras.layers.Dense(2)
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("session.run(net.weights)", "session.run([v.value for v in net.weights])"),
        ("session.run([net.kernel, x])", "session.run([net.kernel.value, x])"),
        ("tf.keras.layers.Dropout(0.1)(x, training=flag)", "ScopedDropout(0.1)(x, training=flag)"),
        ("tf.keras.layers.Dense(x.shape[1])", "tf.keras.layers.Dense(int(x.shape[1]))"),
    ],
)
def test_what_can_be_is_fixed(before, after):
    assert fixed(f"{GRAPH}{before}\n").endswith(f"{after}\n")


@pytest.mark.parametrize(
    ("use", "is_reported"),
    [
        ("net.get_weights()", True),
        ("tf.nn.dynamic_rnn(tf.keras.layers.GRUCell(2), x)", True),
        ("tf.keras.layers.BatchNormalization()(x, training=True)", True),
        ("tf.keras.Sequential([tf.keras.layers.Dropout(0.1)])(x, training=True)", True),
        ("tf.keras.layers.GRU(2, dropout=0.1)(x, training=True)", True),
        ("tf.keras.layers.Dropout(0.1)(x, training=False)", False),
        ("session.run(tf.keras.optimizers.SGD().apply_gradients(pairs))", True),
        ("session.run(tf.keras.metrics.Mean().update_state(x))", True),
        ("session.run(tf.train.AdamOptimizer().apply_gradients(pairs))", False),
        ("net(x, training=True)", False),
        ("len(net.weights), tf.gradients(x, net.weights), tf.matmul(x, net.kernel)", False),
        ("session.run(tf.nn.rnn_cell.GRUCell(2).weights)", False),
        ("tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(2), x)", False),
        ("session.run(tf.layers.Dense(2).weights)", False),
    ],
)
def test_the_rest_is_reported(use, is_reported):
    after = fixed(f"{GRAPH}{use}\n")
    grades = [grade for rule, grade in findings(f"{GRAPH}{use}\n") if rule == "keras-in-session"]
    assert grades == [None] * is_reported
    assert ".value" not in after
