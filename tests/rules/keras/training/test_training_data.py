"""What `fit` is given only at times is reported, and fixed only in a form that suits every case."""

import pytest
from workspace import findings, fixed

HEAD = """\
import numpy as np
from tensorflow import keras
model = keras.Sequential([keras.layers.Dense(1)])
x = np.ones((4, 2))
"""
OLD = ("--from", "2.4")
FLOW = "flow = keras.preprocessing.image.ImageDataGenerator().flow(x, x)\n"


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("model.fit(x, class_weight=[1, 2] if a else None)", ("class-weight-list", "safe")),
        ("model.fit(x, class_weight=[1, 2] if a else {0: 1})", ("class-weight-list", None)),
        ("model.fit(x, class_weight=[load(), load()])", ("class-weight-list", None)),
        ("model.fit(x, steps_per_epoch=n / 2 if a else None)", ("fractional-steps", None)),
        ("model.fit(x, {'out': x} if a else x)", ("target-dict", None)),
        ("model.predict([1, 2] if a else [x, x])", ("number-list", None)),
        ("model.predict([2 * i for i in range(3)])", ("number-list", "safe")),
        (FLOW + "model.fit(flow if a else x, epochs=2, steps_per_epoch=3)", ("short-epoch", None)),
        ("def g():\n    yield [x, x] if a else (x,)\nmodel.predict(g())", ("list-batch", None)),
        (
            "from sklearn.svm import SVC\n(model if a else SVC()).predict_proba(x)",
            ("predict-classes", "unsafe"),
        ),
    ],
)
def test_the_fix_is_graded_by_all_that_the_value_may_be(program, expected):
    assert findings(HEAD + program, *OLD) == [expected]


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (
            "n = None\nif a:\n    n = 9 / 2\nmodel.fit(x, steps_per_epoch=n)",
            "steps_per_epoch=None if n is None else math.ceil(n))",
        ),
        ("y = dict(out=x)\nmodel.fit(x, y)", 'model.fit(x, y["out"])'),
        (
            "def g():\n    batch = [x, x] if a else (x, x)\n    yield batch\nmodel.fit(g())",
            "yield tuple(batch) if isinstance(batch, list) else batch",
        ),
        (
            "layers = [keras.layers.Dense(3)]\nif a:\n    layers.append(keras.layers.Dense(1))\n"
            "keras.Sequential(layers).predict_classes(x)",
            "predict_classes(keras.Sequential(layers), x)",
        ),
    ],
)
def test_the_fix_suits_every_case_and_leaves_nothing(workspace, program, expected):
    assert expected in workspace.write(HEAD + program + "\n").fix(*OLD).read()
    assert workspace.report(*OLD)["findings"] == []


@pytest.mark.parametrize(
    "program",
    [
        "y = {'a': x}\ny['b'] = x\nmodel.fit(x, y)",
        "model.predict([a / 255, b / 255])",
        "rows = [[1, 2]]\nif a:\n    rows = np.array(rows)\nmodel.predict(rows)",
        FLOW + "same = flow\nmodel.fit(flow, epochs=2, steps_per_epoch=len(same))",
    ],
)
def test_right_code_is_left(program):
    assert fixed(HEAD + program, *OLD) == HEAD + program


def test_a_copy_of_each_column_is_not_taken_for_the_column_of_numbers():
    program = """
columns, picked = {"ids": [1, 2], "rows": x}, {}
for key, column in columns.items():
    picked[key] = column[keep] if isinstance(column, np.ndarray) else [column[i] for i in keep]
model.predict(picked["rows"])
"""
    assert findings(HEAD + program, *OLD) == []
