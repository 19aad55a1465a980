import pytest
from programs import BARE_NAMES, IMPORTS, PRETRAINED, WIRED, WITH_LAYERS
from workspace import findings, fixed

HEAD = "import keras\nfrom keras import layers\n"
OLD = ("--from", "2.15")
UNSAFE = (*OLD, "--unsafe")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "keras.Sequential([layers.LSTM(1, input_shape=(2, 3), batch_size=4)])",
            "keras.Sequential([keras.Input(shape=(2, 3), batch_size=4), layers.LSTM(1)])",
        ),
        (
            "stack = [layers.Dense(1, batch_input_shape=s)]\nkeras.Sequential(layers=stack)",
            "stack = [keras.Input(batch_shape=s), layers.Dense(1)]\nkeras.Sequential(layers=stack)",
        ),
        (
            "m = keras.Sequential()\nfor n in ns:\n    m.add(layers.Dense(n, batch_input_shape=s))",
            "m = keras.Sequential()\nfor n in ns:\n    if not m.layers:\n"
            "        m.add(keras.Input(batch_shape=s))\n    m.add(layers.Dense(n))",
        ),
        (
            "d = layers.Dense(1, batch_input_shape=(1, 2))\nm = keras.Sequential()\nm.add(d)",
            "d = layers.Dense(1)\nm = keras.Sequential()\n"
            "m.add(keras.Input(batch_shape=(1, 2)))\nm.add(d)",
        ),
        ("layers.Dense(1, batch_input_shape=s)(x)", "layers.Dense(1)(x)"),
        (
            "layers.Dense(1, use_bias=False, kernel_initializer='ones', weights=d.get_weights())",
            "layers.Dense(1, use_bias=False, "
            "kernel_initializer=keras.initializers.Constant(d.get_weights()[0]))",
        ),
        ("layers.Input(shape=(3))", "layers.Input(shape=(3,))"),
        ("layers.Input(x.shape[1] * 2)", "layers.Input((x.shape[1] * 2,))"),
        ("layers.AvgPool2D(strides=1)", "layers.AvgPool2D(strides=1, pool_size=2)"),
        ("layers.Dense(1, name=f'b{i}/d')", "layers.Dense(1, name=f'b{i}_d')"),
        (
            "layers.Dense(1, name='a/b'), {'a/b': 'mse'}, open('a/b')",
            "layers.Dense(1, name='a_b'), {'a_b': 'mse'}, open('a/b')",
        ),
        (
            "top = 'a/'\nlayers.add(xs, name=top + 'b')",
            "top = 'a/'\nlayers.add(xs, name=(top + 'b').replace('/', '_'))",
        ),
        ("layers.Dense(1, 'LeakyReLU')", "layers.Dense(1, layers.LeakyReLU())"),
        ("keras.constraints.get('nonneg')", "keras.constraints.get('non_neg')"),
        (
            "keras.losses.Huber(reduction='auto')",
            "keras.losses.Huber(reduction='sum_over_batch_size')",
        ),
        (
            "layers.Convolution2D(8, 3, 5, border_mode='same')",
            "layers.Convolution2D(8, (3, 5), padding='same')",
        ),
    ],
)
def test_fixes(before, after):
    assert fixed(HEAD + before, *UNSAFE).removeprefix(HEAD) == after


@pytest.mark.parametrize(
    "program",
    [
        "keras.Sequential([layers.InputLayer(batch_input_shape=(1, 2))])",
        "keras.Input((2,), batch_size=1)",
        "keras.Sequential([layers.Embedding(5, 2, input_length=3)]).predict(x, batch_size=2)",
        "keras.Sequential([keras.Input((3,)), layers.Embedding(5, 2)]).summary()",
        "layers.Input(x.shape[1:]), layers.Input((n,) + rest), layers.Input([3] * 2)",
        "layers.Dense(n // 2), layers.AveragePooling2D(3), layers.AveragePooling2D(**options)",
        "layers.Dense(1, name=f'half{n / 2}'), dict(name='a/b')",
        "layers.Conv2D(8, 3, 2), layers.Conv2D(8, 3, 3)",
        "layers.Dense(1, activation='relu'), keras.callbacks.ReduceLROnPlateau(mode='auto')",
    ],
)
def test_leaves_working_code_alone(program):
    assert findings(HEAD + program, *OLD) == []


@pytest.mark.parametrize(
    ("program", "rule"),
    [
        ("def make():\n    return layers.Dense(1, batch_input_shape=s)", "first-layer-shape"),
        ("layers.Dense(1, weights=load())", "missing-keyword"),
        ("layers.Dense(1, weights=[w, b] if w else None)", "missing-keyword"),
        ("layers.Input(3 if flat else (3, 1))", "loose-size"),
    ],
)
def test_reports_what_cannot_be_fixed(program, rule):
    assert findings(HEAD + program, *OLD) == [(rule, None)]


def test_the_batch_shape_of_a_subclass_is_found():
    program = """
        import keras
        class Mine(keras.layers.Layer):
            def __init__(self, **kwargs):
                super().__init__(**kwargs)
        keras.Sequential([Mine(batch_input_shape=(1, 2))])
    """
    assert "([keras.Input(batch_shape=(1, 2)), Mine()])" in fixed(program)


def test_a_registered_name_is_keras_own_in_keras_3():
    program = HEAD + "keras.utils.get_custom_objects()['mish'] = f\nlayers.Activation('mish')"
    assert findings(program, *OLD) == [("string-identifier", "safe")]
    assert findings(program) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("layers.Conv2D(n / 2, 3)", "layers.Conv2D(int(n / 2), 3)"),
        ("layers.BatchNormalization(axis=[3])", "layers.BatchNormalization(axis=3)"),
        ("layers.Lambda(f, output_shape=[1])", "layers.Lambda(f, output_shape=(1,))"),
        ("layers.Lambda(f, output_shape=[(1,), s])", "layers.Lambda(f, output_shape=[(1,), s])"),
    ],
)
def test_sizes_take_todays_types(before, after):
    assert fixed(HEAD + before) == HEAD + after


def test_a_size_from_callers_that_cannot_be_traced_is_an_assumption():
    program = HEAD + "def make(n):\n    return keras.Input(n)\nmake(3)\nmake(**options)\n"
    assert findings(program) == [("loose-size", "unsafe")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("layers.MaxPool2D(2, padding='SAME')", "layers.MaxPool2D(2, padding='same')"),
        ("layers.Conv2D(1, 2, padding='SAME')", None),
    ],
)
def test_the_padding_of_a_pooling_layer_is_in_lower_case(before, after):
    assert fixed(IMPORTS + WIRED + before, "--from", "2.4") == IMPORTS + WIRED + (after or before)
    assert findings(IMPORTS + WIRED + (after or before), "--from", "2.4") == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("keras.Input(tensor=model.output)", []),
        ("keras.losses.sparse_categorical_crossentropy(a, b, axis=1)", [("loose-size", None)]),
    ],
)
def test_an_input_tensor_is_left_and_a_class_axis_is_reported(lines, expected):
    assert findings(PRETRAINED + lines) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("keras.Model(ins.values(), y)", "keras.Model(list(ins.values()), y)"),
        ("keras.Sequential(gru)", "keras.Sequential([gru])"),
    ],
)
def test_a_model_takes_lists(before, after):
    assert fixed(WITH_LAYERS + before) == WITH_LAYERS + after


LINE = "keras.Sequential([{}keras.layers.Dense(1)]).fit(np.arange(3), y)"


def test_a_sequential_that_is_fitted_on_a_vector_gets_an_input():
    before = LINE.format("")
    assert fixed(WITH_LAYERS + before) == WITH_LAYERS + LINE.format("keras.Input(shape=(1,)), ")


@pytest.mark.parametrize(
    ("lines", "rule"),
    [("keras.layers.GaussianNoise(2)", "loose-size"), ("keras.layers.GaussianNoise(1)", None)],
)
def test_noise_above_one_is_reported(lines, rule):
    assert findings(WITH_LAYERS + lines) == [(rule, None)] * bool(rule)


def test_a_slash_is_found_in_the_name_that_a_subclass_gives_itself():
    text = "class Net(Model):\n    def __init__(self):\n        super().__init__(name='a/b')\n"
    assert "name='a_b'" in fixed(BARE_NAMES + text, "--unsafe")


def test_of_two_shapes_the_batch_shape_counted(workspace):
    workspace.write("import keras\nkeras.Input(shape=(3,), batch_shape=(8, 2))\n")
    assert "Written for TensorFlow 1.15 or earlier" in workspace.run("check").stdout
    assert workspace.fix().read().endswith("keras.Input(batch_shape=(8, 2))\n")
