import pytest
from programs import grades, pinned, subclass
from workspace import fixed

RULE = "leaked-training"
WIRED = """
base = keras.applications.VGG16()
x = keras.Input((4,))
model = keras.Model(x, {})
"""
PARTS = "def __init__(self):\n    self.a, self.b = layers.Dense(1), layers.Dropout(0.5)\n"


def in_call(line):
    return subclass(f"{PARTS}def call(self, x, training=None):\n    return {line}", "keras.Model")


@pytest.mark.parametrize(
    ("body", "after"),
    [
        (WIRED.format("layers.Dropout(0.5)(base(x, training=False))"), "Apart(base)(x, training"),
        (
            WIRED.format("layers.BatchNormalization()(layers.Dropout(0.5)(x, training=True))"),
            "Apart(layers.Dropout(0.5))(x, training=True)",
        ),
        (
            WIRED.format("base(x, training=False)")
            + "keras.Sequential([model, layers.GaussianNoise(1)])",
            "Apart(base)",
        ),
        (WIRED.format("layers.Dropout(0.5)(base(x, training=settings.tune))"), "Apart(base)"),
        (
            in_call("self.b(self.first(x))") + "    def first(self, x): self.a(x, training=False)",
            "apart(self.a)",
        ),
        (WIRED.format("layers.Dropout(0.5)(x, training=None)"), "layers.Dropout(0.5)(x))"),
        (in_call("self.b(self.a(x, training=False))"), "apart(self.a)(x, training=False))"),
        (in_call("self.b(self.a(x, training=training and self.on))"), "apart(self.a)"),
        (
            in_call("self.a(x, training=False)") + "keras.Sequential([Own(), layers.Dropout(0.5)])",
            "apart(self.a)",
        ),
        (
            in_call("self.a(x, training=training)").replace("=None", "=True")
            + "keras.Sequential([Own(), layers.Dropout(0.5)])",
            "apart(self.a)",
        ),
    ],
)
def test_a_value_that_would_reach_later_layers_is_kept_apart(body, after):
    assert after in fixed(pinned(body))


@pytest.mark.parametrize(
    "body",
    [
        WIRED.format("layers.Dense(1)(base(x, training=False))"),
        WIRED.format("base(layers.Dropout(0.5)(x), training=False)"),
        WIRED.format("layers.Dropout(0.5)(layers.Dropout(0.5)(x, training=True), training=True)"),
        WIRED.format("layers.Dropout(0.5)(x)") + "model(data, training=True)",
        in_call("self.b(self.a(x, training=training))"),
        in_call("self.b(self.a(x, training=False), training=training)"),
        in_call("self.a(self.b(x), training=False)"),
    ],
)
def test_one_that_no_later_layer_depends_on_is_left(body):
    assert grades(RULE, pinned(body)) == []


@pytest.mark.parametrize(
    ("lookup", "grade"),
    [
        ("model.get_layer('vgg16')", "unsafe"),
        ("model.layers[1]", "unsafe"),
        ("base.layers[1]", "safe"),
    ],
)
def test_a_lookup_that_would_find_the_wrapper_makes_it_unsafe(lookup, grade):
    body = WIRED.format("layers.Dropout(0.5)(base(x, training=False))") + lookup
    assert grades(RULE, pinned(body)) == [grade]
