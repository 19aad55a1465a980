import pytest
from workspace import findings

LAYER = """
from tensorflow import keras
class Attention(keras.layers.Layer):
    def __call__(self, x):
        return keras.layers.Dense(2)(x)
"""


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("keras.Sequential([Attention()])", [("layer-internals", None)]),
        ("keras.Sequential().add(Attention())", [("layer-internals", None)]),
        ("Attention()(keras.Input((2,)))", []),
    ],
)
def test_layers_made_in_the_call_operator_are_lost_to_a_sequential(use, expected):
    assert findings(LAYER + use) == expected
