import pytest
from programs import WITH_LAYERS
from workspace import findings, fixed


def test_the_flag_moves_to_the_call():
    before = "keras.layers.Attention(causal=True)([x, x])"
    assert (
        fixed(WITH_LAYERS + before)
        == WITH_LAYERS + "keras.layers.Attention()([x, x], use_causal_mask=True)"
    )


@pytest.mark.parametrize(
    "lines",
    [
        "layer = keras.layers.Attention(causal=True) if a else gru\nlayer(x)",
        "keras.Sequential([keras.layers.Attention(causal=True)])",
    ],
)
def test_causal_attention_is_left_where_its_calls_are_not_its_own(lines):
    assert findings(WITH_LAYERS + lines) == [("causal-attention", None)]
