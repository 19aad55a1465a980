import pytest
from workspace import findings, fixed

HEAD = "import numpy as np\nfrom tensorflow import keras\nfrom tensorflow.keras import layers\n"
OLD = ("--from", "2.4")
WIRED = "x = keras.Input((2,), name='image')\nmodel = keras.Model(x, layers.Dense(1)(x))\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("model.layers[0].input", "model.layers[0].output"),
        ("model.get_layer('image').input", "model.get_layer('image').output"),
        ("model.layers[1].input", None),
        ("keras.Sequential([]).layers[0].input", None),
        ("layers.MaxPool2D(2, padding='SAME')", "layers.MaxPool2D(2, padding='same')"),
        ("layers.Conv2D(1, 2, padding='SAME')", None),
        ("np.in1d(a, b, invert=True)", "np.isin(a, b, invert=True).ravel()"),
        ("np.asscalar(np.pi + b)", "(np.pi + b).item()"),
        ("np.array(a, copy=False)", "np.array(a, copy=None)"),
        ("np.fromstring(a, np.uint8)", "np.frombuffer(a, np.uint8).copy()"),
        ("np.fromstring(a, sep=' ')", None),
        ("a.tostring()", "a.tobytes()"),
        ("tree.tostring(a)", None),
        (
            "layers.GRUCell(1).get_initial_state(batch_size=2, dtype='float32')",
            "layers.GRUCell(1).get_initial_state(batch_size=2)",
        ),
        ("keras.callbacks.LambdaCallback(on_batch_end=print)", None),
        (
            "class A(layers.Layer):\n    def __init__(self):\n        super().__init__(self)",
            "class A(layers.Layer):\n    def __init__(self):\n        super().__init__()",
        ),
    ],
)
def test_rewrites(before, after):
    assert fixed(HEAD + WIRED + before, *OLD) == HEAD + WIRED + (after or before)
    assert findings(HEAD + WIRED + (after or before), *OLD) == []


def test_the_first_layer_of_a_loaded_model_may_be_its_input():
    program = HEAD + "keras.models.load_model(path).layers[0].input"
    assert "layer_input(keras.models.load_model(path).layers[0])" in fixed(program, *OLD)


def test_sample_weights_by_name_are_listed_in_the_outputs_order():
    program = f"""{HEAD}x = keras.Input((2,))
model = keras.Model(x, [layers.Dense(1, name="b")(x), layers.Dense(1, name="a")(x)])
model.fit(data, labels, sample_weight={{"a": first, "b": second}})"""
    assert "sample_weight=[second, first]" in fixed(program, *OLD)


@pytest.mark.parametrize(("monitor", "is_given_a_mode"), [("acc", True), ("accuracy", False)])
def test_a_monitor_that_is_never_logged(monitor, is_given_a_mode):
    program = f"{HEAD}{WIRED}model.compile('sgd', 'mse', metrics=['accuracy'])\n"
    program += f"keras.callbacks.EarlyStopping('val_{monitor}')"
    assert ("mode='max'" in fixed(program, *OLD)) == is_given_a_mode


@pytest.mark.parametrize(
    ("last", "loss", "era", "is_finding"),
    [
        ("layers.Dense(6), layers.Activation('sigmoid')", "binary", "2.0", True),
        ("layers.Dense(len(tags))", "binary", "2.0", True),
        ("layers.Dense(1)", "binary", "2.0", False),
        ("layers.Dense(6)", "categorical", "2.0", False),
        ("layers.Dense(6)", "binary", "2.4", False),
    ],
)
def test_accuracy_by_the_loss(last, loss, era, is_finding):
    program = f"{HEAD}model = keras.Sequential([{last}])\n"
    program += f"model.compile('sgd', '{loss}_crossentropy', metrics=['acc'])"
    assert findings(program, "--from", era) == [("accuracy-kind", "safe")] * is_finding


def test_a_drift_is_noted_once(workspace):
    program = "import keras\nkeras.Sequential().compile('sgd', loss='binary_crossentropy')\n"
    notes = workspace.write({"a.py": program, "b.py": program}).report("--from", "1.15")["notes"]
    assert [(note["path"], note["rule"]) for note in notes] == [("a.py", "small-drift")]


def test_only_compile_names_an_optimizer_of_keras():
    program = "import keras\nkeras.Sequential().compile(optimizer='adam', loss='mse')"
    assert findings(program, "--from", "1.15", kind="notes") == [("small-drift", None)]
    program = "import keras\nsettings = dict(optimizer='adam')"
    assert findings(program, "--from", "1.15", kind="notes") == []


def test_a_softmax_is_noted_only_with_a_mask():
    program = HEAD + "layers.Softmax()(x, mask=keep)"
    assert findings(program, *OLD, kind="notes") == [("small-drift", None)]
    assert findings(program.replace(", mask=keep", ""), *OLD, kind="notes") == []


def test_a_base_class_that_keeps_its_own_dict():
    program = f"{HEAD}import params\nclass A(params.WithParams, layers.Layer):\n    size = 1\n"
    assert 'if name == "_params":' in fixed(program, *OLD)


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        ("layers.Attention()([x, x])", "m.keras"),
        ("layers.Lambda(lambda t: np.pi * t)(x)", "safe_mode=False"),
        ("layers.Lambda(twice)(x)", "custom_objects={'twice': twice}"),
    ],
)
def test_what_hdf5_no_longer_brings_back(layer, expected):
    program = f"{HEAD}def twice(t):\n    return 2 * t\nx = keras.Input((2, 2))\n"
    program += f"keras.Model(x, {layer}).save('m.h5')\nkeras.models.load_model('m.h5')\n"
    assert expected in fixed(program, "--unsafe", *OLD)


def in_call(body):
    layer = "class A(layers.Layer):\n    def call(self, x, training=None):\n"
    return f"{HEAD}import tensorflow as tf\n{layer}        {body}\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return x + keras.backend.eye(3)", "return x + tf.eye(3)"),
        ("return keras.backend.zeros((3,), 'int32')", "return tf.zeros((3,), dtype='int32')"),
        (
            "training = tf.logical_and(training, self.trainable)",
            "training = training and self.trainable",
        ),
        ("is_on = tf.logical_and(training, self.trainable)", "tf.logical_and"),
    ],
)
def test_what_call_may_no_longer_do(before, after):
    assert after in fixed(in_call(before), *OLD)


def test_a_variable_that_call_updates_is_only_reported():
    body = "total = keras.backend.zeros(()); total.assign_add(x)"
    assert findings(in_call(body), *OLD) == [("variable-in-step", None)]
    assert findings(HEAD + "def make():\n    return keras.backend.zeros((3,))", *OLD) == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("model.fit(zip(images, masks))", "model.fit((batch for batch in zip(images, masks)))"),
        ("model.fit(rows.map(lambda a, b: (a, {'out': b})).batch(2))", "lambda a, b: (a, b)"),
        ("keras.Sequential.from_config(config)", "built(keras.Sequential.from_config(config))"),
        (
            "keras.Model(x, [model(x), model(-x)]).fit(a)",
            "Identity()(model(-x))",
        ),
        (
            "model.compile(keras.optimizers.Adam())\nmodel.fit(a)\nmodel.trainable = True\n"
            "model.compile(model.optimizer)",
            "widened_optimizer(model.optimizer, model)",
        ),
        (
            "layers.TimeDistributed(layers.Embedding(3, 2, mask_zero=True))(x)",
            "import TimeDistributed",
        ),
    ],
)
def test_training_recipes(lines, expected):
    assert expected in fixed(HEAD + WIRED + lines, *OLD)


@pytest.mark.parametrize(
    ("line", "is_finding"),
    [
        ("loss, accuracy = run.history.values()", True),
        ("list(run.history.keys())[1]", True),
        ("dict(zip(run.history.keys(), run.history.values()))", False),
    ],
)
def test_the_history_is_sorted(line, is_finding):
    found = findings(f"{HEAD}{WIRED}run = model.fit(a)\n{line}", *OLD)
    assert found == [("history-key", None)] * is_finding
