import pytest
from programs import WITH_LAYERS, grades, pinned
from workspace import findings, fixed


def test_an_aggregation_is_given_by_name():
    before = "Mine().add_weight(aggregation=tf.VariableAggregation.MEAN, dtype=tf.int32)"
    assert (
        fixed(WITH_LAYERS + before)
        == WITH_LAYERS + 'Mine().add_weight(aggregation="mean", dtype=tf.int32)'
    )


def test_weights_are_keyed_by_path():
    before = "def f(model):\n    return {w.name: w for w in model.trainable_variables}"
    assert "{w.path: w for" in fixed(pinned(before), "--unsafe")


@pytest.mark.parametrize(
    "body",
    [
        "def f(m):\n    return [print(w.name) or 'bias' in w.name for w in m.trainable_weights]",
        "def f(model):\n    return [x for x in model.layers if 'conv' in x.name]",
    ],
)
def test_names_that_still_serve_are_left(body):
    assert findings(pinned(body)) == []


def test_a_comparison_with_a_whole_name_is_reported():
    body = "def f(m):\n    return [w for w in m.trainable_weights if w.name == 'd/bias:0']"
    assert grades("weight-name", pinned(body)) == [None]
