import pytest
from programs import BARE_NAMES, pinned, subclass
from workspace import findings, fixed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            subclass(
                "def __init__(self, body):\n    self.body = body\n"
                "def call(self, x, **kwargs):\n    return self.body(x)",
                "keras.Model",
            ),
            "call(self, x, training=None, **kwargs)",
        ),
        (
            subclass(
                "def __init__(self):\n    self.rnn = layers.GRU(2, dropout=0.1)\n"
                "def call(self, x):\n    return self.rnn(x)",
                "keras.Model",
            ),
            "call(self, x, training=None)",
        ),
        (
            subclass("def call(self, x, **kw):\n    return x * kw['mask']"),
            "call(self, x, mask=None, **kw):\n        kw.update(mask=mask)",
        ),
    ],
)
def test_call_names_the_arguments_that_it_needs(before, after):
    assert after in fixed(pinned(before), "--unsafe")


@pytest.mark.parametrize(
    "body",
    [
        subclass("def __init__(self):\n    self.d = layers.Dropout(0.5)\ndef call(self, x): ..."),
        subclass(
            "def __init__(self):\n    self.d = layers.Dense(1)\ndef call(self, x): ...",
            "keras.Model",
        ),
        subclass(
            "def __init__(self):\n    self.d = layers.Dropout(0.5)\ndef call(self, x): ...",
            "keras.Model",
        )
        + "Own()(x, training=True)",
    ],
)
def test_a_call_that_needs_no_training_is_left(body):
    assert findings(pinned(body)) == []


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
    assert "def call(self, x, training=None):" in fixed(BARE_NAMES + text, "--from", "2.4")
