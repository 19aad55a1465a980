import pytest
from workspace import findings, fixed

K = "from tensorflow.keras import backend as K\n"
TF1 = ("--from", "1.12")
HEADS = "def attend(q, k):\n    q = K.permute_dimensions(q, (0, 2, 1, 3))\n    return "


@pytest.mark.parametrize(
    "text", ["K.batch_dot(x, y, [2, 3])", "K.batch_dot(x, y, axes=3)", HEADS + "K.batch_dot(q, k)"]
)
def test_batch_dot_with_a_fourth_axis_is_kept_as_it_was(text):
    assert fixed(K + text, *TF1).endswith(text.replace("K.batch_dot", "tf_legacy.batch_dot"))


@pytest.mark.parametrize(
    ("text", "era", "found", "notes"),
    [
        ("K.batch_dot(x, y, [2, 3])", "1.15", [("batch-dot", "unsafe")], []),
        ("K.batch_dot(x, y, [2, 3])", "2.4", [], []),
        ("K.batch_dot(x, y, [2, 2])", "1.15", [], [("batch-dot", None)]),
        ("K.batch_dot(x, y, [2, 1])", "1.15", [], []),
        (HEADS + "K.batch_dot(q, k, axes=1)", "1.15", [], []),
    ],
)
def test_batch_dot_goes_by_era_and_rank(text, era, found, notes):
    assert findings(K + text, "--from", era) == found
    assert findings(K + text, "--from", era, kind="notes") == notes


def test_a_module_that_the_backend_leaked():
    after = fixed("import keras.backend as K\nK.control_flow_ops.while_loop(c, b, [0])\n")
    assert after.endswith("tf.compat.v1.while_loop(c, b, [0])\n")


def test_a_private_module_that_the_backend_leaked_is_imported():
    assert fixed("import keras.backend as K\nK.tensor_array_ops.TensorArray(kind)\n") == (
        "from tensorflow.python.ops import tensor_array_ops\ntensor_array_ops.TensorArray(kind)\n"
    )


def test_an_ordering_in_a_variable():
    after = fixed("import keras.backend as K\nK.set_image_dim_ordering(order)\n")
    assert 'set_image_data_format("channels_last" if order == "tf" else "channels_first")' in after


LAYER = """
import keras
class Graph(keras.layers.Layer):
    def build(self, shape):
        self.bias = self.add_weight(shape=(2,)) if self.use_bias else {absent}
    def call(self, x):
        return x if {test} else -x
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("self.bias", "self.bias is not None"),
        ("not self.bias", "self.bias is None"),
        ("x and self.bias", "x and self.bias is not None"),
        ("self.use_bias", "self.use_bias"),
    ],
)
def test_a_weight_as_a_condition(before, after):
    assert f"x if {after} else" in fixed(LAYER.format(absent="None", test=before), *TF1)


def test_a_weight_that_may_be_a_flag_is_only_reported():
    text = LAYER.format(absent="False", test="self.bias")
    assert findings(text, *TF1) == [("variable-attribute", None)]


def test_next_on_an_image_iterator():
    head = "from tensorflow.keras.preprocessing.image import ImageDataGenerator\n"
    text = head + "flow = ImageDataGenerator().flow(x)\nflow.next()\nother.flow(x).next()\n"
    assert fixed(text) == text.replace("flow.next()", "next(flow)")


@pytest.mark.parametrize(
    ("era", "kind"), [(TF1, "findings"), ((), "notes")], ids=["standalone", "undated"]
)
def test_a_mask_as_sample_weights(era, kind):
    text = """
        import keras, numpy as np
        model = keras.Sequential()
        model.fit_generator(batches)
        mask = np.zeros(5)
        model.fit(x, y, sample_weight=np.array(mask, dtype=bool))
    """
    assert ("standalone-keras", None) in findings(text, *era, kind=kind)


@pytest.mark.parametrize("device", ["'/cpu:0'", "'/gpu:%d' % i"])
def test_a_device_by_name_needs_no_compat_v1(device):
    text = f"import keras, tensorflow as tf\nwith tf.device({device}):\n    keras.Sequential()\n"
    assert findings(text, *TF1) == []


def test_of_two_shapes_the_batch_shape_counted(workspace):
    workspace.write("import keras\nkeras.Input(shape=(3,), batch_shape=(8, 2))\n")
    assert "Written for TensorFlow 1.15 or earlier" in workspace.run("check").stdout
    assert workspace.fix().read().endswith("keras.Input(batch_shape=(8, 2))\n")
