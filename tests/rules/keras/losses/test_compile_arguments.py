"""Losses and metrics that reach `compile` by more than one way."""

import pytest
from workspace import findings, fixed

HEAD = """\
from tensorflow import keras
i = keras.Input((2,))
b, a = keras.layers.Dense(1, name="b")(i), keras.layers.Dense(1, name="a")(i)
one = keras.Sequential([keras.layers.Dense(3)])
two = keras.Model(i, [b, a])
"""
TF1, TF2 = ("--from", "1.15"), ("--from", "2.4")


def test_a_none_that_holds_the_models_place_does_not_hide_its_outputs():
    program = "model = None\nif flag:\n    model = two\nmodel.compile('sgd', metrics=['mae'])\n"
    assert "metrics=[['mae']] * 2" in fixed(HEAD + program, *TF2)


@pytest.mark.parametrize(
    ("program", "rule"),
    [
        ("two.compile('sgd', metrics=['mae'] if flag else [['mae'], []])", "multi-output-metrics"),
        ("(one if flag else two).compile('sgd', metrics=['mae'])", "multi-output-metrics"),
        ("two.compile('sgd', 'mse' if flag else both, loss_weights=[1, 2])", "multi-output-loss"),
        (
            "two.compile('sgd', metrics=[['mae'], ['mae']])\n"
            "print(two.evaluate(x, return_dict=False))",
            "metrics-order",
        ),
    ],
)
def test_what_is_wrong_only_at_times_is_reported_with_no_fix(program, rule):
    assert findings(HEAD + program, *TF2) == [(rule, None)]


def test_a_metric_from_elsewhere_is_not_shared_between_outputs():
    program = HEAD + "from scores import f1\ntwo.compile('sgd', metrics=[f1])\n"
    assert "metrics_per_output([f1], 2)" in fixed(program, *TF2)


@pytest.mark.parametrize(
    ("other_use", "grade"), [("", "safe"), ("other.compile('sgd', 'mse', metrics=names)", None)]
)
def test_an_accuracy_that_serves_another_model_too_is_not_replaced(other_use, grade):
    program = "names = ['acc']\none.compile('sgd', 'binary_crossentropy', metrics=names)\n"
    assert findings(HEAD + program + other_use, *TF1) == [("accuracy-kind", grade)]


def test_a_loss_that_is_chosen_with_the_width_suits_it():
    program = """
def build(n):
    model = keras.Sequential([keras.layers.Dense(n)])
    model.compile('sgd', 'binary_crossentropy' if n == 1 else 'mse', metrics=['acc'])
"""
    assert findings(HEAD + program, *TF1) == []


@pytest.mark.parametrize(("given", "expected"), [("None", "[]"), ("more", "more or []")])
def test_none_no_longer_drops_the_earlier_metrics(workspace, given, expected):
    start = "more = ['mse'] if flag else None\none.compile('sgd', metrics=['mae'])\n"
    workspace.write(f"{HEAD}{start}one.compile('sgd', metrics={given})\n")
    assert workspace.fix(*TF2).read().endswith(f"metrics={expected})\n")
    assert workspace.report(*TF2)["findings"] == []


def test_a_docstring_does_not_choose_the_labels_dtype():
    program = '''
import tensorflow as tf
def loss(y, p):
    """Takes no int64 or argmax."""
    return tf.one_hot(y, 3) * p
one.compile('sgd', loss)
'''
    assert 'tf.cast(y, "int32")' in fixed(HEAD + program, *TF2).replace("'", '"')


@pytest.mark.parametrize(("given", "expected"), [("", 0), ("True", 1)])
def test_an_output_counts_only_if_this_call_asks_for_it(given, expected):
    program = f"""
def build(with_a=False):
    outputs = [b]
    if with_a:
        outputs.append(a)
    return keras.Model(i, outputs)
model = build({given})
model.compile('sgd', metrics=['mae'])
"""
    assert findings(HEAD + program, *TF2) == [("multi-output-metrics", "safe")] * expected
