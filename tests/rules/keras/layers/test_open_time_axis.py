import pytest
from programs import IMPORTS
from workspace import findings

STEPS = "keras.layers.TimeDistributed(keras.layers.Dense(1))"


@pytest.mark.parametrize(
    ("lines", "is_open"),
    [
        (f"{STEPS}(keras.Input((None, 2)))", True),
        (f"def make(length=None):\n    return {STEPS}(keras.Input((length, 2)))\nmake()", True),
        (f"def make(x):\n    return {STEPS}(x)", True),
        (f"{STEPS}(keras.Input((5, 2)))", False),
        (f"{STEPS}(keras.Input(batch_shape=(None, 5, 2)))", False),
        (f"keras.Input((None,))\ndef make(n):\n    return {STEPS}(keras.Input((n, 2)))", False),
    ],
)
def test_time_distributed_is_replaced_where_the_length_may_vary(lines, is_open):
    assert findings(IMPORTS + lines, "--from", "2.15") == [("open-time-axis", "safe")] * is_open
