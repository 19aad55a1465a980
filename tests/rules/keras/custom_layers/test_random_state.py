import pytest
from programs import IMPORTS
from workspace import findings, fixed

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


@pytest.mark.parametrize("name", ["GaussianNoise", "SpatialDropout1D", "AlphaDropout"])
def test_a_random_layer_that_is_made_in_call_is_reported(name):
    program = f"""
class Noisy(layers.Layer):
    def call(self, x, training=None):
        return layers.{name}(0.1)(x, training=training)
"""
    assert ("random-state", None) in findings(IMPORTS + program, "--from", "2.4")
