"""Optimizers, and arguments to them, that are one of several."""

import pytest
from workspace import findings

HEAD = """\
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras.optimizers import SGD, Adam
def train(optimizer):
    model = keras.Sequential()
    model.compile(optimizer, "mse")
    model.fit(x)
"""
TF2 = ("--from", "2.4")


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("train(Adam())\ntrain(Adam())", []),
        ("for one in (Adam(), SGD()):\n    train(one)", []),
        ("for one in [Adam(rate) for rate in rates]:\n    train(one)", []),
        ("one = Adam() if a else SGD()\ntrain(one)\ntrain(one)", [("shared-optimizer", "safe")]),
        ("one = Adam()\nfor fold in folds:\n    train(one)", [("shared-optimizer", "safe")]),
        ("one = Adam() if a else 'sgd'\ntrain(one)\ntrain(one)", [("shared-optimizer", None)]),
    ],
)
def test_an_optimizer_is_shared_only_if_one_object_gets_there_twice(program, expected):
    assert findings(HEAD + program, *TF2) == expected


def test_an_agent_with_a_compile_of_its_own_is_no_second_model():
    program = """
        from tensorflow import keras
        class Agent:
            def __init__(self):
                self.model = keras.Sequential()
            def fit(self):
                self.model.fit(x)
        optimizer = keras.optimizers.Adam()
        def main():
            agent = Learner()
            agent.compile(optimizer)
            agent.fit()
        class Learner(Agent):
            def compile(self, optimizer):
                self.model.compile(optimizer, "mse")
    """
    assert findings(program, *TF2) == []


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("SGD(1 if a else 0.1)", ("optimizer-arguments", "safe")),
        ("SGD(1 if a else schedule)", ("optimizer-arguments", None)),
        ("SGD(0.1, decay=0.01 if a else 0)", ("optimizer-decay", "safe")),
        ("train(tf.compat.v1.train.AdamOptimizer(float(a)))", ("tf-train-optimizer", "safe")),
        ("train(tf.compat.v1.train.AdamOptimizer(rate))", ("tf-train-optimizer", "unsafe")),
        ("train(tf.compat.v1.train.AdamOptimizer(2 * tf.exp(a)))", ("tf-train-optimizer", None)),
    ],
)
def test_the_fix_is_graded_by_all_that_the_rate_may_be(program, expected):
    assert findings(HEAD + program, *TF2) == [expected]


@pytest.mark.parametrize("epsilon", ["c['e'] or 1e-7", "1e-7 if c['e'] is None else c['e']"])
def test_an_epsilon_with_a_fallback_is_never_none(epsilon):
    assert findings(f"{HEAD}c = dict(e=None)\nAdam(epsilon={epsilon})", *TF2) == []
