import pytest
from workspace import findings

MODEL = """
import keras
x = keras.Input((2,))
model = keras.Model(x, keras.layers.Dense(1{name})(x))
"""


@pytest.mark.parametrize(
    ("use", "era", "new"),
    [
        ("model.get_layer('dense_1')", "1.15", "dense"),
        ("model.get_layer(name='max_pooling2d_3')", "1.15", "max_pooling2d_2"),
        ("model.compile(loss={'dense_1': 'mse'})", "1.15", "dense"),
        ("model.predict({'input_1': data})", "2.4", "input_layer"),
    ],
)
def test_the_finding_says_what_the_name_is_today(workspace, use, era, new):
    found = workspace.write(MODEL.format(name="") + use).report("--from", era)["findings"]
    (message,) = (finding["message"] for finding in found if finding["rule"] == "default-name")
    assert f" is now {new};" in message


@pytest.mark.parametrize(
    ("name", "use", "era"),
    [
        ("", "model.get_layer('dense_1')", "2.4"),
        ("", "model.get_layer('block_1')", "1.15"),
        ("", "keras.models.load_model('a.keras').get_layer('dense_1')", "1.15"),
        (", name='dense_1'", "model.get_layer('dense_1')", "1.15"),
        (", name='dense_%d' % i", "model.get_layer('dense_1')", "1.15"),
        (", name=f'dense_{i}'", "model.get_layer('dense_1')", "1.15"),
    ],
)
def test_a_name_that_stays_is_left_alone(name, use, era):
    assert findings(MODEL.format(name=name) + use, "--from", era) == []
