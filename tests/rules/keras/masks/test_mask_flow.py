"""Where masks went under Keras 2, and which layers must pass them on."""

import re

import pytest
from programs import IMPORTS, WIRED
from workspace import findings, fixed, source

HEAD = """\
from tensorflow import keras
from tensorflow.keras import layers
ids, other = keras.Input((3,)), keras.Input((3, 2))
x = layers.Embedding(4, 2, mask_zero=True)(ids)
"""


def program(body, pin="tensorflow==2.15.1"):
    return {"main.py": HEAD + source(body), "requirements.txt": pin}


def imported(text):
    return [n for line in re.findall(r"from tf_legacy import (.*)", text) for n in line.split(", ")]


@pytest.mark.parametrize(
    ("body", "replaced"),
    [
        ("layers.GRU(2)(layers.LSTM(2, return_sequences=True)(layers.Dropout(0.1)(x)))", ["LSTM"]),
        ("for _ in range(2):\n    x = layers.GRU(2, return_sequences=True)(x)", ["GRU"]),
        (
            """
            y, h = layers.GRU(2, return_sequences=True, return_state=True)(x)
            layers.TimeDistributed(layers.Dense(1))(y)
            """,
            ["GRU", "TimeDistributed"],
        ),
        (
            "keras.Sequential([layers.Masking(), layers.SimpleRNN(2, return_sequences=True)])",
            ["SimpleRNN"],
        ),
        (
            """
            class Encoder(keras.Model):
                def __init__(self):
                    self.embed = layers.Embedding(4, 2, mask_zero=True)
                    self.rnn = layers.Bidirectional(layers.LSTM(2, return_sequences=True))
                def call(self, ids):
                    return self.rnn(self.embed(ids))
            """,
            ["Bidirectional"],
        ),
        (
            """
            inner = keras.Model(other, layers.GRU(2, return_sequences=True)(other))
            stack = keras.Sequential([layers.LSTM(2, return_sequences=True)])
            stack(inner(keras.Model(ids, x)(keras.Input((3,)))))
            """,
            ["GRU", "LSTM"],
        ),
        (
            """
            class Block(layers.Layer):
                def __init__(self):
                    self.rnn = layers.GRU(2, return_sequences=True)
                def call(self, steps):
                    return self.rnn(steps)
            layers.LSTM(2, return_sequences=True)(Block()(x))
            """,
            ["GRU", "LSTM"],
        ),
        ("layers.GRU(2)(x, initial_state=[state])", ["GRU"]),
        ("layers.LSTM(2)(x, training=flag)", []),
        ("layers.LSTM(2, return_sequences=True)(other)", []),
        ("layers.LSTM(2, return_sequences=True)(layers.Conv1D(2, 1)(x))", []),
        ("layers.add([x, other])", ["Add"]),
        ("layers.Concatenate()([x, layers.Masking()(other)])", ["Concatenate"]),
        ("layers.Multiply()([x, layers.Dense(2)(x)])", ["Multiply"]),
        ("layers.Add()([x, layers.Dense(2)(x)])", []),
        ("layers.Add()([x, layers.Embedding(4, 2, mask_zero=True)(ids)])", []),
        ("layers.Concatenate()([layers.LSTM(2)(x), other])", []),
    ],
)
def test_only_layers_that_would_lose_a_mask_are_replaced(body, replaced):
    assert imported(fixed(program(body))) == replaced


@pytest.mark.parametrize(("pin", "count"), [("2.4.0", 2), ("2.11.0", 1), ("2.15.0", 0)])
def test_masks_are_reported_for_the_releases_that_ignored_them(pin, count):
    body = "layers.BatchNormalization()(layers.MultiHeadAttention(1, 2)(x, x))"
    found = findings(program(body, f"tensorflow=={pin}"), "--ignore", "attention-scale")
    assert found == [("newly-applied-mask", None)] * count


def test_a_time_distributed_embedding_keeps_its_mask():
    lines = "layers.TimeDistributed(layers.Embedding(3, 2, mask_zero=True))(x)"
    assert "import TimeDistributed" in fixed(IMPORTS + WIRED + lines, "--from", "2.4")
