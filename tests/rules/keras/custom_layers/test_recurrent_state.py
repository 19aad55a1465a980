import pytest
from programs import BARE_NAMES, IMPORTS, PRETRAINED, WIRED, WITH_LAYERS
from workspace import findings, fixed

CELL = "class C(keras.layers.Layer):\n    state_size = tf.TensorShape({})\n    def call(self): ..."
START = """
class Cell(keras.layers.Layer):
    def get_initial_state(self, inputs=None, batch_size=None, dtype=None):
        if {}:
            dtype = self.kind
        return tf.zeros([batch_size, 1], dtype)
"""
STATE_SIZE_OF_NO_CELL = """
    from tensorflow.keras import layers
    class Encoder(layers.Layer):
        def __init__(self, state_size):
            super().__init__()
            self.state_size, self.dense = state_size, layers.Dense(2)
        def call(self, inputs, training=None):
            return self.dense(inputs)
    layers.RNN(layers.GRUCell(2))(Encoder(2)(layers.Input((3, 2))))
"""


def test_a_cell_takes_no_dtype_for_its_initial_state():
    before = "layers.GRUCell(1).get_initial_state(batch_size=2, dtype='float32')"
    after = "layers.GRUCell(1).get_initial_state(batch_size=2)"
    assert fixed(IMPORTS + WIRED + before, "--from", "2.4") == IMPORTS + WIRED + after
    assert findings(IMPORTS + WIRED + after, "--from", "2.4") == []


def test_states_given_to_reset_states_are_assigned():
    before = "keras.layers.GRU(1).reset_states([h])"
    after = (
        "for state, value in zip(keras.layers.GRU(1).states, keras.tree.flatten([h])):\n"
        "    state.assign(value)"
    )
    assert fixed(PRETRAINED + before, "--unsafe") == PRETRAINED + after


def test_the_initial_state_is_asked_for_by_batch_size():
    before = "gru(x, initial_state=gru.get_initial_state(x))"
    after = "gru(x, initial_state=gru.get_initial_state(batch_size=keras.ops.shape(x)[0]))"
    assert fixed(WITH_LAYERS + before) == WITH_LAYERS + after


def test_an_initial_state_by_size_is_left():
    lines = "gru.get_initial_state(size)"
    assert findings(WITH_LAYERS + lines) == []


@pytest.mark.parametrize(
    ("lines", "rule", "grade"),
    [
        ("gru(x, constants=[c])", "rnn-arguments", None),
        ("keras.layers.RNN(cell)([a, b])", None, None),
        (CELL.format("[3]"), "rnn-arguments", "safe"),
        (CELL.format("[3, 2]"), "rnn-arguments", None),
    ],
)
def test_constants_and_state_sizes(lines, rule, grade):
    assert findings(WITH_LAYERS + lines) == [(rule, grade)] * bool(rule)


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        (START.format("inputs is not None"), ("cell-initial-state", "safe")),
        (START.format("not dtype"), None),
    ],
)
def test_a_dtype_that_depends_on_the_inputs_is_found(lines, found):
    assert findings(WITH_LAYERS + lines, "--from", "2.15") == [found] * bool(found)


def test_a_state_size_does_not_make_a_cell():
    assert findings(STATE_SIZE_OF_NO_CELL, "--from", "2.15") == []


@pytest.mark.parametrize(
    ("size", "found"), [("state_size", [("cell-sublayers", "safe")]), ("n", [])]
)
def test_only_a_cell_has_its_sublayers_built(size, found):
    text = f"""class Step(layers.Layer):
    def __init__(self):
        self.{size}, self.dense = 2, layers.Dense(2)
    def call(self, x, states):
        return self.dense(x), states
layers.RNN(Step())
"""
    assert findings(BARE_NAMES + text, "--from", "2.15") == found
