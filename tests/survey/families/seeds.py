"""Which seed makes which of Keras's random numbers repeat, and whose stream Keras draws on."""

from survey.probe import Probe

SEEDS = {
    "np.random.seed": "np.random.seed(5)",
    "tf.random.set_seed": "tf.compat.v1.set_random_seed(5)",
    "random.seed": "random.seed(5)",
    "utils.set_random_seed": "keras.utils.set_random_seed(5)",
}
DRAWS = {
    "starting weights": ("keras.layers.Dense(8)", "model.get_weights()[0].tolist()"),
    "dropout": ("keras.layers.Dropout(0.5)", "model.predict(wave(4, 8)).tolist()"),
    "noise": ("keras.layers.GaussianNoise(0.5)", "model.predict(wave(4, 8)).tolist()"),
}
MODEL = """
        given = keras.Input((8,))
        model = keras.Model(given, {layer}(given{mode}))"""
REPEATS = """
    import random
    def draw():
        keras.backend.clear_session()
        {seed}{model}
        return {look}
    assert draw() == draw(), "the seed does not reach this"
    see("repeats", True)
"""
AFTERWARDS = """
    import random
    def draw():
        {seed}{model}
        return {stream}.random()
    see("next number", draw())
"""


def probes(release):
    """A probe that raises on its old release is left out: no program leant on that seed."""
    for api, seed in SEEDS.items():
        for kind, (layer, look) in DRAWS.items():
            model = MODEL.format(layer=layer, mode="" if "Dense" in layer else ", training=True")
            body = REPEATS.format(seed=seed, model=model, look=look)
            yield Probe(api, f"for {kind}", body)
    for stream in ("np.random", "random"):
        model = MODEL.format(layer="keras.layers.Dense(8)", mode="")
        body = AFTERWARDS.format(seed=f"{stream}.seed(5)", model=model, stream=stream)
        yield Probe(f"{stream}.seed", "for what is drawn after a model is made", body)
