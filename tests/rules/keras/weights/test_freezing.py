"""The forms in which programs freeze and unfreeze their models."""

import re

import pytest
from workspace import findings, fixed, source

HEAD = """\
from tensorflow import keras
from tensorflow.keras import layers

def network():
    model = keras.Sequential()
    model.add(layers.Dense(1))
    return model

def compiled(*parts):
    model = keras.Sequential(list(parts))
    model.compile("sgd", "mse")
    return model

g, d = network(), network()
"""
GAN = """
d.compile("sgd", "mse")
{freeze}
gan = keras.Sequential([g, d])
gan.compile("sgd", "mse")
for step in range(9):
    {before_d}
    d.train_on_batch(x, y)
    {before_gan}
    gan.train_on_batch(z, y)
"""


def program(body, pin="tensorflow==2.15.1", **others):
    files = {f"{name}.py": text for name, text in others.items()}
    return {"main.py": HEAD + source(body), "requirements.txt": pin, **files}


def gan(freeze="d.trainable = False", before_d="pass", before_gan="pass"):
    return GAN.format(freeze=freeze, before_d=before_d, before_gan=before_gan)


SWITCH = """
def switch(net, flag):
    for layer in net.layers:
        layer.trainable = flag
switch(d, False)"""


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        (gan(), ["d"]),
        (gan("for layer in d.layers:\n    layer.trainable = False"), ["d"]),
        (gan("d.layers[0].trainable = False"), ["d"]),
        (gan("d.get_layer('head').trainable = False"), ["d"]),
        (gan(SWITCH), ["d"]),
        (gan(before_d="d.trainable = True"), ["gan"]),
        (gan(before_gan="d.trainable = False"), ["d"]),
        (gan(before_d="d.trainable = True", before_gan="d.trainable = False"), []),
        (gan(SWITCH, "switch(d, True)", "switch(d, False)"), []),
        (gan("network().trainable = False"), []),
        (
            """
            g.trainable = False
            critic = keras.Model(z, d(g(z)))
            critic.compile("sgd", "mse")
            g.trainable, d.trainable = True, False
            maker = keras.Model(z, d(g(z)))
            maker.compile("sgd", "mse")
            critic.fit(z, y), maker.fit(z, y)
            """,
            ["critic"],
        ),
        (
            """
            def composite(one, other):
                one.trainable = True
                other.trainable = False
                return compiled(one, other)
            there, back = composite(g, d), composite(d, g)
            there.train_on_batch(x, y), back.train_on_batch(y, x)
            """,
            ["model"],
        ),
        (
            """
            def build():
                critic = compiled(network())
                critic.trainable = False
                return critic, compiled(network(), critic)
            """,
            ["model"],
        ),
        (
            """
            g.trainable = False
            model = keras.Sequential([g, d])
            model.compile("sgd", "mse")
            model.fit(x, y)
            g.trainable = True
            model.compile("sgd", "mse")
            model.fit(x, y)
            """,
            [],
        ),
        ("d.compile('sgd', 'mse')\nd.fit(x, y)\nd.trainable = False\ncompiled(d, g).fit(x, y)", []),
    ],
)
def test_models_that_train_under_other_flags_keep_the_compiled_ones(body, kept):
    assert re.findall(r"train_as_compiled\((\w+)\)", fixed(program(body))) == kept


def test_the_recipe_is_followed_across_files():
    combine = """
        from tensorflow import keras
        def combine(generator, critic):
            critic.trainable = False
            both = keras.Sequential([generator, critic])
            both.compile("sgd", "mse")
            return both
    """
    body = (
        "from parts import combine\nd.compile('sgd', 'mse')\ncombine(g, d).fit(z, y)\nd.fit(x, y)"
    )
    assert "train_as_compiled(d)" in fixed(program(body, parts=combine))


@pytest.mark.parametrize(
    ("body", "is_ignored"),
    [
        ("g.layers[0].trainable = False\ng.trainable = True", True),
        ("g.trainable = False\nm = keras.Sequential([g, d])\nm.trainable = True", True),
        ("m = keras.Sequential([layers.Dense(1, trainable=False)])\nm.trainable = True", True),
        ("g.trainable = False\ng.layers[0].trainable = True\ng.trainable = False", True),
        ("g.trainable = False\ng.trainable = True", False),
        ("g.trainable = True\nfor layer in g.layers[:2]:\n    layer.trainable = False", False),
        ("d.trainable = False\ng.trainable = True", False),
    ],
)
def test_a_flag_that_does_not_change_is_not_passed_down(body, is_ignored):
    assert findings(program(body)) == [("trainable-unchanged", "safe")] * is_ignored


@pytest.mark.parametrize(
    ("base", "pin", "is_reported"),
    [
        ("keras.applications.ResNet50()", "tensorflow==1.15.0", True),
        ("keras.applications.VGG16()", "tensorflow==1.15.0", False),
        ("keras.applications.ResNet50()", "tensorflow==2.4.0", False),
    ],
)
def test_frozen_batch_normalization_changed_with_tensorflow_2(base, pin, is_reported):
    body = f"base = {base}\nbase.trainable = False\ncompiled(base, d).fit(x, y)"
    assert findings(program(body, pin)) == [("frozen-layer", None)] * is_reported


@pytest.mark.parametrize(("last", "left"), [("", []), ("critic.predict(x)", ["frozen-layer"])])
def test_a_frozen_critic_of_keras_2_2_is_reported_only_if_it_predicts(last, left, workspace):
    text = """from keras import Sequential, layers
critic = Sequential([layers.BatchNormalization()])
critic.compile("sgd", "mse")
critic.trainable = False
Sequential([critic]).compile("sgd", "mse")
critic.train_on_batch(x, y)
"""
    workspace.write({"main.py": text + last, "requirements.txt": "Keras==2.2.4"}).fix("--unsafe")
    assert [entry["rule"] for entry in workspace.report()["findings"]] == left


@pytest.mark.parametrize(
    "inner", ["layer.forward_layer", "layer.layer.cell", "getattr(layer, name)"]
)
def test_a_wrapper_is_no_part_of_the_layer_that_it_wraps(inner):
    body = f"""def switch(layer, on):
    layer.trainable = on
    inner = {inner}
    inner.trainable = on
model = compiled(d)
switch(model.layers[0], False)
switch(model.layers[0], True)"""
    assert findings(program(body)) == []


def test_a_flag_in_a_variable_is_flipped_whichever_way_it_goes(workspace):
    body = """def switch(model, on):
    model.trainable = on
model = compiled(d)
d.trainable = False
switch(model, True)
switch(model, False)
d.trainable = True
switch(model, False)"""
    new = workspace.write(program(body)).fix().read()
    assert "changes.\n    model.trainable = not on\n    model.trainable = on\n" in new
    assert workspace.report()["findings"] == []
