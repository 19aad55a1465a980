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
