import pytest
from programs import IMPORTS
from workspace import findings, fixed, source

STEP = source("""
    model = keras.Sequential([layers.Dense(1)])
    @tf.function
    def step(x, weights):
        with tf.GradientTape() as tape:
            loss = model(x)
        return tape.gradient(loss, weights)
""")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("step(x, model.weights)", "step(x, [weight.value for weight in model.weights])"),
        ("step(x, [tf.Variable(1.0)])", None),
    ],
)
def test_weights_are_passed_to_a_graph_as_their_values(before, after):
    assert fixed(IMPORTS + STEP + before, "--from", "2.4").endswith(after or before)


def test_weights_among_other_variables_are_reported():
    text = STEP + "step(x, model.weights + [tf.Variable(1.0)])"
    assert findings(
        {"main.py": IMPORTS + text, "requirements.txt": "tensorboard"}, "--from", "2.4"
    ) == [("passed-weights", None)]
