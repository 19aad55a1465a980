import pytest
from programs import IMPORTS, layer_that_runs
from workspace import findings, fixed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return x + keras.backend.eye(3)", "return x + tf.eye(3)"),
        ("return keras.backend.zeros((3,), 'int32')", "return tf.zeros((3,), dtype='int32')"),
    ],
)
def test_a_variable_that_call_only_reads_becomes_a_tensor(before, after):
    assert after in fixed(layer_that_runs(before), "--from", "2.4")


def test_a_variable_that_call_updates_is_only_reported():
    body = "total = keras.backend.zeros(()); total.assign_add(x)"
    assert findings(layer_that_runs(body), "--from", "2.4") == [("variable-in-step", None)]
    assert (
        findings(IMPORTS + "def make():\n    return keras.backend.zeros((3,))", "--from", "2.4")
        == []
    )
