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
        ("def f(**rest):\n    optimizers.SGD(**rest)\nf(lr=0.1)", "missing-keyword"),
        ("c = {'momentum': 0.9}\nc['lr'] = 0.1\noptimizers.SGD(**c)", "missing-keyword"),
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
