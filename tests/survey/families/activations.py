"""Each activation, with each argument, on inputs of several kinds, and by name."""

from survey.generating import public, table, variations, written
from survey.probe import Probe

VALUES = table("""
    alpha: 0.2 | 2 | -0.5
    max_value: 0.5 | 6 | 0
    threshold: 0.3 | 1 | -0.3
    approximate: True
    axis: 0 | 1 | [1, 2] | (1, 2)
""")
CROSSED = [("alpha", "threshold"), ("alpha", "max_value"), ("max_value", "threshold")]
DATA = table("""
    reals: wave(2, 3, 4) * 4
    corners: np.array([[-100, -3, -2.5, -1, 0, 0.3, 0.5, 1, 2.5, 3, 6, 100]], "float32")
    vector: wave(4)
    column: wave(4, 1)
    float64: wave(2, 4).astype("float64")
    int32: indices(5, 2, 4).astype("int32") - 2
""")


def probes(release):
    for name, symbol in public(release, "activations", "function").items():
        if name == "get" or "serialize" in name:
            continue
        api = f"activations.{name}"
        _, changes = variations(name, symbol.signature, VALUES, CROSSED, skip=1)
        mixes = [(change, kind) for change in changes[1:] for kind in ("reals", "corners")]
        for change, kind in mixes + [({}, kind) for kind in DATA]:
            call = f"keras.{api}({', '.join(filter(None, ['x', written(change)]))})"
            body = f"""
                x = tf.constant({DATA[kind][0]})
                see("value", {call})
                see("gradient", slope(lambda x: {call}, value_of(x)))
            """
            yield Probe(api, f"({written(change)}) on {kind}", body)
    for name in [*public(release, "activations", "function"), "leaky_relu", "log_softmax", "relu6"]:
        if name == "get" or "serialize" in name:
            continue
        body = f'see("value", keras.layers.Activation("{name}")(tf.constant(wave(2, 4) * 8)))'
        yield Probe(f"activations.{name}", "by name", body)
