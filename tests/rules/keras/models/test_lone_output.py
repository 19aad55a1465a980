import pytest
from programs import IMPORTS, WITH_LAYERS
from workspace import findings


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        ("keras.Model([x], y).input.shape", "lone-output"),
        ("keras.Model([x], [y]).predict(data)", None),
        ("keras.Model(keras.Model([x], y).input, y)", None),
    ],
)
def test_a_list_of_one_matters_only_where_it_is_read(lines, rule):
    assert findings(WITH_LAYERS + lines, "--from", "2.4") == [(rule, "safe")] * bool(rule)
    assert findings(WITH_LAYERS + lines, "--from", "2.16") == []


def test_a_list_of_one_is_followed_through_a_variable():
    text = "x = keras.Input((2,))\nends = [layers.Dense(1)(x)]\nkeras.Model(x, ends).output"
    assert findings(IMPORTS + text, "--from", "2.4") == [("lone-output", "safe")]
