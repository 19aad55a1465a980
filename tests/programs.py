"""Preambles and builders for the small programs that the tests of several rules share."""

from workspace import findings, fixed, source

WIRED = "x = keras.Input((2,), name='image')\nmodel = keras.Model(x, layers.Dense(1)(x))\n"
IMPORTS = """\
import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import backend as K, layers
"""
PRETRAINED = (
    "import keras\nfrom collections import defaultdict\nmodel = keras.applications.VGG16()\n"
)
WITH_LAYERS = f"""{IMPORTS}class Mine(keras.layers.Layer):
    def call(self, x, mask): ...
gru = keras.layers.GRU(1)
"""
HALVING = """
def halve(v):
    while tf.reduce_max(v) > 1:
        v = v / 2
    return v
class Mine(keras.layers.Layer):
    def build(self, shape):
        self.step = self.add_weight(shape=())
    {}
    def call(self, x, training=None, cache=None):
        {}
"""
EAGER = "import keras\nimport tensorflow as tf\nmodel = keras.Sequential()\n"
TF1_PIN = "tensorflow<2"
BARE_NAMES = """from functools import partial
from tensorflow.keras import Input, Model, layers, optimizers, regularizers
"""


def layer_that_runs(body):
    layer = "class A(layers.Layer):\n    def call(self, x, training=None):\n"
    return f"{IMPORTS}{layer}        {body}\n"


def pinned(body, pin="tensorflow==2.15.1", head=IMPORTS):
    return {"main.py": head + source(body) + "\n", "requirements.txt": pin}


def grades(rule, files):
    return [grade for name, grade in findings(files) if name == rule]


def subclass(body, base="layers.Layer"):
    return f"class Own({base}):\n" + "".join(f"    {line}\n" for line in body.splitlines())


def in_call(line, decorator="", then=""):
    return IMPORTS + HALVING.format(decorator, line) + then


def fixed_eager(text, *words):
    return fixed(EAGER + source(text), "--from", "1.15", *words).partition("Sequential()\n")[2]
