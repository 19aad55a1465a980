import pytest
from programs import PRETRAINED
from workspace import findings

LAYER = "class A(keras.Model):\n    def __init__(self):\n        self.a = {}"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (LAYER.format("defaultdict(list)"), [("dict-attribute", "safe")]),
        (LAYER.format("defaultdict(lambda: keras.layers.Dense(1))"), [("dict-attribute", None)]),
        (LAYER.format("dict(a=1)"), []),
    ],
)
def test_a_defaultdict_on_a_model_is_found(lines, expected):
    assert findings(PRETRAINED + lines) == expected
