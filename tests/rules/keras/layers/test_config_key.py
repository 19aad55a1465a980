import pytest
from programs import PRETRAINED
from workspace import findings, fixed


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("model.layers[2].get_config()['batch_input_shape']", [("config-key", None)]),
        ("model.get_config()['layers'][0]['config']['batch_input_shape'] = s", []),
        ("def get_config(): return {}\nget_config()['batch_input_shape']", [("config-key", None)]),
        ("saved['batch_input_shape']", []),
    ],
)
def test_batch_input_shape_is_reported_where_it_is_read_from_a_config(lines, expected):
    assert findings(PRETRAINED + lines) == expected


def test_a_layers_config_takes_an_input_shape():
    line = "config = model.layers[1].get_config()\nconfig['batch_input_shape'] = s"
    assert fixed(PRETRAINED + line, "--unsafe").endswith("config['input_shape'] = s[1:]")
