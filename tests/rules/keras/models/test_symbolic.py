import re

import pytest
from workspace import findings, fixed

HEAD = """\
import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import backend as K, layers
x = keras.Input((2,))
"""
OLD = ("--from", "2.15")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tf.reduce_sum(input_tensor=x, axis=1, name='s')", "keras.ops.sum(x=x, axis=1)"),
        ("tf.reduce_sum(x, keep_dims=True)", "keras.ops.sum(x, keepdims=True)"),
        ("tf.concat([x, layers.Dense(2)(x)], 1)", "keras.ops.concatenate([x, layers"),
        ("tf.concat([x, tf.ones((1, 2))], 0)", "TFOp(tf.concat)("),
        ("tf.matmul(x, x, transpose_b=True)", "TFOp(tf.matmul)(x, x, transpose_b=True)"),
        ("tf.reshape(x, [tf.shape(x)[0], 2])", "TFOp(tf.reshape)(x, [TFOp(tf.shape)(x)[0], 2])"),
        ("K.sqrt(x)", "keras.ops.sqrt(keras.ops.maximum(x, 0.0))"),
        ("y = x\ny *= 2\ntf.exp(y)", "keras.ops.exp(y)"),
        ("_, h = layers.GRU(2, return_state=True)(x)\ntf.exp(h)", "keras.ops.exp(h)"),
        ("ys = []\nys.append(x)\ntf.add_n(ys)", "TFOp(tf.add_n)(ys)"),
        ("ys = {}\nfor n in 'ab':\n    ys[n] = x\ntf.exp(ys['a'])", "keras.ops.exp(ys['a'])"),
        ("import addons\ntf.exp(addons.Norm()(x))", "keras.ops.exp(addons"),
        ("def f(model):\n    return tf.exp(model.layers[1].output)", "keras.ops.exp(model"),
        ("def f(t):\n    return tf.exp(t)\nf(x)", "keras.ops.exp(t)"),
        ("def f(t):\n    return tf.exp(t)\nf(x), f(np.ones(2))", "TFOp(tf.exp)(t)"),
        ("def f(t, act=tf.nn.relu):\n    return act(t)\nf(x)", "TFOp(act)(t)"),
        ("keras.losses.Huber()(x, x)", "TFOp(keras.losses.Huber())(x, x)"),
        ("n = x.get_shape()[1:].as_list()", "n = list(x.shape[1:])"),
        ("s = x.shape\nn = s.ndims + s[1].value", "n = len(s) + s[1]"),
        ("x.shape[1:].num_elements()", "tf.TensorShape(x.shape[1:]).num_elements()"),
        ("n = x._keras_shape[1] + K.ndim(x)", "n = x.shape[1] + len(x.shape)"),
        ("x.set_shape([8, 2])", "x = TFOp(tf.ensure_shape)(x, [8, 2])"),
        ("y = tf.shape(x)[1:]", "y = TFOp(tf.shape)(x)[1:, ...]"),
        ("a, b = tf.shape(x)", "a, b = TFOp(tf.unstack)(TFOp(tf.shape)(x))"),
        ("y = np.sqrt(2) * x", "y = float(np.sqrt(2)) * x"),
        ("y = x * np.array([1.0, 2.0])", "y = x * tf.cast(np.array([1.0, 2.0]), x.dtype)"),
        ("y = tf.is_tensor(x)", "y = tf.is_tensor(x) or isinstance(x, keras.KerasTensor)"),
        ("K.placeholder(ndim=2, name='p')", "keras.Input(batch_shape=(None,) * 2, name='p')"),
        ("K.function([x] + [K.learning_phase()], [x])", "function([x], [x], takes_phase=True)"),
        ("m = keras.Model(x, x)\nm.add_loss(lambda: 1.0)", "m = ExtendableModel(x, x)"),
    ],
)
def test_a_symbolic_tensor_is_followed(old, new):
    assert new in fixed(HEAD + old, *OLD)


def test_a_helper_in_another_file_is_mended(workspace):
    helper = "import tensorflow as tf\n\ndef unit(t):\n    return tf.nn.l2_normalize(t)\n"
    workspace.write({"main.py": HEAD + "import ops\nops.unit(x)\n", "ops.py": helper}).fix()
    assert "TFOp(tf.nn.l2_normalize)(t)" in workspace.read("ops.py")


@pytest.mark.parametrize(
    "code",
    [
        "tf.exp(keras.Model(x, x)(tf.ones((1, 2))))",
        "tf.exp(keras.Model(x, x).predict(data))",
        "layers.Lambda(lambda x: tf.exp(x))(x)",
        "layers.Lambda(lambda t: t * K.int_shape(x)[1] * x.shape[1])(x)",
        "class L(layers.Layer):\n    def call(self, x):\n        self.add_loss(tf.reduce_sum(x))\n"
        "        return tf.exp(x), x.shape.as_list()\nL()(x)",
        "keras.ops.exp(x), keras.activations.relu(x), layers.add([x, x]), keras.losses.mse(x, x)",
        "tf.ones(x.shape[1]), tf.zeros(K.int_shape(x)[1]), tf.nest.flatten(x)",
        "from tensorflow.python.util import nest\nnest.flatten(x)",
        "x = tf.ones(2)\ntf.exp(x)",
        "if x == other:\n    pass",
        "tf.exp(process.output)",
        "levels = keras.Model(x, {'a': x})(x)\nfor name in levels:\n    levels[name]",
        "m = keras.Model(x, layers.Dense(2)(layers.Dense(2)(x) * 2))\nm.layers[1], m.layers[-1]",
    ],
)
def test_right_code_is_left_alone(code):
    assert findings(HEAD + code, *OLD) == []


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("tf.print(x)", "symbolic-op"),
        ("x.op.name", "symbolic-attribute"),
        ("x[:, : tf.shape(x)[0]]", "symbolic-operator"),
        ("def f(t):\n    return t * x\nlayers.Lambda(f)(x)", "layer-capture"),
        (
            "class L(layers.Layer):\n    def call(self, t):\n        return K.sum(x)",
            "layer-capture",
        ),
        ("K.function([x], [x], updates=steps)", "backend-function"),
        ("K.function([K.learning_phase(), x], [x])", "backend-function"),
        ("keras.Sequential([x]).add_loss(x)", "add-loss"),
        ("layers.Dense(2).add_loss(lambda: 1.0)", "add-loss"),
        (
            "class L(layers.Layer):\n    def call(self, t):\n        self.add_metric(t, self.name)",
            "add-metric",
        ),
        ("keras.Model(x, layers.Dense(2)(layers.Dense(2)(x) * 2)).layers[-2]", "layer-index"),
        ("keras.Model(x, layers.Dense(2)(x * 2)).get_layer(index=1)", "layer-index"),
    ],
)
def test_what_has_no_exact_rewrite_is_reported(code, rule):
    assert findings(HEAD + code, "--select", rule, *OLD) == [(rule, None)]


NAME, TENSOR = "m.metrics_names.append", "m.metrics_tensors.append"


@pytest.mark.parametrize(
    ("code", "added"),
    [
        (f"{TENSOR}(x)\n{NAME}('a')", ["x, name='a'"]),
        (f"{NAME}('a')\n{NAME}('b')\n{TENSOR}(x)\n{TENSOR}(-x)", ["x, name='a'", "-x, name='b'"]),
        (f"for n in names:\n    {NAME}(n)\n    y = x\n    {TENSOR}(y)", ["y, name=n"]),
        (f"{NAME}(n)\nn = 'b'\n{TENSOR}(x)", []),
        (f"{NAME}(names.pop())\n{TENSOR}(x)", []),
        (f"m.metrics_names += ['a']\n{TENSOR}(x)", []),
    ],
)
def test_appended_metrics_are_paired_with_their_names(code, added):
    program = f"{HEAD}m = keras.Model(x, layers.Dense(2)(x))\n{code}\n"
    after = fixed(program, "--unsafe", "--from", "1.15")
    assert re.findall(r"m\.add_metric\((.*)\)", after) == added
    assert ("metrics_" in after, "ExtendableModel" in after) == (not added, bool(added))


def test_a_rank_that_may_be_unknown_stays_a_rank():
    program = HEAD + "rank = keras.Input((2,)).shape.rank\nassert rank is not None\n"
    assert "tf.TensorShape(keras.Input((2,)).shape).rank" in fixed(program)


def test_a_placeholder_of_any_rank_has_no_input():
    assert findings(HEAD + "K.placeholder(None)") == [("backend-function", None)]


@pytest.mark.parametrize(
    "size",
    [
        "keras.ops.shape(x)[1]",
        "shape(x)[-1] * 2",
        "tf.keras.ops.shape(x)[1]",
        "x.shape[1]",
        "steps",
    ],
)
def test_a_static_size_is_no_symbolic_tensor(size):
    text = f"""
        import keras
        import tensorflow as tf
        from keras.ops import shape
        x = keras.Input((4, 3))
        _, steps, _ = shape(x)
        size = {size}
        keras.layers.Lambda(lambda a: a / tf.cast(size, "float32"))(x)
        tf.ones(size)
        """
    assert findings(text) == []


@pytest.mark.parametrize("own", ["import shims as ops", "from lib import shims as ops"])
def test_ops_that_may_be_the_projects_own_are_not_taken_for_keras(own):
    shims = "import keras.backend as K\nsum = K.sum"
    files = {
        "shims.py": shims,
        "lib/shims.py": shims,
        "main.py": f"import keras, sys\nif sys.argv:\n    {own}\nelse:\n    from keras import ops\n"
        "y = ops.sum(keras.Input((2,)), axis=1)\n",
    }
    assert "y = keras.ops.sum(" in fixed(files, *OLD)
