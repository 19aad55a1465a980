"""The lesser changes that the survey found, each beside a look-alike that works."""

import pytest
from programs import grades, pinned
from workspace import findings, fixed

STANDALONE = "tensorflow==1.15.0\nkeras==2.2.4"
TF1, TF2_4, TF2_15 = "tensorflow==1.15.0", "tensorflow==2.4.4", "tensorflow==2.15.1"
EARLY = "layers.experimental.preprocessing."
TABLE = "model = keras.Sequential([layers.Embedding(9, 2)])\n"
NORMED = "m = keras.Sequential([layers.{}()])\n"


def standalone(body):
    return pinned(body, STANDALONE, "import keras\nfrom keras import layers\n")


@pytest.mark.parametrize(
    ("rule", "grade", "pin", "body", "wrong", "right"),
    [
        (
            "argument-value",
            "safe",
            TF2_15,
            "layers.Discretization([1.0], dtype={})",
            "tf.int64",
            None,
        ),
        ("argument-value", "safe", TF2_4, EARLY + "Discretization({})", [1.0], None),
        (
            "argument-value",
            None,
            TF2_4,
            EARLY + "StringLookup(vocabulary={})",
            ["", "[UNK]"],
            ["a"],
        ),
        (
            "argument-value",
            None,
            TF2_4,
            EARLY + "StringLookup(vocabulary=other.{}())",
            "get_vocabulary",
            "split",
        ),
        (
            "argument-value",
            None,
            TF1,
            "layers.Dense(1, dtype='float64')(keras.Input((1,), dtype={!r}))",
            "float32",
            "float64",
        ),
        ("argument-value", None, TF1, "K.var(tf.{}(a, b))", "argmax", "equal"),
        ("changed-member", None, TF2_15, "keras.metrics.{}().variables[1]", "AUC", "Precision"),
        ("changed-member", None, TF2_15, "keras.metrics.MeanIoU(2).total_cm{}", "/2", ".assign(a)"),
        ("config-key", None, TF2_15, "keras.optimizers.SGD().get_config()[{!r}]", "lr", "name"),
        ("config-key", None, TF2_15, "layers.LeakyReLU().get_config().get({!r})", "alpha", "name"),
        ("layer-attribute", "safe", TF2_15, "layers.{}(1).stateful", "Dense", "GRU"),
        (
            "default-name",
            "safe",
            TF2_15,
            "keras.Sequential([keras.applications.NASNetMobile()]).get_layer({!r})",
            "NASNet",
            "head",
        ),
        ("layer-index", None, TF1, "keras.applications.MobileNetV2().layers[{}:]", 100, -20),
        ("float-size", "safe", TF1, "keras.Input((8 {} 2,))", "/", "//"),
        ("flat-inputs", "safe", TF2_4, EARLY + "Normalization().adapt(np.ones({}))", 3, (3, 1)),
        (
            "compiled-clone",
            "safe",
            TF2_15,
            "keras.models.clone_model(keras.Sequential([layers.Dense(1, {})]))",
            "tf.nn.softmax",
            "keras.activations.softmax",
        ),
        (
            "loss-operands",
            None,
            TF2_15,
            "keras.mixed_precision.set_global_policy({!r})\nkeras.metrics.TopKCategoricalAccuracy()",
            "mixed_float16",
            "float64",
        ),
    ],
)
def test_a_change_is_found_and_its_look_alike_is_left(rule, grade, pin, body, wrong, right):
    program = pinned(body.format(wrong), pin)
    assert grades(rule, program) == [grade]
    assert grades(rule, pinned(body.format(right), pin)) == []
    if grade:
        assert grades(rule, program | {"main.py": fixed(program, "--unsafe")}) == []


@pytest.mark.parametrize(
    ("made", "pin", "cls"),
    [
        ("keras.optimizers.Nadam()", TF2_4, "LazyNadam"),
        ("keras.optimizers.legacy.Adamax()", TF2_15, "LazyAdamax"),
        ("keras.optimizers.legacy.Ftrl()", TF2_15, "LazyFtrl"),
        ("'adadelta'", TF2_4, "LazyAdadelta"),
        ("keras.optimizers.SGD(0.1, momentum=0.9)", TF2_4, "LazySGD"),
    ],
)
def test_an_optimizer_that_left_absent_rows_alone_still_does(made, pin, cls):
    after = fixed(pinned(f"{TABLE}model.compile({made}, 'mse')", pin))
    assert f"compile({cls}(" in after
    assert "L2" not in after


def test_other_optimizers_stepped_all_rows():
    body = f"{TABLE}model.compile(keras.optimizers.Nadam(), 'mse')"
    assert "LegacyNadam" in fixed(standalone(body))
    assert "Lazy" not in fixed(pinned(body.replace("Nadam", "Adamax")))


@pytest.mark.parametrize(("pin", "starts_at_zero"), [(TF1, True), (TF2_4, False)])
def test_adagrad_by_name_started_its_sums_at_zero(pin, starts_at_zero):
    after = fixed(pinned("keras.Sequential().compile('adagrad', 'mse')", pin))
    assert ("LegacyAdagrad(initial_accumulator_value=0.0)" in after) is starts_at_zero


@pytest.mark.parametrize(("pin", "cls"), [(TF2_15, "MaskedTimeDistributed"), (TF2_4, "TimeDist")])
def test_a_wrapped_normalization_gets_the_mask_where_it_heeded_it(pin, cls):
    body = "layers.TimeDistributed(layers.BatchNormalization())(layers.Masking()(x))"
    assert f"\n{cls}" in fixed(pinned(body, pin))


def test_bilinear_resizing_is_fixed_before_its_name_moves():
    body = "import keras.backend as K\nK.resize_images(x, 2, 3, form, 'bilinear')"
    assert "UpSampling2D((2, 3), form, 'bilinear')(x)" in fixed(pinned(body, STANDALONE, ""))


@pytest.mark.parametrize(("layer", "found"), [("BatchNormalization", ["safe"]), ("Flatten", [])])
def test_a_standalone_model_listed_its_trainable_weights_first(layer, found):
    assert grades("weight-order", standalone(NORMED.format(layer) + "m.weights[2]")) == found


@pytest.mark.parametrize(
    ("head", "name"),
    [
        ("from keras.layers.convolutional import Conv1D\n", "Conv1D"),
        ("import keras\n", "keras.layers.convolutional.Conv1D"),
    ],
)
def test_a_name_moves_though_its_call_is_only_reported(head, name):
    program = pinned(f"{name}(1, 1)(keras.Input((2, 3, 4)))", TF2_4, f"import keras\n{head}")
    after = program | {"main.py": fixed(program)}
    assert "convolutional" not in after["main.py"]
    assert findings(after) == [("layer-input", None)]
