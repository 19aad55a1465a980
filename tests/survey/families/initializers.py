"""The law of each initializer, with each argument, for weights of several shapes."""

from survey.generating import public, table, variations, written
from survey.probe import Probe

BISECTED = True
VALUES = table("""
    mean: 1.0
    stddev scale gain: 3 | 0.0
    minval: -1 | 0.04
    maxval: 2 | None
    mode: "fan_out" | "fan_avg" | "FAN_AVG"
    distribution: "normal" | "uniform" | "untruncated_normal" | "truncated_normal"
    value: 0.5 | 2 | list(range(40)) | wave(60, 40) | wave(2400) | [0.5] | wave(60, 40).tolist() | tf.constant(0.5)
    seed: 1 | 0 | np.int64(1) | 2**40
""")  # noqa: E501
SHAPES = ["(60, 40)", "[60, 40]", "(2000,)", "(3, 20, 40)", "(3, 3, 8, 40)", "(2, 2, 2, 8, 40)"]


def probes(release):
    makers = public(release, "initializers", "class") | public(release, "initializers", "function")
    for name, symbol in makers.items():
        if name in ("Initializer", "get") or "serialize" in name:
            continue
        api = f"initializers.{name}"
        _, changes = variations(name, symbol.signature, VALUES)
        for change, shape in [(c, SHAPES[0]) for c in changes] + [({}, s) for s in SHAPES[1:]]:
            body = f"""
                made = keras.{api}({written(change)})
                first = value_of(made({shape}))
                see("law", spread(first))
                see("form", [first.shape, first.dtype.name])
            """
            yield Probe(api, f"({written(change)}) of {shape}", body)
        for dtype in ("float64", "int32"):
            body = f'see("form", value_of(keras.{api}()((2, 2), dtype="{dtype}")).dtype.name)'
            yield Probe(api, f"as {dtype}", body)
        for seed in ["", "seed=1"] if {"seed": "1"} in changes else []:
            body = f"""
                made = keras.{api}({seed})
                first = keras.layers.Dense(4, kernel_initializer=made)
                second = keras.layers.Dense(4, kernel_initializer=made)
                second(first(keras.Input((4,))))
                see("alike", np.array_equal(first.get_weights()[0], second.get_weights()[0]))
            """
            yield Probe(api, f"({seed}) shared", body)
    for name in release.snapshot.members(f"{release.package}.initializers"):
        body = f"""
            layer = keras.layers.Dense(40, kernel_initializer="{name}")
            layer(keras.Input((60,)))
            see("law", starts(layer))
        """
        if name not in ("Initializer", "get") and "serialize" not in name:
            yield Probe(f"initializers.{name}", "by name", body)
