"""Five steps of each optimizer, with each argument, on dense, tiny and sparse gradients."""

from survey.generating import public, table, variations, written
from survey.probe import Probe

ON_OLDER = r"\(\) on (dense|sparse)|by name|momentum.* on sparse|(SGD|Adam) \(\w+=[^,]*\) on dense"
VALUES = table("""
    lr learning_rate: 0.05 | 1 | np.float32(0.05) | np.float64(0.05) | lambda: 0.05 | tf.constant(0.05) | keras.backend.variable(0.05) | keras.optimizers.schedules.ExponentialDecay(0.05, 2, 0.5)
    momentum: 0.8 | 0 | 1 | np.float32(0.8) | keras.backend.variable(0.8)
    nesterov amsgrad centered use_ema: True
    relative_step jit_compile: False
    beta_1 rho: 0.5 | 0 | keras.backend.variable(0.5)
    beta_2: 0.6
    epsilon epsilon_1 epsilon_2: 0.01 | 0.0
    decay schedule_decay weight_decay beta: 0.1 | 0
    initial_accumulator_value: 0.5 | 0.0
    learning_rate_power beta_2_decay: -0.3
    *_strength: 0.05
    clipnorm clipvalue global_clipnorm clip_threshold: 0.1 | 0
    ema_momentum: 0.5
    ema_overwrite_frequency: 2
""")  # noqa: E501
CROSSED = [("momentum", "nesterov"), ("momentum", "centered"), ("use_ema", "ema_momentum")]
CROSSED += [("use_ema", "ema_overwrite_frequency")]
MODELS = table("""
    dense: keras.layers.Dense(2, input_shape=(3,)) | wave(4, 3) | wave(4, 2)
    tiny: keras.layers.Dense(2, use_bias=False, input_shape=(3,)) | wave(4, 3) * 1e-4 | wave(4, 2)
    sparse: keras.layers.Embedding(9, 2, input_shape=(1,)) | np.arange(4)[:, None] + step % 3 | wave(4, 1, 2)
    constrained: keras.layers.Dense(2, kernel_constraint="unit_norm", input_shape=(3,)) | wave(4, 3) | wave(4, 2)
""")  # noqa: E501
ON_SPARSE = {"momentum", "amsgrad", "centered", "clipnorm", "clipvalue", "weight_decay"}


def probes(release):
    for module in ("optimizers", "optimizers.legacy"):
        for name, symbol in public(release, module, "class").items():
            if name in ("Optimizer", "TFOptimizer", "zip"):
                continue
            api, signature = f"{module}.{name}", symbol.signature
            extra = [n for n in ("clipnorm", "clipvalue", "decay") if n not in signature.positional]
            _, changes = variations(name, signature, VALUES, CROSSED, extra=extra)
            # The legacy optimizers are those of 2.4, which get all the variations.
            for change in changes if module == "optimizers" else changes[:2]:
                # How a value is written is handled alike by all, so two stand for them.
                is_plain = not any("(" in value or ":" in value for value in change.values())
                if is_plain or (name in ("SGD", "Adam") and len(change) == 1):
                    kinds = ["dense", *["sparse"] * (is_plain and change.keys() <= ON_SPARSE)]
                    for kind in kinds if change else MODELS:
                        made = f"keras.{api}({written(change)})"
                        yield steps(api, f"({written(change)}) on {kind}", made, kind)
            if name in ("SGD", "Adamax"):
                for clip in ("clipnorm=0.1", "clipvalue=0.1", "decay=0.1"):
                    given = f"({'momentum=0.8, ' * (name == 'SGD')}name='a', {clip})"
                    yield steps(api, f"{given} on sparse", f"keras.{api}{given}", "sparse")
            if module == "optimizers":
                yield steps(api, "by name", f'"{name.lower()}"', "dense")


def steps(api, label, optimizer, kind):
    layer, x, y = MODELS[kind]
    body = f"""
        model = keras.Sequential([{layer}])
        start = fill(model).get_weights()
        model.compile(optimizer={optimizer}, loss="mse")
        for step in range(5):
            model.train_on_batch({x}, {y} * (step % 3 - 1))
        see("steps", [(end - first) * 100 for first, end in zip(start, model.get_weights())])
    """
    return Probe(api, label, body)
