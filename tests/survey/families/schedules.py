"""Each learning rate schedule, with each argument, at steps of several types."""

from survey.generating import is_gone, public, table, variations, written
from survey.probe import Probe

VALUES = table("""
    initial_learning_rate: 0.5 | 1 | np.float64(0.5) | 0.0
    decay_steps first_decay_steps: 4 | 4.5 | np.int64(4) | 0
    decay_rate: 0.5 | 2
    staircase cycle: True
    boundaries: [2, 5] | [2.0, 5.5] | np.array([2, 5]) | (2, 5)
    values: [0.5, 0.2, 0.1] | [1, 0.5, 0] | np.array([0.5, 0.2, 0.1])
    end_learning_rate: 0.1 | 0
    power: 2 | 0.5
    alpha: 0.1
    t_mul: 1.0 | 3
    m_mul: 0.5
    warmup_target: 0.9
    warmup_steps: 3
""")
CROSSED = [("warmup_target", "warmup_steps"), ("cycle", "power"), ("t_mul", "m_mul")]
STEPS = table("""
    integers: range(14)
    floats: [0.0, 2.5, 7.0]
    tensors: [tf.constant(0, "int64"), tf.constant(5, "int64")]
    a-vector: [tf.range(9.0)]
    an-array: [np.arange(9)]
""")


def probes(release):
    for module in ("optimizers.schedules", "experimental"):
        for name, symbol in public(release, module, "class").items():
            api = f"{module}.{name}"
            if "Decay" not in name or is_gone(release, api):
                continue
            base, changes = variations(name, symbol.signature, VALUES, CROSSED)
            for change, kind in [(c, "integers") for c in changes[1:]] + [({}, k) for k in STEPS]:
                body = f"""
                    schedule = keras.{api}({written(base | change)})
                    see("rates", [schedule(step) for step in {STEPS[kind][0]}])
                """
                yield Probe(api, f"({written(change)}) at {kind}", body)
