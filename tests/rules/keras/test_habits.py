"""What the survey's `habits` found, each beside a look-alike that works."""

import pytest
from programs import grades, pinned, subclass
from workspace import fixed

INIT = "def __init__(self, given=None):\n    super().__init__()\n"
TAGGER = "m = keras.Sequential([layers.Masking(), layers.Dense(1)])\n"
GATHER = "def call(self, x):\n    return tf.gather(self.table, x)\n"
FIT = "m = keras.Sequential()\nm.compile('sgd', 'mse', metrics=[{0}])\nm.fit(x).history['{0}']"


def own(init, rest="", base="layers.Layer"):
    return subclass(f"{INIT}    {init}\n{rest}", base)


@pytest.mark.parametrize(
    ("rule", "grade", "body", "wrong", "right"),
    [
        (
            "mask-list",
            "safe",
            subclass("def call(self, x, mask=None):\n    return x if mask is None else 0")
            + "Own()({})",
            "[a, b]",
            "tf.ones(1)",
        ),
        (
            "dropped-mask",
            "safe",
            TAGGER + "m.compile('sgd', 'mse', metrics=[keras.metrics.{}()])",
            "AUC",
            "BinaryAccuracy",
        ),
        ("dropped-mask", None, TAGGER + "m.compile('sgd', 'mse', metrics=[{!r}])", "Recall", "acc"),
        (
            "dropped-mask",
            "safe",
            "y = layers.GRU(1, return_sequences=True)(x, mask=m)\nlayers.GRU(1)(y{})",
            "",
            ", mask=m",
        ),
        (
            "embedding-gradient",
            "safe",
            own("self.table = self.add_weight(shape=(9, 2))", GATHER)
            + "keras.Sequential([Own()]).compile({!r}, 'mse')",
            "adam",
            "sgd",
        ),
        (
            "dropped-mask",
            "safe",
            "y = layers.Masking()(x)\nz = layers.MultiHeadAttention(1, 1)(y, y)\nlayers.GRU(1)({})",
            "y",
            "z",
        ),
        (
            "layer-input",
            None,
            "keras.Sequential([{}layers.Lambda(lambda x: x)]).predict(a.astype('uint8'))",
            "",
            "keras.Input((1,), dtype='uint8'), ",
        ),
        (
            "subclass-build",
            None,
            own("self.a, self.all = layers.Dense(1), []", "def call(self, x):\n    {}"),
            "self.all.append(x)",
            "self.all = [x]",
        ),
        ("history-key", "safe", "def {0}(y, p): return p\n" + FIT, "IoU", "iou"),
        (
            "weight-order",
            "safe",
            own("self.a, self.b = layers.Dense(1), {}", base="keras.Model")
            + "Own().set_weights(stored)",
            "self.add_weight(shape=())",
            "layers.Dense(1)",
        ),
        (
            "trusted-output-shape",
            "safe",
            subclass("def call(self, x):\n    return x") + "{}(Own())",
            "layers.TimeDistributed",
            "print",
        ),
        (
            "dict-attribute",
            "safe",
            own("self.log = given", "def call(self, x):\n    self.log.append(x)")
            + "log = []\nOwn(log)\nprint({})",
            "log",
            "1",
        ),
        (
            "dict-attribute",
            "safe",
            own("self.set = given", "def call(self, x):\n    return self.set['a']")
            + "a = dict()\nb = {{}}\nb['a'] = 1\nOwn(b)\n{}['a'] = 2",
            "b",
            "a",
        ),
        (
            "copied-argument",
            None,
            subclass("def call(self, x, skips):\n    return x + skips{}"),
            ".pop()",
            "[-1]",
        ),
        (
            "variable-attribute",
            "safe",
            "isinstance({}, tf.Variable)",
            "layers.Dense(1).kernel",
            "tf.ones(1)",
        ),
        (
            "call-argument",
            None,
            subclass("def call(self, x):\n    return x") + "Own()([a, {}])",
            "'image'",
            "None",
        ),
        (
            "newly-applied-mask",
            None,
            "keras.metrics.Accuracy()(y, {}(layers.Masking()(x)))",
            "layers.Dense(1)",
            "tf.identity",
        ),
    ],
)
def test_a_change_is_found_and_its_look_alike_is_left(rule, grade, body, wrong, right):
    program = pinned(body.format(wrong))
    assert grades(rule, program) == [grade]
    assert grades(rule, pinned(body.format(right))) == []
    if grade:
        assert grades(rule, program | {"main.py": fixed(program, "--unsafe")}) == []


@pytest.mark.parametrize(("maker", "is_summed"), [("Variable", True), ("constant", False)])
def test_the_gradients_of_a_variable_that_is_looked_up_in_are_summed(maker, is_summed):
    body = f"tf.nn.embedding_lookup(tf.{maker}(a), b)\nkeras.optimizers.Adam().apply_gradients(g)"
    assert ("summed_gradients(g)" in fixed(pinned(body))) is is_summed


DECODER = own(
    "self.attend = layers.MultiHeadAttention(1, 1)",
    "def call(self, x, memory):\n    return x + self.attend(x, memory)",
)


@pytest.mark.parametrize(
    ("wiring", "found"),
    [
        ("for _ in range(2):\n    x = Own()(x, memory)", ["safe"]),
        ("Own()(Own()(x, memory), memory)", ["safe"]),
        ("Own()(x, memory)", []),
        (
            "def block(x, source):\n    return Own()(x, source)\nblock(block(x, memory), memory)",
            ["safe"],
        ),
    ],
)
def test_attention_keeps_the_mask_of_a_source_that_several_layers_share(wiring, found):
    body = f"{DECODER}memory = layers.Masking()(words)\n{wiring}"
    assert grades("dropped-mask", pinned(body)) == found
