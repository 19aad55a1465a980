import pytest
from programs import IMPORTS, WIRED, WITH_LAYERS
from workspace import findings, fixed

MODEL_INIT = "class M(keras.Model):\n    def __init__(self):\n        super().__init__({})"
IMAGES = "keras.preprocessing.image_dataset_from_directory(folder, {}=True)"
TABLE_OF_CLASSES = """
    from tensorflow.keras import initializers
    KINDS = {"uniform": initializers.RandomUniform, "normal": initializers.RandomNormal}
    def make(kind, options):
        return KINDS[kind](**options)
    make(input(), {"minval": 0.0})
"""


def test_a_layer_does_not_pass_itself_to_its_base():
    before = "class A(layers.Layer):\n    def __init__(self):\n        super().__init__(self)"
    after = "class A(layers.Layer):\n    def __init__(self):\n        super().__init__()"
    assert fixed(IMPORTS + WIRED + before, "--from", "2.4") == IMPORTS + WIRED + after
    assert findings(IMPORTS + WIRED + after, "--from", "2.4") == []


def test_a_model_does_not_pass_itself_to_its_base():
    before = MODEL_INIT.format("self")
    assert fixed(WITH_LAYERS + before) == WITH_LAYERS + MODEL_INIT.format("")


def test_smart_resize_takes_its_new_name():
    before = IMAGES.format("smart_resize")
    assert fixed(WITH_LAYERS + before) == WITH_LAYERS + IMAGES.format("crop_to_aspect_ratio")


def test_a_model_still_passes_inputs_and_outputs_to_its_base():
    lines = MODEL_INIT.format("inputs, outputs")
    assert findings(WITH_LAYERS + lines) == []


def test_options_for_a_table_of_classes_are_not_reported():
    assert findings(TABLE_OF_CLASSES, "--from", "2.15") == []


@pytest.mark.parametrize(
    ("setup", "before", "after"),
    [
        (
            "attend = layers.MultiHeadAttention(1, 2)\n",
            "attend(x, x, x, keep)",
            "attend(x, x, x, attention_mask=keep)",
        ),
        ("", "layers.Normalization().adapt(x, batch_size=8)", "layers.Normalization().adapt(x)"),
        ("", "layers.TextVectorization().adapt(x, batch_size=8)", None),
    ],
)
def test_methods_of_layers_take_todays_arguments(setup, before, after):
    assert fixed(IMPORTS + setup + before, "--from", "2.4").endswith(after or before)


def test_the_steps_of_adapt_are_reported():
    text = "layers.Normalization().adapt(x, steps=2)"
    assert findings(
        {"main.py": IMPORTS + text, "requirements.txt": "tensorboard"}, "--from", "2.4"
    ) == [("missing-keyword", None)]
