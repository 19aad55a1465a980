"""A library's function or class gets the same findings by whatever route it reaches its call."""

import pytest
from workspace import findings, fixed

HEAD = "from functools import partial\nimport tensorflow as tf\n"
ROUTES = {
    "table": "{'a': OWNER.NAME}[key](GIVEN)",
    "parameter": "def run(f):\n    return f(GIVEN)\nrun(OWNER.NAME)",
    "attribute": "class C:\n    def __init__(s, f=OWNER.NAME):\n        s.f = f\nC().f(GIVEN)",
    "branches": "if key:\n    f = tf.identity\nelse:\n    f = OWNER.NAME\nf(GIVEN)",
    "partial": "f = partial(OWNER.NAME, GIVEN)\nf()",
    "partials": "f = partial(partial(OWNER.NAME, GIVEN), name='n')\nf()",
    "getattr": "def run(name):\n    return getattr(OWNER, name)(GIVEN)\nrun('NAME')",
    "module": "def run(library):\n    return library.NAME(GIVEN)\nrun(OWNER)",
}
CALLS = [
    ("tf.keras.layers.LSTM", "4, time_major=True", "4", "missing-keyword"),
    ("tf.keras.layers.GRU", "4, time_major=False", "4", "renamed-keyword"),
    ("tf.reduce_sum", "x, keep_dims=True", "x, keepdims=True", "renamed-keyword"),
    ("tf.nn.softmax", "x, dim=0", "x, axis=0", "renamed-keyword"),
    ("tf.keras.Input", "(3,), None, 'image'", "(3,)", "shifted-argument"),
]


@pytest.mark.parametrize(("callee", "legacy", "modern", "rule"), CALLS)
def test_every_route_gives_the_finding_of_a_direct_call(workspace, callee, legacy, modern, rule):
    owner, _, name = callee.rpartition(".")
    programs = {
        f"{age}_{key}.py": HEAD
        + route.replace("OWNER", owner).replace("NAME", name).replace("GIVEN", given)
        for key, route in ROUTES.items()
        for age, given in [("legacy", legacy), ("modern", modern)]
    }
    found = workspace.write(programs).report("--from", "2.4")["findings"]
    expected = [(path, rule) for path in sorted(programs) if path.startswith("legacy")]
    assert [(f["path"], f["rule"]) for f in found] == expected


@pytest.mark.parametrize(
    ("other", "grade"),
    [("tf.reduce_mean", "safe"), ("None", "safe"), ("own", "unsafe"), ("np.vendor", "unsafe")],
)
def test_a_rename_is_safe_only_if_every_callee_needs_it(other, grade):
    text = f"""import numpy as np
def own(x, keep_dims):
    return x
reduce = [tf.reduce_sum, {other}][key]
reduce(x, keep_dims=True)
"""
    assert set(findings(HEAD + text, "--from", "2.4")) == {("renamed-keyword", grade)}


def test_an_option_that_another_callee_has_on_by_default_is_not_dropped():
    text = """def own(units, time_major=True):
    return units
if key:
    make = tf.keras.layers.LSTM
else:
    make = own
make(4, time_major=False)
"""
    assert fixed(HEAD + text, "--from", "2.4") == HEAD + text


def test_a_partial_that_only_a_library_calls():
    text = "data.map(partial(tf.reduce_sum, keep_dims=True))\n"
    assert "keepdims=True" in fixed(HEAD + text, "--from", "2.4")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("getattr(tf.keras.layers, 'LocallyConnected1D')(1, 2)", 1),
        ("def f(layers):\n    layers.LocallyConnected1D(1, 2)\nf(tf.keras.layers)", 1),
        ("getattr(tf.keras.layers, 'LocallyConnected1D', None)", 0),
        ("n = 'LocallyConnected1D'\nL = tf.keras.layers\nif hasattr(L, n):\n    getattr(L, n)", 0),
    ],
)
def test_a_missing_name_is_found_in_a_module_that_is_a_value(text, count):
    assert findings(HEAD + text, "--from", "2.4") == [("missing-name", None)] * count


@pytest.mark.parametrize(
    ("text", "grade"),
    [
        ("c = {'t': False}\nLSTM(4, time_major=c['t'])", "safe"),
        ("c = {'t': False}\nc.update(t=True)\nLSTM(4, time_major=c['t'])", None),
        ("import other\nc = {'t': False}\nother.tune(c)\nLSTM(4, time_major=c['t'])", None),
        ("def f(t=False):\n    LSTM(4, time_major=t)", None),
        ("def f(t=False):\n    LSTM(4, time_major=t)\nf()\nf(True)", None),
        ("c = {'time_major': False}\nc.update(load())\nLSTM(4, **c)", None),
        ("f = partial(LSTM, time_major=True)\nf(4, time_major=False)\nf(4)", None),
        ("f = partial(LSTM, time_major=True)\nf(4, time_major=False)", None),
        (
            "import argparse\np = argparse.ArgumentParser()\n"
            "p.add_argument('--t', default=False)\nLSTM(4, time_major=p.parse_args().t)",
            None,
        ),
    ],
)
def test_a_removed_option_goes_only_if_it_is_always_off(text, grade):
    found = findings(f"{HEAD}LSTM = tf.keras.layers.LSTM\n{text}", "--from", "2.4")
    assert {fix for _, fix in found} == {grade}


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("pass", 1),
        ("options.pop('dynamic')", 0),
        ("strip(options, 'dynamic')", 0),
        ("for key in ('a', 'b'): options.pop(key, None)", 1),
    ],
)
def test_a_keyword_that_a_subclass_hands_on(line, count):
    text = f"""def strip(options, key):
    del options[key]
class Mine(tf.keras.layers.Layer):
    def __init__(self, **options):
        {line}
        super().__init__(**options)
Mine(dynamic=True)
"""
    assert len(findings(HEAD + text, "--from", "2.4")) == count


@pytest.mark.parametrize(
    "route", ["fit = model.fit\nfit(x, GIVEN)", "fit = partial(model.fit, GIVEN)\nfit(x)"]
)
@pytest.mark.parametrize(("given", "count"), [("workers=2", 1), ("epochs=2", 0)])
def test_a_method_that_is_taken_from_its_object(route, given, count):
    text = f"{HEAD}model = tf.keras.Sequential()\n{route.replace('GIVEN', given)}\n"
    assert [fix for _, fix in findings(text, "--from", "2.4")] == [None] * count


@pytest.mark.parametrize(
    ("held", "read"),
    [
        ("def backend():\n    return keras.backend", "backend()"),
        ("def pick(kind):\n    return keras.backend", "pick(1)"),
        (
            "class Kit:\n    def __init__(self):\n        self.k = keras.backend\nkit = Kit()",
            "kit.k",
        ),
    ],
)
def test_a_lost_name_is_found_behind_hundreds_of_good_uses_of_a_module(held, read):
    good = "".join(f"def f{n}():\n    return {read}.floatx()\n" for n in range(300))
    text = f"import keras\n{held}\n{good}def last(x):\n    return {read}.get_session()\n"
    assert "missing-name" in dict(findings(text))
