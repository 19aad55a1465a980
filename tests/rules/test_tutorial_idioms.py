import pytest
from workspace import findings, fixed

HEAD = """\
import numpy as np
import tensorflow as tf
from tensorflow import keras
class Mine(keras.layers.Layer):
    def call(self, x, mask): ...
gru = keras.layers.GRU(1)
"""
MODEL = "class M(keras.Model):\n    def __init__(self):\n        super().__init__({})"
SCHEDULE = "class S(keras.optimizers.schedules.LearningRateSchedule):\n    def __call__(self, n):\n"
PREDICT = "def batches(): yield {}\nkeras.Sequential().predict(batches())"
IMAGES = "keras.preprocessing.image_dataset_from_directory(folder, {}=True)"
LINE = "keras.Sequential([{}keras.layers.Dense(1)]).fit(np.arange(3), y)"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Mine()(x, None)", "Mine()(x, mask=None)"),
        ("Mine()([x, 2.0], mask=m)", "Mine()([x, tf.constant(2.0)], mask=m)"),
        (MODEL.format("self"), MODEL.format("")),
        (
            "gru(x, initial_state=gru.get_initial_state(x))",
            "gru(x, initial_state=gru.get_initial_state(batch_size=keras.ops.shape(x)[0]))",
        ),
        (
            "Mine().add_weight(aggregation=tf.VariableAggregation.MEAN, dtype=tf.int32)",
            'Mine().add_weight(aggregation="mean", dtype=tf.int32)',
        ),
        ("keras.Model(ins.values(), y)", "keras.Model(list(ins.values()), y)"),
        (PREDICT.format("np.ones(2)"), PREDICT.format("(np.ones(2),)")),
        ("np.cast[kind](-1)", "np.array(-1).astype(kind)"),
        (IMAGES.format("smart_resize"), IMAGES.format("crop_to_aspect_ratio")),
        (
            "keras.layers.Attention(causal=True)([x, x])",
            "keras.layers.Attention()([x, x], use_causal_mask=True)",
        ),
        ("keras.Sequential(gru)", "keras.Sequential([gru])"),
        (LINE.format(""), LINE.format("keras.Input(shape=(1,)), ")),
    ],
)
def test_rewrites(before, after):
    assert fixed(HEAD + before) == HEAD + after


@pytest.mark.parametrize(
    "lines",
    [
        "gru.get_initial_state(size)",
        "keras.layers.IntegerLookup()([1, 2])",
        MODEL.format("inputs, outputs"),
        SCHEDULE + "        return table[n // 10]",
        SCHEDULE + "        return tf.sqrt(tf.cast(n, tf.float32))",
        "class C(keras.layers.Conv2DTranspose):\n    def build(self, s): self.kernel = k",
    ],
)
def test_what_works_is_left(lines):
    assert findings(HEAD + lines) == []


def test_the_era_tells_that_a_step_was_a_float():
    program = HEAD + SCHEDULE + "        return n * self.rate"
    assert findings(program, "--from", "2.4") == [("schedule-step", "safe")]
    assert findings(program, "--from", "2.15") == []


@pytest.mark.parametrize(
    "lines",
    [
        "layer = keras.layers.Attention(causal=True) if a else gru\nlayer(x)",
        "keras.Sequential([keras.layers.Attention(causal=True)])",
    ],
)
def test_causal_attention_is_left_where_its_calls_are_not_its_own(lines):
    assert findings(HEAD + lines) == [("causal-attention", None)]


def test_a_kernel_that_is_set_from_outside_is_reported():
    assert findings(HEAD + "keras.layers.Dense(1).kernel = w") == [("kernel-property", None)]


FLOW = "flow = keras.preprocessing.image.ImageDataGenerator().flow(x)\n"
FLOW += "keras.Sequential().fit(flow, {})"
SHARED = (
    "init = keras.initializers.HeNormal({})\n"
    + "keras.layers.Dense(1, kernel_initializer=init)\n" * 2
)


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        (FLOW.format("epochs=2, steps_per_epoch=len(x) // 32"), "short-epoch"),
        (FLOW.format("epochs=2, steps_per_epoch=len(flow)"), None),
        (FLOW.format("epochs=2, steps_per_epoch=math.ceil(n / 32)"), None),
        (FLOW.format("steps_per_epoch=3"), None),
        ("keras.Model([x], y).input.shape", "lone-output"),
        ("keras.Model([x], [y]).predict(data)", None),
        ("keras.Model(keras.Model([x], y).input, y)", None),
        (SHARED.format(""), "shared-initializer"),
        (SHARED.format("seed=1"), None),
    ],
)
def test_silent_changes_since_2_4(lines, rule):
    assert findings(HEAD + lines, "--from", "2.4") == [(rule, "safe")] * bool(rule)
    assert findings(HEAD + lines, "--from", "2.16") == []


SCALED = "g = optimizer.get_unscaled_gradients(s)\n{}optimizer.apply_gradients(zip(g, w))"
CELL = "class C(keras.layers.Layer):\n    state_size = tf.TensorShape({})\n    def call(self): ..."


@pytest.mark.parametrize(
    ("lines", "rule", "grade"),
    [
        (SCALED.format(""), "loss-scaling", "safe"),
        (SCALED.format("g = [tf.clip_by_norm(e, 1) for e in g]\n"), "loss-scaling", None),
        ("gru(x, constants=[c])", "rnn-arguments", None),
        ("keras.layers.RNN(cell)([a, b])", None, None),
        (CELL.format("[3]"), "rnn-arguments", "safe"),
        (CELL.format("[3, 2]"), "rnn-arguments", None),
        ("keras.layers.StringLookup().get_weights()", "vocabulary-weights", None),
        ("gru.get_weights()", None, None),
        ("keras.layers.GaussianNoise(2)", "loose-size", None),
        ("keras.layers.GaussianNoise(1)", None, None),
    ],
)
def test_grades(lines, rule, grade):
    assert findings(HEAD + lines) == [(rule, grade)] * bool(rule)


@pytest.mark.parametrize("root", ["keras", "keras.api.keras", "keras.python.keras"])
def test_contrib_keras_is_keras(root):
    after = fixed(f"from tensorflow.contrib.{root}.layers import Dense\nDense(1)")
    assert after == "from tensorflow.keras.layers import Dense\nDense(1)"


NUMBERS = 'tuple(map(int, tf.__version__.split(".")[:2]))'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('tf.__version__ >= "2.4"', f"{NUMBERS} >= (2, 4)"),
        ('tf.__version__ < "2.3.0"', f"{NUMBERS} < (2, 3)"),
        ("float(tf.__version__[:3]) > 2.2", f"{NUMBERS} > (2, 2)"),
        ('tf.__version__ >= "2.0"', None),
        ('tf.__version__ < "1.4"', None),
        ('np.__version__ >= "2.4"', None),
    ],
)
def test_versions_are_compared_as_numbers(before, after):
    program = HEAD + "print({})"
    assert fixed(program.format(before), "--from", "2.4") == program.format(after or before)
    assert findings(program.format(before), "--from", "2.15") == []


RAGGED = "keras.Input((None,), ragged=True)"
EMBED = "keras.layers.Embedding(4, 2)"
POOL = "keras.layers.GlobalAveragePooling1D()"
OWN_RATE = """
class Decay(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs): logs["lr"] = 1
keras.Sequential().fit(x, callbacks=[{}]).history["lr"]
"""
RELOADED = """
keras.Sequential().save("m.h5")
model = keras.models.load_model("m.h5")
model.{}(x)
model.{}(x)
"""
COMPILED = 'm = keras.Sequential()\nm.compile(metrics=["mae"])\nm.metrics[{}].result()'
START = """
class Cell(keras.layers.Layer):
    def get_initial_state(self, inputs=None, batch_size=None, dtype=None):
        if {}:
            dtype = self.kind
        return tf.zeros([batch_size, 1], dtype)
"""


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        (f"keras.Sequential([{RAGGED}, {EMBED}, gru])", ("ragged-input", None)),
        (f"x = {EMBED}({RAGGED})\nkeras.layers.Bidirectional(gru)(x)", ("ragged-input", None)),
        (f"keras.Sequential([{RAGGED}, {EMBED}, {POOL}, keras.layers.Dense(1)])", None),
        (f"keras.layers.Dense(1)({POOL}({EMBED}({RAGGED})))", None),
        (OWN_RATE.format("keras.callbacks.ReduceLROnPlateau()"), ("history-key", "safe")),
        (OWN_RATE.format("Decay()"), None),
        (OWN_RATE.format("*others"), None),
        (RELOADED.format("fit", "compile"), ("save-path", "unsafe")),
        (RELOADED.format("compile", "fit"), None),
        (COMPILED.format(-1), ("metrics-order", None)),
        (COMPILED.format(0), None),
        (START.format("inputs is not None"), ("cell-initial-state", "safe")),
        (START.format("not dtype"), None),
        ("keras.layers.Activation(tf.exp)([-1.0, 0.0])", ("call-argument", "unsafe")),
    ],
)
def test_what_shows_only_when_the_program_runs(lines, found):
    assert findings(HEAD + lines, "--from", "2.15") == [found] * bool(found)
