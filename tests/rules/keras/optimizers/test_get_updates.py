import pytest
from workspace import findings, fixed

OPTIMIZER = """\
import keras
from tensorflow.keras import backend as K
class Mine(keras.optimizers.Optimizer):
    def get_updates(self, loss, params):
        grads = self.get_gradients(loss, params)
        {}
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return [K.update_sub(p, g + 1) for p in params]", "[(p, p - (g + 1)) for p in params]"),
        ("self.updates.append(p.assign(g))", "self.updates.append((p, g))"),
    ],
)
def test_an_update_becomes_a_pair(before, after):
    assert fixed(OPTIMIZER.format(before), "--unsafe").endswith(f"{after}\n")


@pytest.mark.parametrize(
    "line",
    [
        "return [p.assign(m.assign(g))]",
        "return [p.assign(loss)]",
        "return [p.assign(g)] + self.inner.get_updates(grads, params)",
        "with tf.control_dependencies([m.assign(g)]): return [p.assign(m)]",
    ],
)
def test_updates_that_rest_on_the_graph_are_reported(line):
    assert findings(OPTIMIZER.format(line)) == [("get-updates", None)]
