from programs import BARE_NAMES, IMPORTS, WIRED
from workspace import fixed


def test_an_optimizer_is_widened_for_unfrozen_weights():
    lines = (
        "model.compile(keras.optimizers.Adam())\nmodel.fit(a)\nmodel.trainable = True\n"
        "model.compile(model.optimizer)"
    )
    assert "widened_optimizer(model.optimizer, model)" in fixed(
        IMPORTS + WIRED + lines, "--from", "2.4"
    )


def test_one_optimizer_for_the_models_of_a_helper_serves_each():
    text = (
        "sgd = optimizers.SGD()\ndef step(m):\n    sgd.apply_gradients(zip([], m.weights))\n"
        "step(Model())\nstep(Model())"
    )
    assert "apply_to_any(sgd, zip([], m.weights))" in fixed(BARE_NAMES + text, "--from", "2.4")


def test_one_optimizer_for_the_models_of_a_loop_is_built_on_them_all():
    text = """a, b, sgd = Model(), Model(), optimizers.SGD()
for gradients, net in [([], a), ([], b)]:
    sgd.apply_gradients(zip(gradients, net.weights))
"""
    assert "sgd.build([*a.weights, *b.weights])" in fixed(BARE_NAMES + text)
