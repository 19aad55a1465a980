import ast

import pytest
from snippets import call_to, module_from, probed

from codemods.domain.data.shapes import shape_of
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.models.instances import is_instance, is_unknown
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.uses import final_uses
from codemods.infer.values import Value
from codemods.syntax.tree import parent

RECORD = "@dataclass\nclass Job:\n  a: int\n  b: int = 2\n"
BOX = "class Box:\n  def __init__(self, v):\n    self.v = v\n  def get(self):\n    return self.v\n"


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("x = 1\nx = 2\nprobe(x)\nx = 3", "2"),
        ("x = 1\nif c:\n  x = 2\nprobe(x)", "1 2"),
        ("x = 1\nif c:\n  x = 2\nelse:\n  x = 3\nprobe(x)", "2 3"),
        ("x = 1\nif c:\n  x = 2\nelse:\n  probe(x)", "1"),
        ("def f():\n  x = 1\n  if c:\n    x = 2\n    return\n  probe(x)", "1"),
        ("x = 1\nwhile c:\n  probe(x)\n  x = 2", "1 2"),
        ("x = 0\ntry:\n  x = 1\nexcept E:\n  x = 2\nprobe(x)", "1 2"),
        ("a, (b, c) = 1, (2, 3)\nprobe(c)", "3"),
        ("for x in [1, 2]:\n  probe(x)", "1 2"),
        ("for i, (a, b) in enumerate(zip([1], [2])):\n  probe(b)", "2"),
        ("xs = []\nxs.append(1)\nprobe(xs[0])", "1"),
        ("d = {'a': 1}\nd['b'] = 2\nprobe(d['b'])", "2"),
        ("probe([y for y in (1, 2)][0])", "1 2"),
        ("xs = [1 for _ in c]\nxs[i] = 2\nprobe(xs[0])", "1 2"),
        ("probe(dict(a=1, b=2)['b'])", "2"),
        ("probe({k: 1 for k in c}['a'])", "1"),
        ("for v in {'a': 1, 'b': 2}.values():\n  probe(v)", "1 2"),
        ("for k, v in dict(a=1).items():\n  probe(v)", "1"),
        ("xs = [1]\nxs += [2]\nfor x in xs:\n  probe(x)", "1 2"),
        (BOX + "b, other = Box(1), Box(3)\nb.v = 2\nother.v = 4\nprobe(b.get())", "1 2"),
        ("def same(v):\n  return v\nsame(1)\nprobe(same(2))", "2"),
        ("def f(v=3):\n  probe(v)\nf(1)\nf(v=2)\nf()", "1 2 3"),
        ("def f(v):\n  probe(v)", "v"),
        ("def f():\n  return 1, 2\n_, b = f()\nprobe(b)", "2"),
        ("def make(v):\n  return lambda: v\nmake(1)\nprobe(make(2)())", "2"),
        ("x = 1\nx = 2\ndef f():\n  probe(x)\nf()", "2"),
        ("x = 1\ndef f():\n  global x\n  x = 2\nprobe(x)", "1 2"),
        ("def g():\n  yield 1\nfor x in g():\n  probe(x)", "1"),
        ("from functools import partial\ndef f(a, b):\n  return a\nprobe(partial(f, 1)(2))", "1"),
        (RECORD + "probe(Job(1, b=3).b)", "3"),
        ("class A:\n  def __call__(s, v):\n    probe(v)\na = A()\na(1), A()(2)", "1 2"),
        ("m = lib()\nm.v = 1\ndef f():\n  probe(m.v)", "1 m.v"),
        (BOX + "probe([Box, lambda v: v][i](1))", "1 [Box, lambda v: v][i](1)"),
        (RECORD + "probe(Job(1).b)", "2"),
        ("import functools\ndef f(a, b):\n  probe(a)\nfunctools.partial(f, 1)(2)", "1"),
        (RECORD + "  def f(self):\n    probe(self.a)\nJob(4), Job(a=5)", "4 5"),
        (RECORD + "probe(Job(**c).b)", "2 c['b']"),
        (BOX + "Box(1)\nprobe(Box(2).get())", "2"),
        (BOX + "class Sub(Box):\n  def __init__(s):\n    super().__init__(4)\nprobe(Sub().v)", "4"),
        ("class A:\n  def f(self):\n    self.v = 1\n    self.v = 2\n    probe(self.v)", "2"),
        ("class A:\n  @property\n  def v(self):\n    return 1\nprobe(A().v)", "1"),
        ("def f(n):\n  return f(n) if n else 1\nprobe(f(2))", "1 f(n)"),
        ({"main.py": "import lib.a as a\nprobe(a.f(1))", "lib/a.py": "f = lambda v: v"}, "1"),
        ({"main.py": "def f(v):\n  probe(v)", "b.py": "from main import f as g\ng(1)"}, "1"),
        ({"main.py": "from b import *\nprobe(X)", "b.py": "from c import X", "c.py": "X = 1"}, "1"),
    ],
)
def test_origins(program, expected):
    assert " ".join(sorted({ast.unparse(o.node) for o in infer(probed(program))})) == expected


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("H, W = 2, 8\nprobe([H, W // 2, -1])", (2, 4, -1)),
        ("S = (2, 3)\nprobe((None, *S) + (n,))", (None, 2, 3, UNKNOWN)),
        ("n = 1\nn += 2\nprobe(n)", 3),
        ("n = 1 if c else 2\nprobe(n)", UNKNOWN),
        ("probe(1 // 0)", UNKNOWN),
    ],
)
def test_constants(program, expected):
    assert constant(probed(program)) == expected


def test_uses_follow_a_value_through_returns_attributes_and_parameters():
    module = module_from(
        BOX + "def make():\n  return thing()\n"
        "def show(box):\n  print(box.get())\n"
        "show(Box(make()))\nrepr(Box(other()).v)"
    )
    ends = [ast.unparse(parent(use)) for use in final_uses(call_to("thing", module))]
    assert ends == ["print(box.get())"]


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("probe(keras.Sequential())", True),
        ("probe(keras.models.load_model('m'))", True),
        ("class M(keras.models.Model):\n  def f(self):\n    probe(self)", True),
        ("class C(keras.callbacks.Callback):\n  def f(self):\n    probe(self.model)", True),
        ("def f(model: keras.Model):\n  probe(model)", True),
        ("probe(keras.layers.Dense(1))", False),
    ],
)
def test_models_are_recognised(program, expected):
    node = probed(f"from tensorflow import keras\n{program}")
    assert is_instance(node, "keras.Model") is expected
    assert not is_unknown(node)


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("probe(tf.exp(dense(x)) + 1)", True),
        ("def block(t):\n  return dense(t)\nprobe([block(x)])", True),
        ("def block(t):\n  return dense(t)\nblock(x)\nprobe(block(tf.ones(2)))", False),
        ("probe(tf.keras.Model(x, dense(x)).layers[-1].input)", True),
        ("probe(x.shape[1])", False),
        ("probe(dense.kernel)", False),
        ("probe(tf.keras.Model(x, dense(x)))", False),
    ],
)
def test_symbolic_tensors(program, expected):
    start = "import tensorflow as tf\nx = tf.keras.Input((2,))\ndense = tf.keras.layers.Dense(1)\n"
    assert is_symbolic(probed(start + program)) is expected


def test_arguments_bind_to_the_real_signature():
    module = module_from("import keras\nmodel = keras.Sequential()\nmodel.fit(a, b, 8, epochs=2)")
    arguments = Call(call_to("model.fit", module)).arguments
    assert {name: ast.unparse(given.node) for name, given in arguments.items()} == {
        "x": "a",
        "y": "b",
        "batch_size": "8",
        "epochs": "2",
    }


def test_origins_keep_their_order_whatever_was_asked_before():
    module = module_from("a, b = f(), g()\nfirst(b)\nfor x in [a, b, h()]:\n  probe(x)")
    loop = module.nodes(ast.List)[0]
    infer(loop.elts[1])
    found = infer(call_to("probe", module).args[0])
    assert [ast.unparse(origin.node) for origin in found] == ["f()", "g()", "h()"]


def test_deep_arithmetic_over_many_bindings_is_given_up_on():
    steps = "if c:\n  n = n + n\nif d:\n  n = n * n\n" * 30
    assert constant(probed(f"n = 1\n{steps}probe(n)")) is UNKNOWN


def test_a_method_called_on_a_parameter_finds_its_caller():
    program = (
        "class T:\n  def run_epoch(self, v):\n    probe(v)\ndef go(t):\n  t.run_epoch(1)\ngo(T())"
    )
    assert constant(probed(program)) == 1


@pytest.mark.parametrize(("axis", "rank"), [("0", 3), ("unknown", None)])
def test_an_axis_that_is_not_known_gives_no_shape(axis, rank):
    program = f"import numpy as np\nprobe(np.stack([np.ones((2, 3))], axis={axis}))"
    shape = shape_of(Value(probed(program)))
    assert (shape and len(shape)) == rank
