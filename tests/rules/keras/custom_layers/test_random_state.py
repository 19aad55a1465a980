import pytest
from programs import IMPORTS
from workspace import fixed

DROPPING = "model = keras.Sequential([layers.Dropout(0.1)])\n"


@pytest.mark.parametrize(
    ("setup", "before", "after"),
    [
        (DROPPING, "model.non_trainable_variables", "model.non_trainable_weights"),
        (DROPPING, "model.trainable_variables", None),
        (DROPPING, "keras.metrics.Mean().variables", None),
        ("", "layers.Dense(1).variables", None),
    ],
)
def test_the_state_of_a_seed_is_kept_out_of_the_variables(setup, before, after):
    assert fixed(IMPORTS + setup + before, "--from", "2.4").endswith(after or before)
