import pytest
from snippets import probed

from codemods.infer.models.kinds import Kind, kind_of

HEAD = """
import argparse, math
import numpy as np
import tensorflow as tf
dense = tf.keras.layers.Dense(1)
parser = argparse.ArgumentParser()
parser.add_argument("--rate", type=float, default=1)
"""


@pytest.mark.parametrize(
    ("expression", "kind"),
    [
        ("None if c else 'a'", Kind.NONE | Kind.TEXT),
        ("-len(x) // 2", Kind.INT),
        ("8 / 2", Kind.FLOAT),
        ("x / 2", Kind.FLOAT | Kind.UNKNOWN),
        ("max(1, math.sqrt(x))", Kind.NUMBER),
        ("round(x)", Kind.INT),
        ("np.ceil(7 / 2)", Kind.FLOAT),
        ("x.shape[0] * 2", Kind.INT),
        ("1 < 2", Kind.BOOL),
        ("'%d' % x", Kind.TEXT),
        ("[1] * x", Kind.LIST),
        ("dict(a=1)", Kind.DICT),
        ("np.ones(2)[:1].astype(int) / 2", Kind.ARRAY),
        ("tf.ones(2)[0] + np.ones(2) > 0", Kind.TENSOR),
        ("dense(x)", Kind.TENSOR),
        ("dense", Kind.OBJECT),
        ("tf.Variable(1)", Kind.TF_VARIABLE),
        ("dense.kernel", Kind.WEIGHT),
        ("dense.weights[0]", Kind.WEIGHT),
        ("dense.kernel * 2", Kind.TENSOR),
        ("tf.exp", Kind.FUNCTION),
        ("parser.parse_args().rate", Kind.NUMBER),
        ("x.load()", Kind.UNKNOWN),
    ],
)
def test_kinds(expression, kind):
    assert kind_of(probed(f"{HEAD}probe({expression})")) == kind


def test_a_value_made_from_itself_keeps_its_kind():
    assert kind_of(probed("n = 1\nwhile c:\n  n = n * 2\nprobe(n)")) == Kind.INT


@pytest.mark.parametrize(
    "loop",
    [
        "for key in names():\n  if key.endswith('dropout'):\n    setattr(c, key, 0.0)",
        "for key in names():\n  if 'rate' not in key:\n    continue\n  vars(c)[key] = 0.0",
        "vars(c).update({key: 0.0 for key in names() if 'rate' in key})",
    ],
)
def test_what_a_loop_stores_under_some_names_says_nothing_of_one(loop):
    options = "class C:\n  def __init__(self):\n    self.size = 8\nc = C()\n"
    assert kind_of(probed(f"{options}{loop}\nprobe(c.size)")) == Kind.INT | Kind.UNKNOWN
