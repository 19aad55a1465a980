"""A value is followed, backwards and forwards, along each route that really carries it."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from snippets import probed

from codemods.infer import infer
from codemods.infer.models.kinds import LAST_DEPTH, Kind, kind_of, may_be
from codemods.infer.uses import uses
from codemods.syntax.tree import module_of

ROUTES = tomllib.loads(Path(__file__).with_name("routes.toml").read_text())
IMPORTS = (
    "import argparse, asyncio, collections, contextlib, copy, dataclasses, enum, functools\n"
    "import itertools, operator, types, typing\n"
)


def program(*names):
    """Sends the bytes b'sent' along these routes, one after the other, to `probe`."""
    lines, read = [IMPORTS], "b'sent'"
    for number, name in enumerate(names):
        route = re.sub(r"(?<=[A-Za-z])_\b", f"_{number}", ROUTES[name])
        *steps, read = route.replace("OTHER", "b'other'").replace("VALUE", f"({read})").split("\n")
        lines += [*steps, f"step_{number} = {read}"]
        read = f"step_{number}"
    return "\n".join([*lines, f"probe({read})"])


def arrives(text):
    seen = []
    exec(text, {"__name__": "__main__", "probe": seen.append})
    return seen == [b"sent"]


def is_sent(node):
    return isinstance(node, ast.Constant) and node.value == b"sent"


@pytest.mark.parametrize("name", ROUTES)
def test_a_value_is_traced_back(name):
    assert arrives(program(name))
    assert infer(probed(program(name))).may(lambda origin: is_sent(origin.node))


@pytest.mark.parametrize("name", ROUTES)
def test_a_value_is_followed_forward(name):
    read = probed(program(name))
    sent = next(filter(is_sent, module_of(read).nodes(ast.Constant)))
    assert read in uses(sent)


@given(st.lists(st.sampled_from(sorted(ROUTES)), min_size=2, max_size=4))
def test_routes_can_be_joined(names):
    text = program(*names)
    assert arrives(text)
    read = probed(text)
    assert infer(read).may(lambda origin: is_sent(origin.node))
    assert read in uses(next(filter(is_sent, module_of(read).nodes(ast.Constant))))


VARIABLES = {
    "tf.Variable(1.0)": Kind.TF_VARIABLE,
    "keras.layers.Dense(1).kernel": Kind.WEIGHT,
    "keras.Sequential().trainable_weights[0]": Kind.WEIGHT,
}


def found_both_ways(variable, *names):
    """Whether tracing back finds it, and whether that holds after going forward has had its say."""
    read = probed("import keras, tensorflow as tf\n" + program(*names).replace("b'sent'", variable))
    return VARIABLES[variable] in kind_of(read, LAST_DEPTH), may_be(read, VARIABLES[variable])


@pytest.mark.parametrize("name", ROUTES)
def test_going_forward_from_variables_hides_none(name):
    assert found_both_ways("tf.Variable(1.0)", name) in ((True, True), (False, False))
    assert found_both_ways("tf.Variable(1.0)", name)[0] or "copy" in ROUTES[name]


@given(st.sampled_from(sorted(VARIABLES)), st.lists(st.sampled_from(sorted(ROUTES)), max_size=3))
def test_nor_does_it_on_joined_routes(variable, names):
    traced, answered = found_both_ways(variable, *names)
    assert answered == traced
