from textwrap import indent

import pytest
from programs import IMPORTS, PRETRAINED, WIRED, pinned, subclass
from workspace import findings, fixed

OLD = ("--from", "2.15")
HEAD = """\
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import backend as K
"""


def layer(method, *lines):
    body = indent("\n".join(lines), " " * 8)
    return f"{HEAD}class Mine(keras.layers.Layer):\n    def {method}:\n{body}\n"


BUILD, CALL = "build(self, shape)", "call(self, x, training=None)"


@pytest.mark.parametrize(
    ("method", "before", "after"),
    [
        (BUILD, "self.add_weight(f'w{i}', s)", "self.add_weight(name=f'w{i}', shape=s)"),
        (
            BUILD,
            "self.add_variable(n, shape=s)",
            "self.add_variable(name=n, shape=s, initializer=None)",
        ),
        (BUILD, "self.s = shape; self.s.as_list()", "self.s = shape; list(self.s)"),
        (BUILD, "shape[0][-1].value", "shape[0][-1]"),
        (BUILD, "shape[:-1] + [2]", "list(shape[:-1]) + [2]"),
        (BUILD, "d.compute_output_shape(s).rank", "len(d.compute_output_shape(s))"),
        (BUILD, "K.update_add(self.add_weight(), 1)", "self.add_weight().assign_add(1)"),
        (BUILD, "K.set_value(x=w, value=1)", "w.assign(1)"),
        (BUILD, "K.dtype(self.add_weight())", "tf.as_dtype(self.add_weight().dtype).name"),
        (CALL, "K.in_train_phase(lambda: x + 1, x)", "x + 1 if training else x"),
        (CALL, "K.in_test_phase(x, 0, training=on) * 2", "(0 if on else x) * 2"),
        (CALL, "K.learning_phase()", "False"),
        (
            CALL,
            "keras.layers.Dropout(0.1)(x, training)",
            "StatelessDropout(0.1)(x, training=training)",
        ),
    ],
)
def test_fixes(method, before, after):
    assert fixed(layer(method, before), *OLD).splitlines()[-1].strip() == after


@pytest.mark.parametrize(
    "program",
    [
        layer(BUILD, "self.add_weight((2,), 'ones')"),
        layer(BUILD, "shape = tf.TensorShape(shape)", "shape.as_list()"),
        layer(BUILD, "if not isinstance(shape, (list, tuple)):", "    raise ValueError"),
        layer(BUILD, "K.set_value(K.variable(1), 2)"),
        layer(BUILD, "self.add_weight().shape.as_list(), self.add_weight().value"),
        layer(CALL, "x.shape.as_list(), x.dtype.name, x.get_shape()"),
        layer(CALL, "keras.layers.Attention()([x, x], mask=None), K.softmax(x)"),
        layer("call(self, x, training)", "pass") + "Mine()(x, training=True)",
        HEAD + "keras.Model(a, b).output_shape, keras.Model(a, b).input",
        HEAD + "keras.layers.LSTM(1).reset_states()",
    ],
)
def test_leaves_working_code_alone(program):
    assert findings(program, *OLD) == []


@pytest.mark.parametrize(
    ("program", "rule"),
    [
        (
            layer(BUILD, "if isinstance(shape, (list, tuple)):", "    shape = shape[0]"),
            "tuple-shape",
        ),
        (layer(BUILD, "self.path = 'a'"), "layer-internals"),
        (HEAD + "keras.Model(a, b)._layers.pop()", "layer-internals"),
        (HEAD + "keras.layers.Dense(1).get_output_at(1)", "missing-name"),
        (
            layer("get_initial_state(self, inputs=None, batch_size=None)", "return inputs * 0"),
            "cell-initial-state",
        ),
    ],
)
def test_reports_what_cannot_be_fixed(program, rule):
    assert findings(program, *OLD) == [(rule, None)]


def test_the_learning_phase_followed_fit_in_tensorflow_1():
    program = layer("call(self, x)", "return x * K.learning_phase() + K.learning_phase()")
    assert fixed(program, "--from", "1.15").endswith(
        "(self, x, training=None):\n        return x * bool(training) + bool(training)\n"
    )


def test_tracing_is_restored_only_where_weights_would_be_missing():
    def program(*lines):
        shape = "    def compute_output_shape(self, shape):\n        return shape\n"
        return layer(BUILD, *lines) + shape

    dense = "self.inner = keras.layers.Dense(1)"
    assert findings(program(dense), *OLD) == [("trusted-output-shape", "safe")]
    assert findings(program(dense)) == []
    assert findings(program(dense, "self.inner.build(shape)"), *OLD) == []
    assert findings(program("self.inner = keras.layers.Dropout(0.1)"), *OLD) == []
    assert findings(program("pass"), *OLD, kind="notes") == [("trusted-output-shape", "unsafe")]


def test_reset_states_on_an_untraced_model_is_an_assumption():
    program = HEAD + "def restart(model):\n    model.reset_states()"
    assert findings(program) == [("model-reset-states", "unsafe")]


@pytest.mark.parametrize(
    ("era", "before", "after"),
    [
        ("2.4", ["self.add_update([a.assign(x), b.assign(x)], x)"], ["a.assign(x)", "b.assign(x)"]),
        ("2.4", ["u = a.assign(x)", "self.add_update(u)"], ["u = a.assign(x)"]),
        ("1.15", ["self.add_update(a.assign(x))"], ["if training:", "    a.assign(x)"]),
        ("1.15", ["u = a.assign(x)", "self.add_update(u)"], None),
        ("2.4", ["self.add_update(lambda: a.assign(x))"], None),
    ],
)
def test_updates_run_when_they_did(era, before, after):
    assert fixed(layer(CALL, *before), "--from", era) == layer(CALL, *(after or before))


def test_an_input_that_build_needs_gets_a_name():
    head = HEAD + "class Mine(keras.layers.Dense):\n"
    method = "    def call(self, {0}*args):\n        return super().call({0}*args)\n"
    assert fixed(head + method.format("")) == head + method.format("inputs, ")
    assert findings(layer("call(self, *args)", "return args[0]")) == []


def test_the_weights_of_a_sublayer_need_no_listing():
    made = "self.inner = keras.layers.Dense(1)"
    listed = "self._trainable_weights += self.inner.trainable_weights"
    assert fixed(layer(BUILD, made, listed)) == layer(BUILD, made)


def test_the_shape_of_a_weight_is_a_tuple():
    assert "shape=(shape[-1],))" in fixed(layer(BUILD, "self.add_weight(shape=shape[-1])"))


@pytest.mark.parametrize(
    ("taking", "is_own"),
    [
        ("take(options)", True),
        ("self.mine = {key: options.pop(key, None) for key in KEYS}", True),
        ("options = {key: options[key] for key in options if key not in KEYS}", True),
        ("alias = options; del alias[KEYS[0]]", True),
        ("self.rate = options.pop('rate', 1)", False),
        ("print(options)", False),
    ],
)
def test_an_option_that_a_class_takes_out_never_reaches_keras(taking, is_own):
    text = f"""
        import keras
        KEYS = ("weights", "rate")
        def take(given):
            return given.pop("weights", None)
        class Net(keras.layers.Layer):
            def __init__(self, **options):
                {taking}
                super().__init__(**options)
        Net(weights=w)
        """
    assert findings(text) == [("custom-layer-weights", "safe")] * (not is_own)


def test_a_sequential_from_a_config_is_built():
    lines = "keras.Sequential.from_config(config)"
    assert "built(keras.Sequential.from_config(config))" in fixed(
        IMPORTS + WIRED + lines, "--from", "2.4"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("keras.Sequential([keras.layers.Layer()])", "keras.Sequential([keras.layers.Identity()])"),
        ("holder = keras.layers.Layer()", "holder = keras.layers.Layer()"),
    ],
)
def test_a_plain_layer_that_is_applied_becomes_an_identity(before, after):
    assert fixed(PRETRAINED + before, "--unsafe") == PRETRAINED + after


def test_weights_given_to_a_custom_layer_are_set():
    before = (
        subclass("def __init__(self, **kw):\n    super().__init__(**kw)")
        + "Own(weights=[w], name='a')"
    )
    assert "tf_legacy.with_weights(Own(name='a'), [w])" in fixed(pinned(before), "--unsafe")


def test_weights_that_a_custom_layer_takes_itself_are_left():
    body = subclass("def __init__(self, weights):\n    super().__init__()") + "Own(weights=[w])"
    assert findings(pinned(body)) == []
