import pytest
from programs import EAGER
from workspace import findings, fixed

HEAD = """\
from functools import partial
import numpy as np
import tensorflow as tf
from tensorflow import keras
x = keras.Input((2,))
head = keras.layers.Dense(2)
z = keras.layers.Dense(2)(x)
model = keras.Model(x, head(z))
"""
SWITCH = "tf.compat.v1.disable_eager_execution()\n"
SAVE = '\nmodel.save("net.keras")\n'
CLOSURE = 'model.compile("sgd", lambda t, p: p * z)\n'


@pytest.mark.parametrize(
    ("code", "read"),
    [
        (CLOSURE, "z"),
        ("model.compile(loss=lambda t, p, q=z: p * q)", "q"),
        ("def f(t, p, q):\n    return p * q\nmodel.compile(loss=partial(f, q=z))", "q"),
        ("def make(q):\n    return lambda t, p: p * q\nmodel.compile(loss=[make(z)])", "q"),
        ("def g():\n    return z\nmodel.compile(loss={'a': lambda t, p: p * g()})", "z"),
        ("def g(q):\n    return tf.exp(q)\nmodel.compile(loss=lambda t, p: g(z))", "z"),
        ("model.compile(loss='mse', metrics=[lambda t, p: head.input])", "head.input"),
        (
            "model.compile(loss=lambda t, p: model.get_layer('a').output)",
            "model.get_layer('a').output",
        ),
        ("held = {'z': z, 'x': x}\nmodel.compile(loss=lambda t, p: held['z'])", "held['z']"),
        ("options = dict(loss=lambda t, p: p * z)\nmodel.compile(**options)", "z"),
        (
            "class L:\n    def __init__(self, q):\n        self.q = q\n"
            "    def __call__(self, t, p):\n        return p * self.q\nmodel.compile(loss=L(z))",
            "self.q",
        ),
    ],
)
def test_each_captured_tensor_is_read_live_once(code, read):
    new = fixed(HEAD + code + SAVE, "--ignore", "bare-metrics")
    assert f"live({read})" in new
    assert new.count("live(") == 1
    assert "model = CapturingModel(x, head(z))" in new
    assert "keras.ops" not in new


@pytest.mark.parametrize(
    ("code", "read", "captured"),
    [
        (CLOSURE, "p * z.live", "[z]"),
        ("model.compile(loss=lambda t, p: p * x, metrics=[lambda t, p: z])", "x.live", "[x, z]"),
        (
            "def make(q):\n    return lambda t, p: p * q\nmodel.compile(loss=make(x))",
            "q.live",
            "[x]",
        ),
    ],
)
def test_tensors_with_names_beside_the_model_need_no_support_code(code, read, captured):
    new = fixed(HEAD + code)
    assert f"model = CapturingModel(x, head(z))\nmodel.captured = {captured}\n" in new
    assert read in new and "def train_step(" in new and "tf_legacy" not in new


def test_the_models_of_a_file_share_the_subclass():
    code = "u = keras.Input((2,))\nother = keras.Model(u, head(u))\n"
    new = fixed(HEAD + CLOSURE + code + "other.compile(loss=lambda t, p: p * u)\n")
    assert (new.count("class CapturingModel("), new.count(".captured = [")) == (1, 2)


@pytest.mark.parametrize(
    "code",
    [
        CLOSURE + "model.add_loss(keras.ops.sum(z))",
        CLOSURE + "model.compile(loss=lambda t, p: p * x)",
        CLOSURE + "z = keras.layers.Dense(2)(x)",
        "w = keras.layers.Dense(2)(z)\nmodel.compile(loss=lambda t, p: p * w)",
    ],
)
def test_other_models_take_the_general_form(code):
    new = fixed(HEAD + code)
    assert "tf_legacy.live(" in new and "def train_step(" not in new


def test_two_models_that_share_a_loss_both_get_the_steps():
    code = "other = keras.Model(x, z)\ndef f(t, p):\n    return z\n"
    code += "model.compile(loss=f)\nother.compile(loss=f)"
    assert fixed(HEAD + code).count("= CapturingModel(") == 2


def test_a_functional_subclass_changes_its_base():
    new = fixed(
        HEAD + "class Net(keras.Model):\n    def __init__(self):\n        super().__init__(x, z)\n"
        "        self.compile(loss=lambda t, p: p * x)\n"
    )
    assert "class Net(CapturingModel):" in new


@pytest.mark.parametrize(
    "code",
    [
        "model.compile(loss=lambda t, p: p * head.kernel * np.ones(2))",
        "def f(t, p):\n    z = t - p\n    return z\nmodel.compile(loss=f)",
        "model.compile(loss=lambda x, z: x - z)",
        "import re\nre.compile(lambda t, p: z)",
    ],
)
def test_a_loss_that_captures_no_symbolic_tensor_is_left_alone(code):
    assert findings(HEAD + code) == []


@pytest.mark.parametrize(
    "code",
    [
        "import elsewhere\nmodel.compile(loss=elsewhere.masked(z))",
        "@tf.function\ndef f(t, p):\n    return p * z\nmodel.compile(loss=f)",
        "def f(t, p):\n    vgg = keras.applications.VGG16()\n"
        "    return keras.Model(vgg.input, vgg.output)(p)\nmodel.compile(loss=f)",
        "def train(unknown):\n    unknown.compile(loss=lambda t, p: p * z)",
        "model.compile(loss=lambda t, p: tf.gradients(p, x)[0], run_eagerly=True)",
        "class Own(keras.Model):\n    def train_step(self, data):\n        pass\n"
        "Own(x, z).compile(loss=lambda t, p: p * z)",
    ],
)
def test_a_capture_that_cannot_be_given_its_value_is_reported(code):
    assert findings(HEAD + code, "--select", "eager-loss") == [("eager-loss", None)]


def test_the_switch_goes_from_a_plain_keras_program():
    assert "disable_eager" not in fixed(HEAD + SWITCH + "model.fit(a, b)\n")


@pytest.mark.parametrize(
    "code",
    [
        HEAD + SWITCH + "model.fit(a, b)\ntf.compat.v1.Session().run(tf.ones(2))\n",
        HEAD + SWITCH + "model = keras.Model(x, z + tf.random.normal([2]))\nmodel.fit(a, b)\n",
        "import tensorflow as tf\n" + SWITCH,
    ],
)
def test_the_switch_stays_where_a_graph_matters_or_keras_does_not_run(code):
    assert "disable_eager" in fixed(code, "--unsafe")


@pytest.mark.parametrize(
    ("weights", "notes"),
    [("head.kernel", 1), ("head.weights[0]", 1), ("tf.transpose(head.kernel)", 0)],
)
def test_an_untransposed_kernel_is_only_noted(weights, notes):
    code = HEAD + f"tf.nn.sampled_softmax_loss({weights}, b, labels, inputs, 2, 2)\n"
    assert findings(code, kind="notes") == [("eager-loss", None)] * notes
    assert fixed(code) == code


@pytest.mark.parametrize(
    ("code", "wrapped"),
    [
        ("model.fit(np.array(['a', 'b'])[:1], y)", "np.array(['a', 'b'])[:1]"),
        ("model.predict(['a', 'b'])", "['a', 'b']"),
        ("a = np.array([f'{n}' for n in ns])\nmodel.predict({'a': a, 'b': np.ones(2)})", "a"),
        ("v = np.array(words, dtype=str)\nmodel.fit(data, validation_data=(v, y))", "v"),
        ("keras.Model(keras.Input((), dtype='string'), z).predict(np.array(w))", "np.array(w)"),
        ("model.fit(np.array(['a'], dtype=object), y)", None),
        ("model.fit(np.array(['1']).astype(float), y)", None),
        ("model.fit(np.array(rows), y)", None),
    ],
)
def test_strings_become_a_tensor(code, wrapped):
    new = fixed(HEAD + code, "--select", "string-array")
    assert f"tf.constant({wrapped})" in new if wrapped else new == HEAD + code


@pytest.mark.parametrize(
    ("code", "grades"),
    [
        ("w = 2 * head.weights[0]\nmodel.compile(loss=lambda t, p: p @ w)", ["safe"]),
        ("v = tf.Variable(0.0)\nw = 1 - v\nmodel.compile(loss=lambda t, p: p * w)", ["safe"]),
        ("v = head.kernel * 2\nw = v * 2\nmodel.compile(loss=lambda t, p: p @ w)", [None]),
        ("w = head.kernel * 2\nhead = None\nmodel.compile(loss=lambda t, p: p @ w)", [None]),
        ("w = tf.random.normal([2])\nmodel.compile(loss=lambda t, p: p * w)", [None]),
        ("model.add_loss(tf.nn.l2_loss(head.kernel))", [None]),
        ("z @ tf.transpose(head.kernel)", [None]),
        ("w = head.kernel\nmodel.compile(loss=lambda t, p: p @ tf.transpose(w))", []),
        ("w = head.get_weights()[0] * 2\nmodel.compile(loss=lambda t, p: p @ w)", []),
        ("w = tf.Variable(tf.random.normal([2]))\nmodel.compile(loss=lambda t, p: p * w)", []),
    ],
)
def test_a_tensor_that_eager_execution_would_freeze_is_found(code, grades):
    found = findings(HEAD + SWITCH + code, "--select", "frozen-tensor")
    assert found == [("frozen-tensor", grade) for grade in grades]
    assert findings(HEAD + code, "--select", "frozen-tensor") == []


def test_what_a_layer_keeps_from_its_call_is_not_frozen():
    text = """
        import tensorflow as tf
        tf.compat.v1.disable_eager_execution()
        class Head(tf.keras.layers.Layer):
            def build(self, shape):
                self.scale = self.add_weight(shape=())
            def call(self, x):
                self.scores = x * self.scale
                return self.scores
            def loss(self, labels, _):
                return self.scores - labels
        head = Head()
        tf.keras.Sequential([head]).compile("sgd", head.loss)
        """
    assert findings(text) == [("eager-loss", "safe")]


def test_a_model_from_another_library_needs_eager_execution_too():
    text = "import nets\ntf.compat.v1.disable_eager_execution()\nnets.Unet().fit(x, epochs=2)\n"
    assert findings(EAGER + text) == [("eager-loss", "safe")]
