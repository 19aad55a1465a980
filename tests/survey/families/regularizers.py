"""Regularizers and constraints, with each argument, on weights of several kinds."""

from survey.generating import public, table, variations, written
from survey.probe import Probe

VALUES = table("""
    l l1 l2 factor: 0.3 | 2 | 0.0 | None | np.float32(0.3) | np.array(0.3)
    mode: "columns"
    max_value: 0.5 | 1
    min_value: 0.9
    rate: 0.5
    axis: 1 | -1 | [0, 1] | (0, 1) | None
""")
WEIGHTS = table("""
    matrix: wave(4, 3)
    vector: wave(3)
    kernel: wave(3, 3, 2, 4)
    zeros: np.zeros((4, 3), "float32")
    float64: wave(4, 3).astype("float64")
""")


def probes(release):
    for module in ("regularizers", "constraints"):
        makers = public(release, module, "class") | public(release, module, "function")
        for name, symbol in makers.items():
            if name not in ("Regularizer", "Constraint", "get") and "serialize" not in name:
                base, changes = variations(name, symbol.signature, VALUES)
                mixes = [(change, "matrix") for change in changes]
                for change, kind in mixes + [({}, kind) for kind in list(WEIGHTS)[1:]]:
                    body = f"""
                        made = keras.{module}.{name}({written(base | change)})
                        see("value", made(tf.constant({WEIGHTS[kind][0]})))
                        see("gradient", slope(made, {WEIGHTS[kind][0]}))
                    """
                    yield Probe(f"{module}.{name}", f"({written(change)}) on {kind}", body)
