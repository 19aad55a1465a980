"""The name "hard_sigmoid" keeps its old meaning, however it is put together."""

import pytest
from workspace import findings, fixed

HEAD = "import sys\nfrom tensorflow import keras\n"


@pytest.mark.parametrize(
    "name",
    [
        '"hard_" + "sigmoid"',
        '"hard_" + sys.argv[1]',
        '"Hard_Sigmoid".lower()',
        'f"{sys.argv[1]}_sigmoid"',
        '"hard_%s" % "sigmoid"',
        '"hard_{}".format("sigmoid")',
        '"_".join(["hard", "sigmoid"])',
        '{"activation": "hard_sigmoid"}["activation"]',
    ],
)
def test_a_name_that_is_put_together_is_looked_up_with_its_old_meaning(name):
    after = fixed(f"{HEAD}name = {name}\nkeras.layers.Dense(1, activation=name)\n", "--from", "2.4")
    assert f"name = {name}\n" in after
    assert "Dense(1, activation=tf_legacy.keras2_activation(name))" in after


@pytest.mark.parametrize(
    "name", ['"hard_" + "swish"', '"soft" + sys.argv[1]', "sys.argv[1]  # or hard_sigmoid"]
)
def test_other_names_are_left(name):
    assert not findings(f"{HEAD}name = {name}\nkeras.layers.Activation(name)\n", "--from", "2.4")


def test_a_name_with_an_escape_is_found():
    after = fixed(HEAD + r'keras.layers.Activation("hard\x5fsigmoid")' + "\n", "--from", "2.4")
    assert "Activation(tf_legacy.keras2_hard_sigmoid)" in after


def test_an_option_that_is_read_by_its_key_stays_a_string():
    body = 'c = {"activation": "hard_sigmoid"}\nkeras.layers.Activation(c["activation"])\n'
    after = fixed(HEAD + body, "--from", "2.4", "--unsafe")
    assert 'c = {"activation": "hard_sigmoid"}' in after
    assert not findings(HEAD + body.replace("hard_", ""), "--from", "2.4")


def test_a_member_that_is_looked_up_by_name():
    body = 'def get(name="hard_sigmoid"):\n    return getattr(keras.activations, name)\n'
    assert "return tf_legacy.keras2_activation(name)" in fixed(HEAD + body, "--from", "2.4")
