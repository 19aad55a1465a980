import pytest
from programs import IMPORTS, PRETRAINED, WIRED
from workspace import findings, fixed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("model.layers[0].input", "model.layers[0].output"),
        ("model.get_layer('image').input", "model.get_layer('image').output"),
        ("model.layers[1].input", None),
        ("keras.Sequential([]).layers[0].input", None),
    ],
)
def test_the_input_of_an_input_layer_is_its_output(before, after):
    assert fixed(IMPORTS + WIRED + before, "--from", "2.4") == IMPORTS + WIRED + (after or before)
    assert findings(IMPORTS + WIRED + (after or before), "--from", "2.4") == []


def test_the_first_layer_of_a_loaded_model_may_be_its_input():
    program = IMPORTS + "keras.models.load_model(path).layers[0].input"
    assert "layer_input(keras.models.load_model(path).layers[0])" in fixed(program, "--from", "2.4")


def test_setting_the_outputs_of_a_model_is_reported():
    lines = "model.outputs = [y]"
    assert findings(PRETRAINED + lines) == [("layer-internals", None)]


def test_a_helper_that_gets_both_kinds_of_model_asks_which():
    lines = "def first(m): return m.input\nfirst(model), first(keras.Sequential())"
    assert "tf_legacy.model_input(m)\n" in fixed(PRETRAINED + lines)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("layers.StringLookup(mask_token=None).vocab_size()", ".vocabulary_size()"),
        ("tf.distribute.MirroredStrategy().experimental_run_v2(f)", "Strategy().run(f)"),
    ],
)
def test_a_renamed_method_takes_todays_name(before, after):
    assert fixed(IMPORTS + before, "--from", "2.4").endswith(after or before)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("layers.Embedding(2, 2).input_length", "missing-name"),
        ("keras.callbacks.TensorBoard().writer", "missing-name"),
        ("layers.BatchNormalization().axis[0]", "layer-attribute"),
    ],
)
def test_a_member_that_is_gone_or_changed_is_reported(text, rule):
    assert findings(
        {"main.py": IMPORTS + text, "requirements.txt": "tensorboard"}, "--from", "2.4"
    ) == [(rule, None)]
