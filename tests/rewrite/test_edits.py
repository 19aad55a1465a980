import pytest
from snippets import call_to, module_from

from codemods import edits
from codemods.edits import Quoted, code
from codemods.infer.calls import Call
from codemods.rewrite.batch import Batch
from codemods.rewrite.render import render


def edited(program, make_edits):
    """The program after the edits, which are made from its call to `f`."""
    module = module_from(program)
    batch = Batch(module.project)
    assert batch.add(render(make_edits(Call(call_to("f", module)))))
    return batch.sources()[0].text


@pytest.mark.parametrize(
    ("before", "template", "after"),
    [
        ("f(a + b)", "1 - {x}", "1 - (a + b)"),
        ("f(a * b)", "1 - {x}", "1 - a * b"),
        ("2 * f(a)", "1 - {x}", "2 * (1 - a)"),
        ("f(a or b)", "{x}.batch(2)", "(a or b).batch(2)"),
        ("[i for i in f(a)]", "{x} if c else b", "[i for i in (a if c else b)]"),
        ("{i for i in j if f(a)}", "{x} if c else b", "{i for i in j if (a if c else b)}"),
        ("g(i for i in f(a))", "{x}[0]", "g(i for i in a[0])"),
        ("f(a).b", "-{x}", "(-a).b"),
        ("g(f(a), 1)", "1 - {x}", "g(1 - a, 1)"),
        ("f(i for i in a)", "g({x}, 1)", "g((i for i in a), 1)"),
        ("x = f(a +\n      b)", "1 - {x}", "x = 1 - (a +\n      b)"),
        ("é = 'é'; f(a)", 'g({x}, "s")', "é = 'é'; g(a, 's')"),
        ('f"{f(a)}"', 'g({x}, "s")', "f\"{g(a, 's')}\""),
        ("if c:\n\tf(a,  # why\n\t  b)", "g({x})", "if c:\n\t# why\n\tg(a)"),
        (
            "import tensorflow as T\nf(a)",
            "$tensorflow.exp({x})",
            "import tensorflow as T\nT.exp(a)",
        ),
        ("import os\nf(a)", "$numpy.exp({x})", "import os\n\nimport numpy as np\nnp.exp(a)"),
        ("np = 1\nf(a)", "$numpy.exp({x})", "import numpy\n\nnp = 1\nnumpy.exp(a)"),
        (
            "from tensorflow.keras import layers\nf(a)",
            "$keras.layers.LSTM({x})",
            "from tensorflow.keras import layers\nlayers.LSTM(a)",
        ),
    ],
)
def test_replace(before, template, after):
    assert edited(before, lambda f: [edits.replace(f, code(template, x=f.written[0]))]) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("f(x=1)", "f()"),
        ("f(a, x=1)", "f(a)"),
        ("f((a), x=(1), )", "f((a), )"),
        ("f(x=1, b=2)", "f(b=2)"),
        ("f(a,\n  x=1)", "f(a)"),
        ("f(a, x=1,\n  b=2)", "f(a,\n  b=2)"),
        ("f(\n  a,  # one\n  x=1,\n)", "f(\n  a,  # one\n)"),
        ("f(\n  x=1,  # one\n  b=2,\n)", "# one\nf(\n  b=2,\n)"),
    ],
)
def test_drop_argument(before, after):
    assert edited(before, lambda f: [edits.drop_argument(f.argument("x"))]) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("f()", 'f(x="s")'),
        ("f((a), b='t')", "f((a), b='t', x='s')"),
        ("f(i for i in a)", 'f((i for i in a), x="s")'),
        ("f(\n  a,  # one\n)", 'f(\n  a,  # one\n  x="s",\n)'),
        ("f(a,\n  b)", 'f(a,\n  b,\n  x="s")'),
    ],
)
def test_add_argument(before, after):
    assert edited(before, lambda f: [edits.add_argument(f, "x", Quoted("s"))]) == after


def test_name_a_parenthesised_argument():
    assert edited("f(a, (b))", lambda f: [edits.name_argument(f.written[1], "x")]) == "f(a, x=(b))"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def g(a=(1)):\n  f()", "def g(a=(1), t=None):\n  f()"),
        ("def g(a, **k):\n  f()", "def g(a, t=None, **k):\n  f()"),
    ],
)
def test_add_parameter(before, after):
    assert edited(before, lambda f: [edits.add_parameter(f.node.parent.parent, "t=None")]) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a\nf()\nb\n", "a\nb\n"),
        ("a\n\nf()\n\n\nb\n", "a\n\n\nb\n"),
        ("a\n\nf()\n", "a\n"),
        ("if c:\n  f()\n", "if c:\n  pass\n"),
        ("f(); b\n", "b\n"),
        ("a; f()\n", "a\n"),
    ],
)
def test_delete(before, after):
    assert edited(before, lambda f: [edits.delete(f.node.parent)]) == after


def test_inserted_blocks_follow_the_indentation_and_stay_above_comments():
    block = code("for x in {xs}:\n    g(x)", xs="xs")
    after = edited("if c:\n\ta\n\t# why\n\tf()\n", lambda f: [edits.insert_before(f, block)])
    assert after == "if c:\n\ta\n\tfor x in xs:\n\t\tg(x)\n\t# why\n\tf()\n"


def test_a_crowded_line_is_unfolded_first():
    after = edited("if c: a; f()\n", lambda f: [edits.insert_before(f, "b")])
    assert after == "if c:\n    a\n    f()\n"


def test_two_fixes_to_one_call_wait_for_each_other():
    module = module_from("f(a)")
    call, batch = Call(call_to("f", module)), Batch(module.project)
    assert batch.add(render([edits.replace(call, code("g(x=1, y={a})", a=call.written[0]))]))
    assert not batch.add(render([edits.add_argument(call, "x", "1")]))


@pytest.mark.parametrize(
    ("rest", "imported", "spelt"),
    [
        ("def g():\n    import keras\n", "import keras\n", "keras"),
        ("import keras\n", "import keras\n", "keras"),
        ("keras = 1\n", "import tensorflow as tf\n", "tf.keras"),
    ],
)
def test_keras_is_never_imported_under_a_number(rest, imported, spelt):
    result = edited(f"f(a)\n{rest}", lambda call: [edits.replace(call, "$keras.Input")])
    assert result == f"{imported}\n{spelt}.Input\n{rest}"
