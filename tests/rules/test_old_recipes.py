import pytest
from workspace import findings, fixed

HEAD = "import keras\nfrom collections import defaultdict\nmodel = keras.applications.VGG16()\n"
STANDALONE = ("--from", "1.15")


def test_the_code_below_two_pops_leaves_two_layers_out():
    pops = "model.layers.pop()\nmodel.layers.pop()\n"
    before = "for l in model.layers: l.summary\nmodel = keras.Model(x, model.layers[-1].output)\n"
    after = before.replace("layers:", "layers[:-2]:").replace("[-1]", "[-3]")
    last = "model.layers[-1]\n"
    assert fixed(HEAD + pops + before + last, "--unsafe", *STANDALONE) == HEAD + after + last


@pytest.mark.parametrize(
    "lines",
    ["for _ in range(3): model.layers.pop()", "top = model.layers.pop()", "model.layers.pop(0)"],
)
def test_other_pops_are_reported(lines):
    assert findings(f"{HEAD}{lines}\nmodel.layers[-1]", *STANDALONE) == [("popped-layer", None)]


def test_a_pop_that_never_worked_is_left():
    assert findings(HEAD + "model.layers.pop()", "--from", "2.15") == []
    assert findings(HEAD + "keras.Sequential().layers.pop()", *STANDALONE) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("keras.Sequential().fit(x, {'out': y})", "keras.Sequential().fit(x, y)"),
        ("keras.Model(x, {'a': a}).fit(x, {'a': y})", "keras.Model(x, {'a': a}).fit(x, {'a': y})"),
        ("keras.Sequential([keras.layers.Layer()])", "keras.Sequential([keras.layers.Identity()])"),
        ("holder = keras.layers.Layer()", "holder = keras.layers.Layer()"),
        (
            "keras.layers.GRU(1).reset_states([h])",
            "for state, value in zip(keras.layers.GRU(1).states, keras.tree.flatten([h])):\n"
            "    state.assign(value)",
        ),
    ],
)
def test_rewrites(before, after):
    assert fixed(HEAD + before, "--unsafe") == HEAD + after


def test_a_sequence_gives_its_targets_bare():
    program = """
        import keras
        class Batches(keras.utils.Sequence):
            def __getitem__(self, index):
                return x, {"ctc": y}
        image = keras.Input((1,))
        keras.Model(image, [keras.layers.Dense(1)(image)]).fit(Batches())
    """
    assert "return x, y\n" in fixed(program)


LAYER = "class A(keras.Model):\n    def __init__(self):\n        self.a = {}"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (LAYER.format("defaultdict(list)"), [("dict-attribute", "safe")]),
        (LAYER.format("defaultdict(lambda: keras.layers.Dense(1))"), [("dict-attribute", None)]),
        (LAYER.format("dict(a=1)"), []),
        ("model.outputs = [y]", [("layer-internals", None)]),
        ("model.layers[2].get_config()['batch_input_shape']", [("config-key", None)]),
        ("model.get_config()['layers'][0]['config']['batch_input_shape'] = s", []),
        ("def get_config(): return {}\nget_config()['batch_input_shape']", [("config-key", None)]),
        ("saved['batch_input_shape']", []),
        ("keras.Input(tensor=model.output)", []),
        ("keras.losses.sparse_categorical_crossentropy(a, b, axis=1)", [("loose-size", None)]),
    ],
)
def test_findings(lines, expected):
    assert findings(HEAD + lines) == expected


def test_a_moving_average_gets_the_values_of_weights():
    average = "import tensorflow as tf\ntf.train.ExponentialMovingAverage(0.9).average"
    assert fixed(f"{HEAD}{average}(model.weights[0])").endswith("(model.weights[0].value)")


def test_a_layers_config_takes_an_input_shape():
    line = "config = model.layers[1].get_config()\nconfig['batch_input_shape'] = s"
    assert fixed(HEAD + line, "--unsafe").endswith("config['input_shape'] = s[1:]")


def test_a_helper_that_gets_both_kinds_of_model_asks_which():
    lines = "def first(m): return m.input\nfirst(model), first(keras.Sequential())"
    assert "tf_legacy.model_input(m)\n" in fixed(HEAD + lines)


def test_a_folder_of_tests_does_not_hide_the_package_of_its_name(workspace):
    files = {
        "shop/__init__.py": HEAD,
        "tests/shop/test_a.py": "import shop\nshop.model._name = 'a'",
    }
    assert (
        workspace.write(files)
        .fix("--from", "2.15")
        .read("tests/shop/test_a.py")
        .endswith(".name = 'a'")
    )
