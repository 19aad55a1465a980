"""Where the comment goes that explains an odd edit."""

import ast

import pytest
from workspace import fixed

HEAD = (
    "from tensorflow.keras.initializers import RandomNormal\nfrom tensorflow.keras import layers\n"
)
USES = "\nlayers.Dense(1, kernel_initializer=init)\nlayers.Dense(1, kernel_initializer=init)\n"


@pytest.mark.parametrize(
    ("code", "next_line"),
    [
        ("init = RandomNormal()", "init = "),
        ("init = (\n    RandomNormal()\n)", "    keras.initializers.serialize("),
        ("init = \\\n    RandomNormal()", "init = \\"),
        ("if x: init = RandomNormal()", "if x: init"),
        ("if x:\n\tinit = RandomNormal()  # mine", "\tinit = "),
        ("if x:\n    pass\nelif y: init = RandomNormal()", "elif y: init"),
    ],
)
def test_it_stands_above_the_nearest_line_that_can_take_it(code, next_line):
    lines = fixed(HEAD + code + USES, "--from", "2.4").splitlines()
    [at] = [at for at, line in enumerate(lines) if "# As a config" in line]
    assert lines[at + 1].startswith(next_line)
    assert lines[at].index("#") == len(next_line) - len(next_line.lstrip())


def test_it_never_goes_into_a_string():
    result = fixed(HEAD + 'text = """a\n"""; init = RandomNormal()' + USES, "--from", "2.4")
    assert "serialize" in result
    assert "a\n" in [n.value for n in ast.walk(ast.parse(result)) if isinstance(n, ast.Constant)]


def test_it_stands_once_in_a_function():
    code = """
        from tensorflow import keras

        def build(model):
            model.add(keras.layers.Embedding(9, 2))
            model.add(keras.layers.Embedding(9, 2))
            model.compile("adam", "mse")
    """
    result = fixed(code, "--from", "2.15")
    assert (result.count("regularizers.L2(0.0)"), result.count("#")) == (2, 1)
    assert "def build(model):\n    # L2(0.0)" in result
