import pytest
from programs import EAGER, fixed_eager
from workspace import findings, fixed


@pytest.mark.parametrize(
    "text",
    [
        "step = tf.Variable(0)\ntable = numpy.zeros(2)\ntable[step] = 1\n",
        "slots = {id(v): 0 for v in model.weights}\nnames = set(v.name for v in model.weights)\n",
    ],
)
def test_what_hashes_no_variable_is_left(text):
    assert findings(EAGER + text) == []


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("set(model.weights + model.losses)", "VariableSet(model.weights + model.losses)"),
        ("{w for w in model.weights if w.name}", "VariableSet(w for w in model.weights if w.name)"),
        ("dict(zip(model.weights, rates))", "VariableDict(zip(model.weights, rates))"),
        ("v = tf.Variable(0)\nrates = {v: 1}", "rates = VariableDict([(v, 1)])"),
        ("slots = {}\nfor w in model.weights:\n    slots[w] = 0", "slots = VariableDict()"),
        ("seen = set()\nseen.add(model.weights[0])", "seen = VariableSet()"),
    ],
)
def test_a_container_of_variables_goes_by_identity(before, now):
    assert now in fixed_eager(before + "\n")


def test_session_code_still_hashes_its_variables():
    text = "import tensorflow as tf\nv = tf.Variable(0)\ntf.Session().run(v, {v: 1})\n"
    assert "VariableDict" not in fixed(text)
