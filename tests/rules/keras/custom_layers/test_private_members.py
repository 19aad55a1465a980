import pytest
from programs import PRETRAINED
from workspace import findings, fixed

HEAD = "from tensorflow import keras\nmodel = keras.models.load_model('m.keras')\n"
OLD = ("--from", "2.15")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("model._make_predict_function()", "model.make_predict_function()"),
        ("model.layers[0]._name = 'a'", "model.layers[0].name = 'a'"),
        (
            "for l in model.layers: l._name = l._name + 'a'",
            "for l in model.layers: l.name = l.name + 'a'",
        ),
        ("def f(x): return x._keras_shape[1]", "def f(x): return tuple(x.shape)[1]"),
        ("keras.layers.LeakyReLU().alpha", "keras.layers.LeakyReLU().negative_slope"),
    ],
)
def test_a_member_takes_todays_name(before, after):
    assert fixed(HEAD + before, *OLD) == HEAD + after


@pytest.mark.parametrize(
    ("line", "grade"),
    [
        ("def f(net): return net._is_compiled", "unsafe"),
        ("model._make_train_function()", None),
        ("model.layers[1]._inbound_nodes[0].inbound_layers", None),
    ],
)
def test_the_grade_of_the_fix(line, grade):
    assert findings(HEAD + line) == [("private-member", grade)]


@pytest.mark.parametrize(
    "line",
    [
        "def f(thing): thing._name = thing._dtype",
        "def f(x): return x._keras_shape if hasattr(x, '_keras_shape') else x.shape",
        "class A(keras.Model):\n    def f(self): self._name = 1\n    def g(self): self._name",
        "class A(keras.Model):\n    def _set_inputs(self): pass\nA()._set_inputs()",
    ],
)
def test_the_projects_own_members_are_left(line):
    assert findings(HEAD + line, *OLD) == []


def test_a_folder_of_tests_does_not_hide_the_package_of_its_name(workspace):
    files = {
        "shop/__init__.py": PRETRAINED,
        "tests/shop/test_a.py": "import shop\nshop.model._name = 'a'",
    }
    assert (
        workspace.write(files)
        .fix("--from", "2.15")
        .read("tests/shop/test_a.py")
        .endswith(".name = 'a'")
    )
