"""Arguments that come from a dict or a `partial`, and classes that come from a table."""

import pytest
from workspace import findings, fixed

HEAD = """from functools import partial
from tensorflow.keras import Input, Model, layers, optimizers, regularizers
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "c = {'sgd': {'lr': 0.1, 'momentum': 0.9}}\noptimizers.SGD(**c['sgd'])",
            "SGD(learning_rate=c['sgd']['lr'], momentum=c['sgd']['momentum'])",
        ),
        (
            "c = dict(loss='mse', metrics=['mae', 'mse'], optimizer='sgd')\n"
            "x = Input((1,))\nModel(x, [x, x]).compile(**c)",
            "metrics=[c['metrics']] * 2,",
        ),
        ("make = partial(optimizers.SGD, lr=0.1)\nmake()\nmake()", "SGD, learning_rate=0.1)\n"),
        ("class Mine(layers.ConvLSTM2D):\n    pass\nMine(1, 2)", "(1, 2, recurrent_activation="),
        ("penalty = partial(regularizers.l1_l2, l1=0.5)\npenalty()", "penalty(l2=0.01)"),
        ("def f(name):\n    getattr(optimizers, name)(lr=0.1)", "name)(learning_rate=0.1)"),
        (
            "for kind in [layers.Conv2D, layers.ConvLSTM2D]:\n    kind(1, 2)",
            "partial(layers.ConvLSTM2D, recurrent_activation=",
        ),
    ],
)
def test_fixed(before, after):
    assert after in fixed(f"{HEAD}{before}\n", "--from", "2.4")


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("def f(**rest):\n    optimizers.SGD(**rest)\nf(decay=0.1)", "optimizer-decay"),
        ("def f(**rest):\n    optimizers.SGD(**rest)\nf(lr=0.1)", "optimizer-arguments"),
        ("c = {'momentum': 0.9}\nc['lr'] = 0.1\noptimizers.SGD(**c)", "optimizer-arguments"),
        (
            "sgd = optimizers.SGD()\ndef step(m):\n    sgd.apply_gradients(zip([], m.weights))\n"
            "step(Model())\nstep(Model())",
            "shared-optimizer",
        ),
        (
            "import tensorflow as tf\nclass Part(tf.Module):\n    w = tf.Variable(1.0)\n"
            "class Net(Model):\n    def __init__(self):\n        self.part = Part()",
            "module-variables",
        ),
        ("make = partial(optimizers.SGD, decay=0.1)\nmake(0.1)\nmake(0.2)", "optimizer-decay"),
    ],
)
def test_reported(text, rule):
    assert set(findings(f"{HEAD}{text}\n", "--from", "2.4")) == {(rule, None)}


@pytest.mark.parametrize(
    "text",
    [
        "c = {'learning_rate': 0.1}\noptimizers.SGD(**c)",
        "def f(**rest):\n    optimizers.SGD(rest.pop('lr'), **rest)\nf(lr=0.1)",
        "def f(lr, **rest):\n    optimizers.SGD(lr, **rest)\nf(lr=0.1)",
    ],
)
def test_left_alone(text):
    assert findings(f"{HEAD}{text}\n", "--from", "2.4") == []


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


def test_a_base_class_gets_training_for_the_layers_of_its_subclass():
    text = """class Base(Model):
    def call(self, x):
        return self.forward(x)
class Net(Base):
    def __init__(self):
        super().__init__()
        self.drop = layers.Dropout(0.5)
Net().compile("sgd")
"""
    assert "def call(self, x, training=None):" in fixed(HEAD + text, "--from", "2.4")


def test_one_optimizer_for_the_models_of_a_loop_is_built_on_them_all():
    text = """a, b, sgd = Model(), Model(), optimizers.SGD()
for gradients, net in [([], a), ([], b)]:
    sgd.apply_gradients(zip(gradients, net.weights))
"""
    assert "sgd.build([*a.weights, *b.weights])" in fixed(HEAD + text)


@pytest.mark.parametrize("given", ["'nadam'", "optimizers.Nadam()"])
def test_the_nadam_of_2_15_is_reported(given):
    [(_, fix)] = findings(f"{HEAD}Model().compile({given})\n", "--from", "2.15")
    assert fix is None


def test_a_slash_is_found_in_the_name_that_a_subclass_gives_itself():
    text = "class Net(Model):\n    def __init__(self):\n        super().__init__(name='a/b')\n"
    assert "name='a_b'" in fixed(HEAD + text, "--unsafe")


def test_the_backend_that_a_star_import_leaked_gets_an_import():
    assert "import backend as K\n" in fixed("from keras.regularizers import *\nK.mean(x)\n")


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
    assert findings(HEAD + text, "--from", "2.15") == found
