import pytest
from programs import IMPORTS, PRETRAINED
from workspace import findings, fixed

LAYER = "class A(keras.Model):\n    def __init__(self):\n        self.a = {}"


def test_a_base_class_that_keeps_its_own_dict():
    program = f"{IMPORTS}import params\nclass A(params.WithParams, layers.Layer):\n    size = 1\n"
    assert 'if name == "_params":' in fixed(program, "--from", "2.4")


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
