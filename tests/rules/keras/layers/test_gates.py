import pytest
from programs import BARE_NAMES, IMPORTS, pinned
from workspace import findings, fixed

OLD_GATES = "recurrent_activation=tf_legacy.keras2_hard_sigmoid"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("layers.Dense(1, 'hard_sigmoid')", "Dense(1, tf_legacy.keras2_hard_sigmoid)"),
        ("y = keras.activations.hard_sigmoid(x)", "y = tf_legacy.keras2_hard_sigmoid(x)"),
        ("layers.ConvLSTM2D(1, 2, recurrent_activation='hard_sigmoid')", f"(1, 2, {OLD_GATES})"),
        (
            "parser.add_argument('--gate', default='hard_sigmoid')\nlayers.Activation(args.gate)",
            "Activation(tf_legacy.keras2_activation(args.gate))",
        ),
        (
            "def f(gate='hard_sigmoid'):\n    return keras.activations.get(gate)",
            "return tf_legacy.keras2_activation(gate)",
        ),
        (
            "options = dict(activation='hard_sigmoid')\nlayers.Dense(1, **options)",
            "dict(activation=tf_legacy.keras2_hard_sigmoid)",
        ),
    ],
)
def test_the_old_hard_sigmoid_is_written_out(before, after):
    assert after in fixed(pinned(before), "--unsafe")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("layers.ConvLSTM1D(1, 2)", f"ConvLSTM1D(1, 2, {OLD_GATES})"),
        ("tf.compat.v1.keras.layers.GRU(2)", f"GRU(2, {OLD_GATES}, reset_after=False)"),
    ],
)
def test_the_old_recurrent_defaults_are_written_out(before, after):
    assert after in fixed(pinned(before), "--unsafe")


@pytest.mark.parametrize(
    "body",
    [
        "layers.LSTM(2), layers.GRU(2), K.hard_sigmoid(x)",
        "layers.ConvLSTM2D(1, 2, recurrent_activation='sigmoid')",
        "def f(name):\n    return name == 'hard_sigmoid' or layers.Activation(name)",
    ],
)
def test_gates_that_did_not_change_are_left(body):
    assert findings(pinned(body)) == []


@pytest.mark.parametrize("pin", ["", "keras>=3"])
def test_nothing_changes_without_evidence_of_keras_2(pin):
    body = "layers.ConvLSTM2D(1, 2, activation='hard_sigmoid')\nkeras.regularizers.l1_l2()"
    assert findings(pinned(body, pin)) == []


@pytest.mark.parametrize(
    ("pin", "head", "after"),
    [
        ("keras==2.2.4", "from keras import layers\n", f"GRU(2, {OLD_GATES}, reset_after=False)"),
        ("keras==2.3.1", "from keras import layers\n", "GRU(2, reset_after=False)"),
        ("keras==2.4.3", "from keras import layers\n", "GRU(2)"),
        ("tensorflow==1.15.0", IMPORTS, f"GRU(2, {OLD_GATES}, reset_after=False)"),
        (
            "tensorflow==2.4.0",
            "from tensorflow.python.keras.layers import recurrent as layers\n",
            f"GRU(2, {OLD_GATES}, reset_after=False)",
        ),
    ],
)
def test_the_defaults_of_a_gru_follow_its_keras(pin, head, after):
    assert after in fixed(pinned("layers.GRU(2)", pin, head))


def test_standalone_keras_without_a_pin_may_have_been_2_3():
    files = pinned("layers.LSTM(2)", "tensorflow==1.15.0", "from keras import layers\n")
    assert findings(files) == [("recurrent-defaults", "unsafe")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("class Mine(layers.ConvLSTM2D):\n    pass\nMine(1, 2)", "(1, 2, recurrent_activation="),
        (
            "for kind in [layers.Conv2D, layers.ConvLSTM2D]:\n    kind(1, 2)",
            "partial(layers.ConvLSTM2D, recurrent_activation=",
        ),
    ],
)
def test_a_subclass_or_a_class_from_a_list_keeps_its_gates(before, after):
    assert after in fixed(f"{BARE_NAMES}{before}\n", "--from", "2.4")
