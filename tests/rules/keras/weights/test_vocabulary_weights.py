import pytest
from programs import WITH_LAYERS
from workspace import findings


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        ("keras.layers.StringLookup().get_weights()", "vocabulary-weights"),
        ("gru.get_weights()", None),
    ],
)
def test_only_a_lookup_has_lost_its_weights(lines, rule):
    assert findings(WITH_LAYERS + lines) == [(rule, None)] * bool(rule)
