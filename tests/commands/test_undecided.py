"""What the code does not show is counted, and never taken for "no"."""

import pytest
from workspace import findings, fixed, source

HEAD = "import json, stranger\nfrom tensorflow import keras\nmodel = keras.Sequential()\n"
OLD = ("--from", "2.4")


def undecided(workspace, code, *words):
    report = workspace.write(HEAD + code).report("--undecided", *(words or OLD))
    assert report["findings"] == []
    return [note["line"] for note in report["notes"] if note["message"].startswith("undecided")]


@pytest.mark.parametrize(
    "code",
    [
        "model.compile('sgd', loss=json.load(file)['loss'])",
        "def train(loss): model.compile('sgd', loss=loss)",
        "c = {'loss': 'mse'}; stranger.tune(c); model.compile('sgd', loss=c['loss'])",
        "keras.layers.Dense(2, **json.load(file))",
    ],
)
def test_a_value_that_may_be_anything_is_listed(workspace, code):
    assert undecided(workspace, code) == [4]
    assert undecided(workspace, code, "--from", "2.22") == []


def test_a_value_that_is_known_is_not(workspace):
    assert undecided(workspace, "c = {'loss': 'mse'}\nmodel.compile('sgd', loss=c['loss'])") == []


def test_the_summary_counts_them_and_the_check_passes(workspace):
    workspace.write(HEAD + "model.compile('sgd', loss=json.load(file))")
    for _ in "cold", "cached":
        result = workspace.run("check", *OLD)
        assert result.exit_code == 0
        assert "1 place stayed undecided" in result.stdout
    assert workspace.report(*OLD) == {"findings": [], "notes": []}


@pytest.mark.parametrize(
    "change",
    [
        "c.update(time_major=True)",
        "c |= {'time_major': True}",
        "stranger.tune(c)",
        "def tune(d): d['time_major'] = True\ntune(c)",
        "c.update(json.load(file))",
    ],
)
def test_an_option_that_may_be_switched_on_is_not_dropped(change):
    start, call = (
        HEAD + "c = {'time_major': False}\n",
        "keras.layers.LSTM(2, time_major=c['time_major'])\n",
    )
    assert fixed(start + call, *OLD).endswith("LSTM(2)\n")
    assert fixed(f"{start}{change}\n{call}", *OLD, "--unsafe").endswith(call)
    assert findings(f"{start}{change}\n{call}", *OLD) == [("missing-keyword", None)]


def test_an_argument_in_kwargs_is_reported_where_it_is_written(workspace):
    code = "def make(**kw):\n    return keras.layers.LSTM(2, **kw)\nmake()\nmake(time_major=True)\n"
    found = workspace.write(HEAD + code).report(*OLD)["findings"]
    assert [(f["line"], f["rule"], f["fix"]) for f in found] == [(7, "missing-keyword", None)]


def test_no_safe_fix_drops_the_call_that_gives_a_known_value():
    code = """
        c = {"penalty": "l1_l2", "axis": [1]}
        keras.layers.Dense(2, kernel_regularizer=c.pop("penalty"))
        keras.layers.BatchNormalization(axis=c.pop("axis"))
        """
    program = HEAD + source(code)
    assert len(findings(program, *OLD)) == 2
    assert fixed(program, *OLD).count("c.pop(") == 2
