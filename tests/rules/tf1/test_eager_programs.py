import pytest
from programs import EAGER, TF1_PIN, fixed_eager
from workspace import findings, source


def test_an_optimizer_of_tensorflow_1_still_applies_gradients():
    text = "v = tf.Variable(0.0)\ntf.compat.v1.train.AdamOptimizer().apply_gradients([(g, v)])\n"
    assert findings(EAGER + text) == []


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("tf.while_loop(go, step, [0])", "tf.compat.v1.while_loop(go, step, [0])"),
        ("tf.while_loop(go, step, [0, 1])", "tf.while_loop(go, step, [0, 1])"),
        ("tf.cond(c, lambda: [a], other)", "tf.compat.v1.cond(c, lambda: [a], other)"),
        ("tf.cond(c, lambda: a, other)", "tf.cond(c, lambda: a, other)"),
        ("tf.nn.embedding_lookup([a, b], i)", "tf.compat.v1.nn.embedding_lookup([a, b], i)"),
        ("tf.ones_initializer(tf.int32)", "tf.compat.v1.ones_initializer(tf.int32)"),
        ("getattr(tf.train, kind)", "getattr(tf.compat.v1.train, kind)"),
        ("getattr(tf, 'log')", "getattr(tf.compat.v1, 'log')"),
        ("getattr(tf, 'tanh'), getattr(tf.nn, k)", "getattr(tf, 'tanh'), getattr(tf.nn, k)"),
        ("type(x) != tf.Tensor", "not tf.is_symbolic_tensor(x)"),
        ("hasattr(tf, 'Session')", "hasattr(tf, 'Session')"),
        ("tf.summary.FileWriter(logs)", "tf_legacy.file_writer(logs)"),
        ("x.set_shape([n / 2 * 3, n // 2])", "x.set_shape([int(n / 2 * 3), n // 2])"),
        (
            "model.fit(d.as_numpy_iterator())",
            "model.fit((batch for batch in d.as_numpy_iterator()))",
        ),
    ],
)
def test_an_eager_program_keeps_the_old_meaning(before, now):
    assert fixed_eager(f"{before}\nmodel.fit(x)\n") == f"{now}\nmodel.fit(x)\n"


def test_a_gradient_override_is_reported():
    text = "graph.gradient_override_map({'Relu': 'Guided'})\nmodel.fit(x)"
    assert ("mixed-execution", None) in findings(
        {"main.py": EAGER + source(text), "requirements.txt": TF1_PIN}
    )


@pytest.mark.parametrize("device", ["'/cpu:0'", "'/gpu:%d' % i"])
def test_a_device_by_name_needs_no_compat_v1(device):
    text = f"import keras, tensorflow as tf\nwith tf.device({device}):\n    keras.Sequential()\n"
    assert findings(text, "--from", "1.12") == []
