"""`fit`, `evaluate`, `predict` and their one-batch forms: each kind of data with each option.

Seven rows make batches of 3, 3 and 1. The weights after training tell which rows came, and in what
order, and a callback counts the batches of each epoch.
"""

import re
from textwrap import dedent

from survey.probe import Probe

PARTS = {
    "x": 'x = wave(7, 2)\ny = np.array([0, 1, 1, 0, 1, 0, 0], "float32").reshape(7, 1)',
    "weights": "weights = np.linspace(0.5, 2, 7)",
    "endless": """
        def endless():
            while True:
                for i in (0, 3, 6):
                    yield BATCH
    """,
    "once": """
        def once():
            for i in (0, 3, 6):
                yield BATCH
    """,
    "Cycle": """
        class Cycle:
            i = -3
            def __iter__(self):
                return self
            def __next__(self):
                i = self.i = (self.i + 3) % 9
                return BATCH
    """,
    "Slices": """
        class Slices(keras.utils.Sequence):
            def __len__(self):
                return int(np.ceil(len(x) / 3))
            def __getitem__(self, index):
                i = 3 * index
                return BATCH
    """,
    "Counting": """
        class Counting(keras.utils.Sequence):
            epoch = 0
            def __len__(self):
                return 3
            def __getitem__(self, index):
                return x[index : index + 3] * (1 + self.epoch), y[index : index + 3]
            def on_epoch_end(self):
                self.epoch += 1
    """,
    "Growing": """
        class Growing(keras.utils.Sequence):
            size = 2
            def __len__(self):
                return self.size
            def __getitem__(self, index):
                return x[index : index + 2], y[index : index + 2]
            def on_epoch_end(self):
                self.size += 1
    """,
    "refilling": """
        def refilling():
            rows, labels = np.zeros((3, 2)), np.zeros((3, 1))
            while True:
                for i in (0, 2, 4):
                    rows[:], labels[:] = x[i : i + 3], y[i : i + 3]
                    yield rows, labels
    """,
    "Tally": """
        class Tally(keras.callbacks.Callback):
            batches = []
            def on_epoch_begin(self, epoch, logs=None):
                self.batches.append(0)
            def on_batch_end(self, batch, logs=None):
                self.batches[-1] += 1
    """,
}
PAIR = "x[i : i + 3], y[i : i + 3]"
MODELS = {
    "plain": """
        given = keras.Input((2,), name="a")
        model = keras.Model(given, keras.layers.Dense(1, kernel_initializer="ones")(given))
    """,
    "no input shape": """
        model = keras.Sequential([keras.layers.Dense(1, kernel_initializer="ones")])
    """,
    "two inputs": """
        a, b = keras.Input((2,), name="a"), keras.Input((2,), name="b")
        joined = keras.layers.Subtract()([a, b])
        model = keras.Model([a, b], keras.layers.Dense(1, kernel_initializer="ones")(joined))
    """,
    "two outputs": """
        given = keras.Input((2,))
        p = keras.layers.Dense(1, kernel_initializer="ones", name="p")(given)
        q = keras.layers.Dense(1, kernel_initializer="zeros", name="q")(given)
        model = keras.Model(given, [p, q])
    """,
    "any length": """
        given = keras.Input((None, 2))
        pooled = keras.layers.GlobalAveragePooling1D()(given)
        model = keras.Model(given, keras.layers.Dense(1, kernel_initializer="ones")(pooled))
    """,
    "each step": """
        given = keras.Input((4, 2))
        each = keras.layers.TimeDistributed(keras.layers.Dense(2, kernel_initializer="ones"))
        model = keras.Model(given, each(given))
    """,
}
SLICED = "tf.data.Dataset.from_tensor_slices((x, y))"
ARRAYS = {
    "arrays": ("x", "y", "plain"),
    "float64": ('x.astype("float64")', 'y.astype("float64")', "plain"),
    "integers": ('(x * 3).astype("int64")', 'y.astype("int64")', "plain"),
    "booleans": ("x > 0", "y > 0", "plain"),
    "flat labels": ("x", "y[:, 0]", "plain"),
    "flat inputs": ("np.linspace(0, 1, 7)", "y", "no input shape"),
    "lists": ("x.tolist()", "y.tolist()", "plain"),
    "tensors": ("tf.constant(x)", "tf.constant(y)", "plain"),
    "lists of one": ("[x]", "[y]", "plain"),
    "a list of inputs": ("[x, x * x]", "y", "two inputs"),
    "a tuple of inputs": ("(x, x * x)", "y", "two inputs"),
    "a dict of inputs": ('{"b": x * x, "a": x}', "y", "two inputs"),
    "a dict with more": ('{"b": x * x, "a": x, "c": x}', "y", "two inputs"),
    "a dict of one": ('{"a": x}', "y", "plain"),
}
STREAMS = {
    "a generator": "endless()",
    "a finite generator": "once()",
    "an iterator": "Cycle()",
    "a Sequence": "Slices()",
    "a dataset": f"{SLICED}.batch(3)",
    "a repeated dataset": f"{SLICED}.batch(3).repeat()",
    "a filtered dataset": f"{SLICED}.filter(lambda a, b: b[0] < 2).batch(3)",
}
STATEFUL = {
    "a Sequence that counts epochs": "Counting()",
    "a Sequence that grows": "Growing()",
}
ENDLESS = ("a generator", "an iterator", "a repeated dataset")
CLASSES = "class_weight={0: 0.5, 1: 2.0}"
ARRAY_OPTIONS = [
    *(f"batch_size=3, steps_per_epoch={steps}" for steps in (2, 3, 4, "len(x) // 3")),
    *(f"steps_per_epoch={steps}" for steps in (1, 2, 5)),
    *(
        f"batch_size=3, {option}"
        for option in (
            *(CLASSES, "class_weight={1: 2.0}", "sample_weight=weights", "initial_epoch=1"),
            *(f"{CLASSES}, sample_weight=weights", "sample_weight=weights.tolist()"),
            *("sample_weight=weights[:, None]", "sample_weight=[weights]"),
            *("validation_split=0.3", "validation_split=0.3, sample_weight=weights"),
            *(f"validation_split=0.3, {CLASSES}", "validation_split=0.3, validation_data=(x, y)"),
            *("validation_data=[x, y]", "validation_data=(x, y, weights)", "validation_data=()"),
            *("validation_data=(x, y), validation_steps=2", "validation_data=(x, y, None)"),
            "validation_data=(x, y), validation_batch_size=2, validation_steps=2",
            *(
                f"validation_data=(x, y), validation_freq={when}"
                for when in ("2", "[1, 3]", "(1, 3)", "{1, 3}", "range(2, 4)")
            ),
        )
    ),
]
TWO_OUTPUT_WEIGHTS = [
    *("weights", "[weights, 2 * weights]", "[weights, None]"),
    *('{"p": weights, "q": 2 * weights}', '{"q": weights}'),
]
BATCH_FORMS = {
    "a list": (f"[{PAIR}]", "plain"),
    "with weights": (f"{PAIR}, weights[i : i + 3]", "plain"),
    "with None for weights": (f"{PAIR}, None", "plain"),
    "with [None] for weights": (f"{PAIR}, [None]", "plain"),
    "float64": ('x[i : i + 3].astype("float64"), y[i : i + 3].astype("float64")', "plain"),
    "flat labels": ("x[i : i + 3], y[i : i + 3, 0]", "plain"),
    "labels in a list": ("x[i : i + 3], y[i : i + 3, 0].tolist()", "plain"),
    "tensors": ("tf.constant(x[i : i + 3]), tf.constant(y[i : i + 3])", "plain"),
    "a list of inputs": ("[x[i : i + 3], x[i : i + 3] ** 2], y[i : i + 3]", "two inputs"),
    "a dict of inputs": ('{"b": x[i : i + 3] ** 2, "a": x[i : i + 3]}, y[i : i + 3]', "two inputs"),
    "other lengths": ("wave(3, 2 + i // 6, 2), y[:3]", "any length"),
}


def program(model, lines, batch=PAIR, options=""):
    """The lines, after a model and the parts that they name."""
    rest = f'{dedent(MODELS[model])}\nmodel.compile(keras.optimizers.SGD(0.1), "mse"{options})\n'
    rest += "\n".join(lines)
    words = {"x", *re.findall(r"\w+", f"{rest} {batch}")}
    parts = [dedent(text).replace("BATCH", batch) for name, text in PARTS.items() if name in words]
    return "\n".join([*parts, rest])


def fit(variation, arguments, model="plain", method="fit", **more):
    lines = [
        f"fitted = model.{method}({arguments}, epochs=3, shuffle=False, "
        "callbacks=[Tally()], verbose=0)",
        'see("batches", Tally.batches)',
        'see("loss", fitted.history["loss"])',
        'see("validation", fitted.history.get("val_loss"))',
        'see("trained", [w.tolist() for w in model.get_weights()])',
    ]
    return Probe("Model.fit", variation, program(model, lines, **more))


def call(name, variation, arguments, model="plain", suffix="", **more):
    lines = [f'see("result", np.ravel(model.{name}{suffix}({arguments})).tolist())']
    return Probe(f"Model.{name}", variation, program(model, lines, **more))


def probes(release):
    suffix = "_generator" if release.package == "keras" else ""
    yield from on_arrays()
    yield from on_streams(release, suffix)
    yield from with_validation(release, suffix)
    yield from on_batches(suffix)
    yield from by_chance(suffix)
    yield from with_several_steps()


def on_arrays():
    for kind, (inputs, targets, model) in ARRAYS.items():
        data = f"{inputs}, {targets}"
        yield fit(f"on {kind}", f"{data}, batch_size=3", model)
        yield call("evaluate", f"on {kind}", f"{data}, batch_size=3, verbose=0", model)
        yield call("predict", f"on {kind}", f"{inputs}, batch_size=3, verbose=0", model)
        yield call("train_on_batch", f"on {kind}", data, model)
        yield call("test_on_batch", f"on {kind}", data, model)
        yield call("predict_on_batch", f"on {kind}", inputs, model)
    for options in ARRAY_OPTIONS:
        yield fit(f"on arrays, {options}", f"x, y, {options}")
    for options in ("steps=1", "steps=2", "steps=2, batch_size=3", "steps=4, batch_size=3"):
        yield call("evaluate", f"on arrays, {options}", f"x, y, {options}, verbose=0")
        yield call("predict", f"on arrays, {options}", f"x, {options}, verbose=0")
    for options in ("sample_weight=weights", CLASSES, f"{CLASSES}, sample_weight=weights"):
        yield call("train_on_batch", f"on arrays, {options}", f"x, y, {options}")
    for weights in TWO_OUTPUT_WEIGHTS:
        for kind, targets in ("a list", "[y, 1 - y]"), ("a dict", '{"q": 1 - y, "p": y}'):
            given = f"x, {targets}, sample_weight={weights}"
            yield fit(f"on {kind} of targets, sample_weight={weights}", given, "two outputs")
    steps = "wave(7, 4, 2), np.eye(2)[indices(2, 7, 4)], batch_size=3"
    yield fit(f"on labels for each step, {CLASSES}", f"{steps}, {CLASSES}", "each step")


def on_streams(release, suffix):
    # Before TensorFlow 2.1 a thread ended a Sequence's epochs, in a race with training.
    for kind, stream in (STREAMS | ({} if release.is_graph else STATEFUL)).items():
        for steps in (2, 3, 4) if kind in ENDLESS else (None, 2, 3, 4):
            variation = f"on {kind}, {steps} steps"
            yield fit(variation, f"{stream}, steps_per_epoch={steps}", method=f"fit{suffix}")
            for name in ("evaluate", "predict"):
                yield call(name, variation, f"{stream}, steps={steps}, verbose=0", suffix=suffix)
        given = f"{stream}, steps_per_epoch={3 if kind in ENDLESS else None}, {CLASSES}"
        yield fit(f"on {kind}, {CLASSES}", given, method=f"fit{suffix}")
    given = "refilling(), steps_per_epoch=3, workers=0"
    yield fit("on a generator that refills its arrays", given, method=f"fit{suffix}")


def with_validation(release, suffix):
    """`tf.keras` lost the batches that it had fetched ahead, and their number varied."""
    for kind, stream in (STREAMS | ({} if release.is_graph else STATEFUL)).items():
        is_drawn_on = kind in ("a generator", "an iterator") and release.package != "keras"
        for steps in (3,) if is_drawn_on else (2, 3) if kind in ENDLESS else (None, 2):
            given = f"Slices(), validation_data={stream}, validation_steps={steps}"
            yield fit(f"validating on {kind}, {steps} steps", given, method=f"fit{suffix}")


def on_batches(suffix):
    for form, (batch, model) in BATCH_FORMS.items():
        for kind in ("a generator", "a Sequence"):
            stream, variation = STREAMS[kind], f"on {kind} of batches: {form}"
            given = f"{stream}, steps_per_epoch={3 if kind in ENDLESS else None}"
            yield fit(variation, given, model, f"fit{suffix}", batch=batch)
            if form == "with weights":
                given += f", {CLASSES}"
                yield fit(f"{variation}, {CLASSES}", given, model, f"fit{suffix}", batch=batch)
            if form in ("a list", "a list of inputs", "other lengths"):
                given = f"{stream}, steps=3, verbose=0"
                yield call("evaluate", variation, given, model, suffix, batch=batch)
                yield call("predict", variation, given, model, suffix, batch=batch)


def by_chance(suffix):
    """With shuffling on, each order of the batches gives other weights."""
    many = "x, y = wave(24, 2), wave(24, 1, phase=1)"
    pairs = """
        class Pairs(keras.utils.Sequence):
            def __len__(self):
                return 12
            def __getitem__(self, i):
                return x[2 * i : 2 * i + 2], y[2 * i : 2 * i + 2]
        pairs = Pairs()
    """
    calls = {
        "arrays": "fit(x, y, batch_size=2",
        "arrays with a split": "fit(x, y, batch_size=2, validation_split=0.2",
        "arrays, by batch": 'fit(x, y, batch_size=2, shuffle="batch"',
        "a Sequence": f"fit{suffix}(pairs",
    }
    for kind, start in calls.items():
        for seed in (None, 1):
            lines = [
                many,
                dedent(pairs) if "pairs" in start else "",
                f"tf.compat.v1.set_random_seed({seed})",
                "start, ends = model.get_weights(), set()",
                "for turn in range(4):",
                "    model.set_weights(start)",
                f"    model.{start}, verbose=0)",
                "    ends.add(round(float(model.get_weights()[0].sum()), 5))",
                'see("orders", len(ends) > 2)',
            ]
            variation = f"in a loop, on shuffled {kind}, seed {seed}"
            yield Probe("Model.fit", variation, program("plain", lines))


def with_several_steps():
    options = ", steps_per_execution=2"
    for kind, given in {
        "arrays": "x, y, batch_size=3",
        "a repeated dataset, 3 steps": f"{STREAMS['a repeated dataset']}, steps_per_epoch=3",
        "a repeated dataset, 4 steps": f"{STREAMS['a repeated dataset']}, steps_per_epoch=4",
    }.items():
        probe = fit(f"on {kind}{options}", given, options=options)
        yield Probe(probe.api, probe.variation, probe.body, compiled=True)
