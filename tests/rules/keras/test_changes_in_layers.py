"""What the survey found in layers, losses and optimizers, each beside a look-alike that works."""

import pytest
from programs import grades, pinned, subclass
from workspace import fixed

INIT = "def __init__(self):\n    super().__init__()\n"
SHAPES = "y, p = np.zeros({}), np.zeros({})\n"
INTERNALS, OPERANDS = "layer-internals", "loss-operands"


def own(*lines):
    return subclass(INIT + "".join(f"    {line}\n" for line in lines))


@pytest.mark.parametrize(
    ("rule", "grade", "body", "wrong", "right"),
    [
        ("argument-value", "safe", "keras.optimizers.SGD(0.1, {})", "0", "0.0"),
        ("argument-value", "safe", "m = {}\nkeras.optimizers.SGD(momentum=m)", "1", "0.9"),
        ("argument-value", "safe", "keras.optimizers.Adam({}(0.1))", "np.float32", "np.float64"),
        ("argument-value", "safe", "layers.Dense({})", "'3'", "3"),
        ("argument-value", "safe", "layers.Lambda(abs, output_shape={})", "4", "(4,)"),
        ("argument-value", "safe", "keras.Input((1,), dtype={!r})", "float", "float32"),
        ("argument-value", "safe", "layers.Normalization().adapt({})", "[1, 2]", "[np.ones(2)]"),
        ("argument-value", None, "layers.SeparableConv1D(1, 2, padding={!r})", "causal", "same"),
        ("argument-value", None, "layers.{}(1, activity_regularizer='l2')", "SimpleRNN", "GRU"),
        ("argument-value", None, "layers.Dense(1, activation=layers.{}())", "PReLU", "ReLU"),
        (
            "argument-value",
            None,
            "keras.utils.image_dataset_from_directory('a', class_names={})",
            ["dog", "cat"],
            ["cat", "dog"],
        ),
        ("string-identifier", "safe", "keras.Sequential().compile({!r})", "AdaGrad", "Adagrad"),
        (
            "string-identifier",
            "safe",
            "keras.utils.get_custom_objects()['dice'] = abs\n"
            "keras.Sequential().compile('sgd', {!r})",
            "dice",
            "mse",
        ),
        ("copied-layer", "safe", "layers.Bidirectional(layers.LSTM(1, {}))", "tf.tanh", "'tanh'"),
        ("copied-layer", None, "layers.Bidirectional(layers.GRU(1), weights={})", "[w]", None),
        (
            "copied-layer",
            "safe",
            "{}" + own("self.state_size = 1") + "layers.Bidirectional(layers.RNN(Own()))",
            "",
            "@keras.utils.register_keras_serializable()\n",
        ),
        ("made-frozen", "safe", "layers.Bidirectional(layers.GRU(1), trainable={})", False, True),
        ("made-frozen", None, own("self.a = {}") + "Own(trainable=False)", "layers.Dense(1)", 1),
        ("made-frozen", "unsafe", "m = keras.Model(a, b, trainable=False)\n{}", "m(c)", "m.fit(c)"),
        ("untracked-layer", "safe", own("self.a = [0]", "self.a[0] = {}"), "layers.Dense(1)", 1),
        ("untracked-layer", "safe", own("self.a = {}", "self.a[0] = layers.Dense(1)"), [0], {}),
        (
            "untracked-layer",
            "safe",
            own("a = []", "self.a = a", "{}.append(layers.Dense(1))"),
            "a",
            "self.a",
        ),
        (
            "untracked-layer",
            "safe",
            own("self.a = {}", "self.a.append([])", "self.a[-1].{}(layers.Dense(1))").replace(
                "= {}", "= []"
            ),
            "append",
            "count",
        ),
        ("recurrent-result", "safe", "layers.GRU(1, return_state=True)(x)[1:] + {}", "[x]", "(x,)"),
        ("image-augmentation", "safe", "layers.RandomFlip({})", "seed=1", "'vertical'"),
        ("layer-input", "safe", "layers.Resizing(1, 1)(np.ones(3, {!r}))", "uint8", "float32"),
        ("layer-input", None, "layers.Conv1D(1, 1, input_shape={})", (2, 3, 4), (3, 4)),
        (
            "layer-input",
            None,
            "keras.Sequential([keras.Input((9, 4))]).predict(np.ones((2, {}, 4)))",
            5,
            9,
        ),
        ("image-augmentation", "safe", "layers.RandomContrast({})", 0.2, (0.2, 0.2)),
        ("layer-index", None, "keras.applications.{}().layers[:99]", "MobileNetV3Small", "VGG16"),
        ("late-floatx", "safe", "{}\nK.set_floatx('float64')", "layers.Dense(1)", "K.epsilon()"),
        (
            "decay-exclusion",
            None,
            "keras.optimizers.AdamW().exclude_from_weight_decay(var_names=['bias', {!r}])",
            "LayerNorm",
            "gamma",
        ),
        (
            OPERANDS,
            "safe",
            "keras.Sequential().fit(x, np.ones((2, 3, 1)), sample_weight=np.ones({}))",
            2,
            (2, 3),
        ),
        (
            OPERANDS,
            None,
            SHAPES.format("{}", (4, 1)) + "keras.losses.binary_crossentropy(y, p)",
            4,
            (4, 1),
        ),
        (
            INTERNALS,
            "safe",
            subclass(INIT + "    self.{} = 1", "keras.utils.Sequence"),
            "num_batches",
            "n",
        ),
        (INTERNALS, None, "a = layers.Dense(1)\n{}\na.build((1, 1))", "a(x)", "print(a)"),
        (
            "changed-result",
            "safe",
            "layers.IntegerLookup(output_mode={!r})(x) * 0.5",
            "count",
            "int",
        ),
        ("changed-result", "safe", "keras.utils.to_categorical({}.ones(2))", "tf", "np"),
    ],
)
def test_a_change_is_found_and_its_look_alike_is_left(rule, grade, body, wrong, right):
    program = pinned(body.format(wrong))
    assert grades(rule, program) == [grade]
    assert grades(rule, pinned(body.format(right))) == []
    if grade:
        assert grades(rule, program | {"main.py": fixed(program, "--unsafe")}) == []


@pytest.mark.parametrize(
    ("last", "pin", "found"),
    [
        ("layers.Dense(2, 'softmax')", "2.3.0", [None]),
        ("layers.Dense(2, 'softmax')", "2.4.4", []),
        ("layers.Softmax()", "2.4.4", [None]),
        ("layers.Dense(2)", "2.3.0", []),
    ],
)
def test_a_softmax_that_was_applied_twice_is_reported(last, pin, found):
    loss = "keras.losses.CategoricalCrossentropy(from_logits=True)"
    body = f"keras.Sequential([{last}]).compile('sgd', {loss})"
    assert grades(OPERANDS, pinned(body, f"tensorflow=={pin}")) == found


def test_weights_that_are_drawn_again_get_a_new_initializer():
    program = pinned("layer.kernel.assign(layer.kernel_initializer((2, 2)))", "tensorflow==2.4.4")
    assert "initializers.serialize(layer.kernel_initializer))((2, 2))" in fixed(program)


def test_zeroing_an_optimizer_spares_its_rate():
    body = "adam = keras.optimizers.Adam()\nfor v in adam.variables():\n    v.assign(0 * v)"
    assert "if one is not adam.learning_rate]" in fixed(pinned(body))


def test_the_labels_of_a_keras_dataset_are_an_array():
    body = "(x, y), _ = keras.datasets.cifar10.load_data()\nkeras.utils.to_categorical(y, 10)"
    assert grades("changed-result", pinned(body)) == []
