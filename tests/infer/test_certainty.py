"""What `infer` is sure of: nothing that a change or a hidden caller could make false."""

import ast

import pytest
from snippets import probed

from codemods.infer import infer
from codemods.infer.constants import UNKNOWN, constant, constants
from codemods.infer.values import Reason

HEAD = "import argparse, copy, json, logging, stranger, types\nimport tensorflow as tf\n"
CONFIG = "c = {'k': 1}\n"
PLAIN = "class C:\n  def __init__(self):\n    self.k = 1\nc = C()\n"
FUNCTION = "def f(k=1):\n  probe(k)\nf()\n"


@pytest.mark.parametrize(
    "program",
    [
        CONFIG + "c.update(k=2)\nprobe(c['k'])",
        CONFIG + "c.update(json.load(file))\nprobe(c['k'])",
        CONFIG + "c[key] = 2\nprobe(c['k'])",
        CONFIG + "stranger.tune(c)\nprobe(c['k'])",
        CONFIG + "stranger.tune([{'a': c}])\nprobe(c['k'])",
        CONFIG + "def run(hook):\n  hook(c)\nprobe(c['k'])",
        CONFIG + "def run(other):\n  other['c'] = c\nprobe(c['k'])",
        CONFIG + "put = c.update\nput(k=2)\nprobe(c['k'])",
        CONFIG + "del c['k']\nprobe(c.get('k', 2))",
        CONFIG + "probe({**c, **stranger.more()}['k'])",
        "c = {'a': {'k': 1}}\nstranger.tune(c)\nprobe(c['a']['k'])",
        "c = {'a': {'k': 1}}\nd = dict(c)\nd['a']['k'] = 2\nprobe(c['a']['k'])",
        "c = [1, 2]\nc.pop(0)\nprobe(c[0])",
        "c = [1]\nc.append(2)\nprobe(c[-1])",
        "c = types.SimpleNamespace(k=1)\nstranger.tune(c)\nprobe(c.k)",
        PLAIN + "stranger.tune(c)\nprobe(c.k)",
        PLAIN + "setattr(c, name, value)\nprobe(c.k)",
        PLAIN + "vars(c).update(json.load(file))\nprobe(c.k)",
        PLAIN + "c.__dict__['k'] = 2\nprobe(c.k)",
        "class C:\n  def f(self):\n    self.k = 1\n    self.g()\n    probe(self.k)\n"
        "  def g(self):\n    self.k = 2",
        FUNCTION + "stranger.run(f)",
        FUNCTION + "f(**stranger.options())",
        FUNCTION + "{'f': f}[name](2)",
        FUNCTION + "import functools\nfunctools.partial(f, k=2)()",
        FUNCTION + "from functools import partial\ng = partial(partial(f), 2)\ng()",
        FUNCTION + "from functools import partial\nstranger.run(partial(f, 2))",
        FUNCTION + "list(map(f, [2]))",
        FUNCTION + "tf.function(f)(2)",
        "@stranger.configurable\n" + FUNCTION,
        "class C:\n  def run(self, k=1):\n    probe(k)\nC().run()\ndef go(c):\n  c.run(2)",
        "p = argparse.ArgumentParser()\np.add_argument('--k', default=1)\nprobe(p.parse_args().k)",
        "from absl import flags\nflags.DEFINE_integer('k', 1, '')\nprobe(flags.FLAGS.k)",
        "import click\n@click.option('--k', default=1)\ndef f(k):\n  probe(k)",
        {"main.py": "K = 1\ndef f():\n  probe(K)", "b.py": "import main\nmain.K = 2"},
    ],
)
def test_a_value_that_may_change_is_seen_and_not_relied_on(program):
    read = probed(HEAD + program if isinstance(program, str) else program)
    assert 1 in constants(read)
    assert constant(read) is UNKNOWN


@pytest.mark.parametrize(
    "program",
    [
        CONFIG + "c.update(other=2)\nprobe(c['k'])",
        CONFIG + "print(c), json.dumps(c), logging.getLogger().info('%s', c)\nprobe(c['k'])",
        CONFIG + "stranger.tune(c['k'], **c)\nprobe(c['k'])",
        CONFIG + "d = dict(c)\nd['k'] = 2\nprobe(c['k'])",
        CONFIG + "d = copy.deepcopy(c)\nd['k'] = 2\nprobe(c['k'])",
        CONFIG + "probe(c.get('k', 2))",
        CONFIG + "probe({**stranger.more(), **c}['k'])",
        "c = {'k': 1, 'n': 2}\nprobe({key: value for key, value in c.items()}['k'])",
        "c = [1]\nc.append(2)\nprobe(c[0])",
        "def same(x):\n  return x\nsame({'k': 3})['k'] = 2\nprobe(same({'k': 1})['k'])",
        PLAIN + "other = C()\nother.k = 2\nprobe(c.k)",
        "def d(h):\n  return lambda *a: h(*a)\n"
        "@d\ndef f(k):\n  probe(k)\n@d\ndef g(k):\n  pass\nf(1), g(2)",
        "def f(k):\n  if k == 'auto':\n    k = 1\n  probe(k)\nf('auto'), f(1)",
        "def f(k):\n  if not isinstance(k, str):\n    probe(k)\nf('auto'), f(1)",
        "def f(k=None):\n  if k is None:\n    return\n  probe(k)\nf(), f(1)",
        "def f(k=None):\n  probe(k if k else 1)\nf()",
        "def f(k=None):\n  probe(k or 1)\nf()",
        "c = {}\ndef put(key, value):\n  c[key] = value\nput('k', 1), put('n', 2)\nprobe(c['k'])",
        "import pytest\n@pytest.fixture\ndef k():\n  yield 1\ndef test_a(k):\n  probe(k)",
        "import pytest\n@pytest.mark.parametrize('n, k', [(2, 1)])\ndef test_a(n, k):\n  probe(k)",
    ],
)
def test_what_cannot_change_is_relied_on(program):
    assert constant(probed(HEAD + program)) == 1


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        ("def f(k):\n  probe(k)", Reason.EXTERNAL),
        (CONFIG + "stranger.tune(c)\nprobe(c['k'])", Reason.ESCAPED),
        ("def f(k):\n  probe(k)\n" + "f(1)\n" * 40, Reason.BUDGET),
        ("probe(getattr(types.SimpleNamespace(k=1), name))", Reason.UNMODELLED),
    ],
)
def test_an_unknown_has_a_reason_and_fails_every_must(program, reason):
    values = infer(probed(HEAD + program))
    assert values.unknown == {reason}
    assert not values.must(lambda origin: isinstance(origin.node, ast.AST))


def test_an_answer_cannot_be_taken_for_yes_or_no():
    read = probed("def f(k):\n  probe(k)")
    for answer in infer(read), constant(read):
        with pytest.raises(TypeError):
            bool(answer)
