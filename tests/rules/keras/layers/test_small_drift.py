import pytest
from programs import IMPORTS
from workspace import findings


def test_a_drift_is_noted_once(workspace):
    program = "import keras\nkeras.Sequential().compile('sgd', loss='binary_crossentropy')\n"
    notes = workspace.write({"a.py": program, "b.py": program}).report("--from", "1.15")["notes"]
    assert [(note["path"], note["rule"]) for note in notes] == [("a.py", "small-drift")]


def test_only_compile_names_an_optimizer_of_keras():
    program = "import keras\nkeras.Sequential().compile(optimizer='adam', loss='mse')"
    assert findings(program, "--from", "1.15", kind="notes") == [("small-drift", None)]
    program = "import keras\nsettings = dict(optimizer='adam')"
    assert findings(program, "--from", "1.15", kind="notes") == []


def test_a_softmax_is_noted_only_with_a_mask():
    program = IMPORTS + "layers.Softmax()(x, mask=keep)"
    assert findings(program, "--from", "2.4", kind="notes") == [("small-drift", None)]
    assert findings(program.replace(", mask=keep", ""), "--from", "2.4", kind="notes") == []


@pytest.mark.parametrize(
    ("options", "count"),
    [("epochs=3", 1), ("epochs=n", 1), ("epochs=1", 0), ("epochs=3, shuffle=False", 0)],
)
def test_one_order_for_all_epochs_is_noted(options, count):
    program = f"{IMPORTS}keras.Sequential().fit(x, y, {options})"
    assert findings(program, "--from", "2.4", kind="notes") == [("small-drift", None)] * count
