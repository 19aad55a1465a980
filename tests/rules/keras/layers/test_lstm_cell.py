import pytest
from programs import EAGER, TF1_PIN
from workspace import findings, fixed, source

HEAD = """\
import functools
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras.layers import RNN, Bidirectional, Dense
cells = tf.compat.v1.nn.rnn_cell
"""
PLAIN = "model = keras.Sequential([RNN(cells.LSTMCell(4))])\n"
GLOROT = 'recurrent_initializer="glorot_uniform"'


def migrated(code, *words):
    return fixed(HEAD + code, "--select", "lstm-cell", *words)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("RNN(cells.LSTMCell(4))", f"LSTM(4, {GLOROT})"),
        ("RNN(cell=cells.LSTMCell(num_units=4))", f"LSTM(units=4, {GLOROT})"),
        ("RNN(cells.BasicLSTMCell(4, 0.0))", f"LSTM(4, {GLOROT}, unit_forget_bias=False)"),
        ("RNN(cells.LSTMCell(4, False), True)", f"LSTM(4, {GLOROT}, return_sequences=True)"),
        ("RNN(cells.LSTMCell(4, activation=tf.nn.relu))", f'LSTM(4, activation="relu", {GLOROT})'),
        ("Bidirectional(RNN(cells.LSTMCell(4, activation=tf.tanh)))(x)", f"LSTM(4, {GLOROT}))(x)"),
        ("cell = cells.LSTMCell(n)\ny = RNN(cell)(x)", f"LSTM(n, {GLOROT})(x)"),
        (PLAIN + "Dense(2).set_weights(w)", "LSTM(4"),
        (PLAIN + "tape.gradient(loss, model.trainable_variables)", "LSTM(4"),
    ],
)
def test_the_stock_layer_is_used_where_it_is_the_same_model(old, new):
    assert f"keras.layers.{new}" in migrated(old)


@pytest.mark.parametrize(
    "old",
    [
        "RNN(cells.LSTMCell(4, True))",
        "RNN(cells.LSTMCell(4, num_proj=size))",
        "RNN(cells.LSTMCell(4, cell_clip=3.0))",
        "RNN(cells.LSTMCell(4, forget_bias=0.5))",
        "RNN(cells.LSTMCell(4, **options))",
        "RNN(cells.LSTMCell(4, initializer=mine))",
        "RNN(cells.LSTMCell(4, initializer=keras.initializers.Orthogonal()))",
        "RNN(cells.LSTMCell(4, initializer=tf.random_normal_initializer(seed=1)))",
        "RNN(cells.LSTMCell(4, initializer=keras.initializers.Constant(table)))",
        "Bidirectional(RNN(cells.LSTMCell(4, initializer=tf.constant_initializer(1))))",
        "RNN(cells.LSTMCell(4), return_state=True)",
        "RNN(cells.LSTMCell(4))(x, initial_state=state)",
        "RNN(cells.LSTMCell(4))([x, c, h])",
        "layer = Bidirectional(RNN(cells.LSTMCell(4)))\nlayer(x, initial_state=state)",
        "RNN([cells.LSTMCell(4), cells.LSTMCell(4)])",
        "cell = cells.LSTMCell(4)\nRNN(cell)(x), RNN(cell)(y)",
        "cell = cells.LSTMCell(4)\nfor _ in range(2):\n    x = RNN(cell)(x)",
        "n = 4\ncell = cells.LSTMCell(n)\nn = 8\nRNN(cell)",
        'RNN({"lstm": cells.LSTMCell}[kind](4))',
        "RNN(functools.partial(cells.LSTMCell, num_proj=2)(4))",
        PLAIN + 'model.load_weights("old.h5")',
        PLAIN + 'model.get_layer("rnn")',
        PLAIN + "penalty = sum(map(tf.nn.l2_loss, model.trainable_variables))",
        PLAIN + "model.compile(keras.optimizers.Adam(clipnorm=1))",
    ],
)
def test_any_other_cell_keeps_the_old_layout(old):
    assert "FusedLSTMCell" in migrated(old)


def test_a_cell_that_a_layer_steps_by_hand_starts_from_its_initial_state():
    new = migrated(
        "class Step(keras.layers.Layer):\n"
        "    def __init__(self):\n"
        "        self.cell = cells.GRUCell(4)\n"
        "    def call(self, x):\n"
        "        return self.cell(x, self.cell.zero_state(8, tf.float32))\n"
    )
    assert "FusedGRUCell(4)" in new
    assert "self.cell.get_initial_state(8)" in new


def test_a_stack_drops_its_flag():
    new = migrated("RNN(cells.MultiRNNCell([cells.GRUCell(4)], state_is_tuple=True))")
    assert "RNN(keras.layers.StackedRNNCells([FusedGRUCell(4)]))" in new


@pytest.mark.parametrize(
    ("code", "grade"),
    [
        ("RNN(cells.DropoutWrapper(cell, 0.5))", None),
        ("RNN(cells.MultiRNNCell(stack, state_is_tuple=False))", None),
        ("RNN(cells.LSTMCell(4, num_unit_shards=2))", None),
        ("cell = cells.LSTMCell(4)\nRNN(cell)\nprint(cell._kernel)", None),
        ("class Mine(cells.LSTMCell):\n    pass\nRNN(Mine(4))", None),
        ("RNN(cells.LSTMCell(4, reuse=True))", "unsafe"),
        (PLAIN + "tf.train.Checkpoint(model=model).restore(path)", "unsafe"),
    ],
)
def test_what_cannot_be_carried_over_safely_is_reported(code, grade):
    assert findings(HEAD + code, "--select", "lstm-cell") == [("lstm-cell", grade)]


@pytest.mark.parametrize(
    "code", ["RNN(keras.layers.LSTMCell(4))", "tf.compat.v1.nn.dynamic_rnn(cells.LSTMCell(4), x)"]
)
def test_other_cells_are_left_to_others(code):
    assert findings(HEAD + code, "--select", "lstm-cell") == []


def test_a_cell_that_cannot_be_followed_is_for_keras_if_nothing_else_runs_cells():
    text = "def wrap(cell, layer=RNN):\n    return layer(cell)\nwrap(cells.LSTMCell(4))\n"
    assert "wrap(FusedLSTMCell(4))" in migrated(text)


def test_other_support_code_is_still_used_beside_a_keras_rnn():
    text = f"{HEAD}{PLAIN}settings = tf.contrib.training.HParams(rate=0.1)\n"
    assert "settings = HParams(rate=0.1)" in fixed(text).replace("tf_legacy.", "")


@pytest.mark.parametrize(
    "text",
    [
        "keras.layers.RNN(tf.nn.RNNCellDropoutWrapper(cell))",
        """
            from tensorflow.compat.v1.nn.rnn_cell import GRUCell
            class Net(keras.Model):
                def call(self, x):
                    return tf.compat.v1.nn.dynamic_rnn(GRUCell(2), x)
            Net().fit(x)
            """,
    ],
)
def test_a_cell_of_tensorflow_1_that_cannot_be_replaced_is_reported(text):
    assert ("lstm-cell", None) in findings(
        {"main.py": EAGER + source(text), "requirements.txt": TF1_PIN}
    )
