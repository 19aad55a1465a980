"""A rule finds its legacy value by whatever route that arrives, and is quiet on a modern one."""

import tomllib
from pathlib import Path

import pytest

HEAD = """\
import argparse, types
import numpy as np
import tensorflow as tf
from tensorflow import keras
"""
ROUTES = {
    "direct": "VALUE",
    "updated": "options = {'k': OTHER}\noptions.update(k=VALUE)\noptions.get('k')",
    "forwarded": "def inner(k):\n  return k\nouter = lambda **kw: inner(**kw)\nouter(k=VALUE)",
    "option": "p = argparse.ArgumentParser()\n"
    "p.add_argument('--k', default=VALUE)\np.parse_args().k",
}
VALUES = {
    f"{path.stem}-{name}": value
    for path in sorted(Path(__file__).with_name("values").glob("*.toml"))
    for name, value in tomllib.loads(path.read_text()).items()
}


def program(value, route, age):
    *steps, read = route.split("\n")
    text = "\n".join([value.get("before", ""), *steps, value["call"].replace("READ", read), ""])
    return HEAD + text.replace("VALUE", value[age]).replace("OTHER", value["modern"])


@pytest.mark.parametrize("value", VALUES.values(), ids=VALUES)
def test_only_the_legacy_value_is_reported(workspace, value):
    programs = {
        f"{age}_{name}.py": program(value, route, age)
        for name, route in ROUTES.items()
        for age in ("legacy", "modern")
    }
    found = workspace.write(programs).report("--from", value.get("from", "2.4"))["findings"]
    assert {f["path"] for f in found if f["rule"] == value["rule"]} == {
        name for name in programs if name.startswith("legacy")
    }
