import pytest
from programs import WITH_LAYERS
from workspace import findings

RAGGED = "keras.Input((None,), ragged=True)"
EMBED = "keras.layers.Embedding(4, 2)"
POOL = "keras.layers.GlobalAveragePooling1D()"


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        (f"keras.Sequential([{RAGGED}, {EMBED}, gru])", ("ragged-input", None)),
        (f"x = {EMBED}({RAGGED})\nkeras.layers.Bidirectional(gru)(x)", ("ragged-input", None)),
        (f"keras.Sequential([{RAGGED}, {EMBED}, {POOL}, keras.layers.Dense(1)])", None),
        (f"keras.layers.Dense(1)({POOL}({EMBED}({RAGGED})))", None),
    ],
)
def test_a_ragged_input_is_reported_where_it_reaches_a_recurrent_layer(lines, found):
    assert findings(WITH_LAYERS + lines, "--from", "2.15") == [found] * bool(found)
