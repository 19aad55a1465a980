import pytest
from workspace import findings

HEAD = """\
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras.models import clone_model, load_model
def own(a, b): return a - b
m = keras.Sequential([keras.layers.Dense(2)])
"""


@pytest.mark.parametrize(
    ("code", "is_found"),
    [
        ("m.compile('sgd', own)", True),
        ("m.compile('sgd', 'mse', metrics=['mae', lambda a, b: a])", True),
        ("m.compile('sgd', loss={'q': tf.nn.l2_loss})", True),
        ("m = load_model('a.h5', custom_objects={'own': own})", True),
        ("m = load_model('a.h5', {'own': own}, compile=False)", False),
        ("m = load_model('a.h5')", False),
        ("m.compile('sgd', keras.losses.Huber(), metrics=['mae', keras.metrics.mse])", False),
        ("", False),
    ],
)
def test_only_a_model_compiled_with_unknown_objects_is_found(code, is_found):
    found = findings(f"{HEAD}{code}\nclone_model(m)", "--select", "compiled-clone", "--from", "2.4")
    assert found == [("compiled-clone", "safe")] * is_found
