import pytest
from programs import BARE_NAMES, grades, pinned, subclass
from workspace import findings, fixed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            subclass("def __init__(self):\n    self.ws = [tf.Variable(0.0, False) for _ in 'ab']"),
            "[keras.Variable(0.0, trainable=False) for",
        ),
        (
            subclass("def __init__(self, i):\n    self.w = tf.Variable(0.0, name=f'w/{i}')"),
            "name=f'w/{i}'.replace(",
        ),
        (
            subclass("def build(self, shape):\n    w = K.zeros((2, 3))\n    self.w = w"),
            'w = self.add_weight(shape=(2, 3), initializer="zeros")',
        ),
        (
            subclass("def build(self, shape):\n    self.w = K.ones(shape[1])"),
            'self.add_weight(shape=(shape[1],), initializer="ones")',
        ),
        (
            subclass("def build(self, shape):\n    self.w = tf.Variable(tf.zeros([2], 'int32'))"),
            "self.add_weight(shape=[2], initializer='zeros', dtype='int32')",
        ),
        (
            subclass("def build(self, shape):\n    self.w = tf.Variable(0.5, trainable=False)"),
            "add_weight(shape=(), initializer=keras.initializers.Constant(0.5), trainable=False)",
        ),
        (
            subclass("def build(self, shape):\n    self.w = tf.Variable(np.ones(2))"),
            "add_variable(self, lambda: np.ones(2))",
        ),
        (
            subclass("def build(self, shape):\n    self.w = tf.Variable(tf.ones(self.size))"),
            "add_variable(self, lambda: tf.ones(self.size))",
        ),
    ],
)
def test_a_variable_of_a_layer_becomes_a_weight(before, after):
    assert after in fixed(pinned(before), "--unsafe")


@pytest.mark.parametrize(
    "body",
    [
        "class Plain:\n    def __init__(self):\n        self.w = tf.Variable(0.0)",
        subclass("def build(self, shape):\n    print(tf.Variable(0.0))"),
        subclass("def __init__(self):\n    self.w = tf.Variable(0.0)", "tf.Module")
        + "Own().trainable_variables",
    ],
)
def test_a_variable_that_no_layer_holds_is_left(body):
    assert findings(pinned(body)) == []


def test_a_variable_that_is_scattered_to_is_reported():
    body = subclass("def __init__(self):\n    self.w = tf.Variable(x)\n    self.w.scatter_add(y)")
    assert grades("untracked-variable", pinned(body)) == [None]


def test_the_variables_of_a_module_in_a_model_are_reported():
    text = (
        "import tensorflow as tf\nclass Part(tf.Module):\n    w = tf.Variable(1.0)\n"
        "class Net(Model):\n    def __init__(self):\n        self.part = Part()"
    )
    assert set(findings(f"{BARE_NAMES}{text}\n", "--from", "2.4")) == {("module-variables", None)}


def test_a_variable_that_is_handed_to_a_layer_becomes_a_weight():
    text = """import tensorflow as tf
class Scale(tf.keras.layers.Layer):
    def __init__(self, factor):
        super().__init__()
        self.factor = factor
Scale(tf.Variable(2.0))
Scale(tf.Variable(3.0, trainable=False))
"""
    assert "(tf.keras.Variable(2.0))\nScale(tf.Variable(3.0" in fixed(text, "--from", "2.4")
