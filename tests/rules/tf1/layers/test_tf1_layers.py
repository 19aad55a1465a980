import json

import pytest
from workspace import findings, fixed, source

GRAPH = "import tensorflow as tf\nx = tf.placeholder(tf.float32, [None, 2])\n"
SLIM = f"{GRAPH}slim = tf.contrib.slim\n"
EAGER = "import tensorflow as tf\nv1 = tf.compat.v1\n"


def found(program, rule, *words):
    return [grade for name, grade in findings(program, *words) if name == rule]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tf.layers.dense(x, 2)", "tf_legacy.dense(x, 2)"),
        ("tf.compat.v1.layers.conv1d(x, 2, 1)", "tf_legacy.conv1d(x, 2, 1)"),
        ("from tensorflow import layers\nlayers.flatten(x)", "tf_legacy.flatten(x)"),
        ("dense = tf.layers.dense\ndense(x, 2)", "dense = tf_legacy.dense\ndense(x, 2)"),
        ("tf.layers.Dense(2)(x)", "ScopedDense(2)(x)"),
        ("slim = tf.contrib.slim\nslim.dropout(x)", "tf_legacy.slim_dropout(x)"),
        (
            "import tensorflow.contrib.slim as s\ns.conv2d(x, 1, 1)",
            "tf_legacy.convolution2d(x, 1, 1)",
        ),
        (
            "from tensorflow.contrib import slim\nslim.layers.flatten(x)",
            "tf_legacy.slim_flatten(x)",
        ),
        ("from tensorflow.contrib.layers import *\nlayer_norm(x)", "tf_legacy.layer_norm(x)"),
        (
            "from tensorflow.contrib.layers import conv2d as c\nc(x, 1, 1)",
            "from tf_legacy import convolution2d as c\nc(x, 1, 1)",
        ),
        (
            "from tensorflow.contrib.layers.python.layers import batch_norm\nbatch_norm(x)",
            "from tf_legacy import batch_norm\nbatch_norm(x)",
        ),
        (
            "from tensorflow.contrib.layers.python.layers import initializers as i\n"
            "i.xavier_initializer()",
            "tf_legacy.xavier_initializer()",
        ),
        (
            "import tensorflow.contrib.slim as slim\n"
            "slim.get_or_create_global_step(), slim.flatten(x)",
            "tf.train.get_or_create_global_step(), tf_legacy.slim_flatten(x)",
        ),
        ("tf.contrib.seq2seq.sequence_loss(x, x, x)", "tf_legacy.sequence_loss(x, x, x)"),
        ("print(tf.estimator.ModeKeys.TRAIN)", "ModeKeys.TRAIN)"),
        (
            "from tensorflow.estimator import ModeKeys\nModeKeys.EVAL",
            "from tf_legacy import ModeKeys\nModeKeys.EVAL",
        ),
        ("tf.layers.batch_normalization(x, renorm=False)", "tf_legacy.batch_normalization(x)"),
        ("tf.contrib.slim.repeat(x, 2, f, scope='s')", "slim_repeat(x, 2, f, scope='s')"),
        ("tf.nn.rnn_cell.GRUCell(2)", "\nGRUCell(2)"),
        (
            "from tensorflow.contrib import rnn\nrnn.static_rnn(rnn.GRUCell(2), x)",
            "(GRUCell(2), x)",
        ),
        (
            "from tensorflow.contrib.rnn import GRUCell as G\nG(2)",
            "from tensorflow.compat.v1.nn.rnn_cell import GRUCell as G\nG(2)",
        ),
        ("class Mine(tf.contrib.rnn.RNNCell): pass", "class Mine(RNNCell): pass"),
        (
            "tf.get_variable('w', [2], regularizer=tf.keras.regularizers.l2(0.1))",
            "regularizer=tf_legacy.graph_regularizer(l2=0.1))",
        ),
        (
            "tf.layers.dense(x, 2, kernel_initializer=tf.keras.initializers.RandomNormal())",
            "kernel_initializer=tf.random_normal_initializer(stddev=0.05))",
        ),
    ],
)
def test_every_spelling_is_carried(workspace, before, after):
    workspace.write(f"{GRAPH}{before}\n").fix()
    assert workspace.read().endswith(f"{after}\n")
    assert workspace.report()["findings"] == []


def test_a_name_that_another_file_imports_is_carried(workspace):
    common = """
        import tensorflow as tf
        from tensorflow.contrib.layers import flatten
        slim = tf.contrib.slim
    """
    main = "from common import *\nslim.dropout(flatten(tf.placeholder(tf.float32)))\n"
    workspace.write({"common.py": common, "main.py": main}).fix()
    assert "from tf_legacy import slim_flatten as flatten" in workspace.read("common.py")
    assert "tf_legacy.slim_dropout(flatten(" in workspace.read()
    assert workspace.report()["findings"] == []


def test_a_module_that_nothing_uses_goes_and_one_that_others_may_use_stays():
    assert "slim" not in fixed(SLIM)
    assert found({"pack/__init__.py": SLIM}, "missing-name") == [None]
    assert found("from tensorflow.contrib.rnn.python.ops.gru_ops import *\n", "missing-name") == [
        None
    ]


@pytest.mark.parametrize(
    "use",
    [
        "getattr(tf.nn.rnn_cell, kind)",
        "build(tf.layers)",
        "L = tf.layers\nif new:\n    L = mine\nf(L)",
    ],
)
def test_an_emptied_module_that_is_handed_on_is_reported(use):
    assert found(fixed(f"{GRAPH}{use}\n"), "support-code") == [None]


def test_a_loss_in_a_graph_is_not_frozen():
    program = f"{GRAPH}tf.losses.add_loss(tf.reduce_sum(tf.get_variable('w', [2])))\n"
    assert found(program, "frozen-tensor") == []


@pytest.mark.parametrize(
    "program",
    [
        "from mine import layers\nlayers.dense(1, 2)\n",
        "import tf_slim as slim\nslim.conv2d(1, 2, 3)\n",
        f"{EAGER}tf.keras.layers.Dense(2, kernel_regularizer=tf.keras.regularizers.l2(0.1))\n",
        "from tensorflow.compat.v1.nn.rnn_cell import GRUCell\nGRUCell(2)\n",
        f"{EAGER}v1.get_variable('w', [2], regularizer=tf.keras.regularizers.L2(0.1))\n",
    ],
)
def test_look_alikes_are_left(program):
    assert findings(program) == []


@pytest.mark.parametrize(
    "use",
    [
        "tf.layers.batch_normalization(x, renorm=True)",
        "tf.layers.BatchNormalization(virtual_batch_size=2)(x)",
        "tf.layers.MaxPooling2D(2, 2, 'valid', 'channels_last', 'pool')(x)",
        "tf.contrib.training.HParams(hparam_def=x)",
        "slim.embed_sequence(x, 3, 2, True)",
        "options = {'renorm': True}\nslim.batch_norm(x, **options)",
        "options = {}\noptions['renorm'] = True\nslim.batch_norm(x, **options)",
        "def norm(x, **rest):\n    return slim.batch_norm(x, **rest)\nnorm(x, renorm=True)",
        "with slim.arg_scope([slim.conv2d, slim.batch_norm], renorm=True): pass",
        "params = dict(renorm=True)\nwith slim.arg_scope([slim.batch_norm], **params): pass",
        "slim.conv2d(x, 1, 1, normalizer_fn=slim.batch_norm, normalizer_params={'renorm': True})",
        "slim.repeat(x, 2, slim.batch_norm, renorm=True)",
        "import functools\nfunctools.partial(slim.batch_norm, renorm=True)",
        "def block(norm):\n    return norm(x, renorm=True)\nblock(slim.batch_norm)",
        "tf.contrib.training.HParams(a=1).to_proto()",
        "layer = tf.layers.Dense(2)\nlayer.build([None, 2])",
        "class Mine(tf.layers.Dense): pass",
        "class Mine(tf.layers.Layer):\n    def call(self, x):\n        self.add_loss(x)",
    ],
)
def test_what_support_code_lacks_is_reported_before_and_after_fix(workspace, use):
    def gaps():
        return [entry for entry in workspace.report()["findings"] if entry["rule"] == "support-gap"]

    workspace.write(f"{SLIM}{use}\n")
    assert len(gaps()) == 1
    workspace.fix()
    assert len(gaps()) == 1


def test_a_gap_closes_when_the_project_extends_its_copy(workspace):
    workspace.write(f"{GRAPH}tf.layers.batch_normalization(x, renorm=True)\n").fix()
    extended = workspace.read("tf_legacy.py").replace("fused=None,", "fused=None, renorm=False,")
    assert workspace.write({"tf_legacy.py": extended}).report()["findings"] == []


def test_a_gap_in_a_notebook_outlasts_the_fix(workspace):
    code = f"{SLIM}slim.batch_norm(x, renorm=True)\n"
    cell = {
        "cell_type": "code",
        "metadata": {},
        "outputs": [],
        "execution_count": None,
        "source": code,
    }
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 2}
    workspace.write({"main.ipynb": json.dumps(notebook)}).fix()
    assert [entry["rule"] for entry in workspace.report()["findings"]] == ["support-gap"]


@pytest.mark.parametrize(
    ("use", "grade"),
    [
        ("tf.keras.Sequential([v1.layers.Dense(2)])", "unsafe"),
        ("tf.keras.Sequential().add(v1.layers.MaxPooling2D(2, 2))", "unsafe"),
        ("tf.keras.Sequential([v1.layers.BatchNormalization()])", None),
        ("tf.keras.Sequential([v1.layers.Dense(2, kernel_initializer=None)])", None),
        ("v1.layers.flatten(tf.keras.Input([2, 2]))", None),
        ("layer = v1.layers.Dense(2)\nlayer(tf.ones([1, 2]))", "unsafe"),
        (
            "class M(tf.keras.Model):\n    def call(self, x):\n        v1.layers.dense(x, 2)",
            None,
        ),
        (
            "class M(tf.Module):\n    def __init__(self):\n        self.d = v1.layers.Dense(2)",
            "unsafe",
        ),
    ],
)
def test_a_layer_beside_keras_gets_no_support_code(use, grade):
    program = f"{EAGER}{use}\n"
    assert found(program, "v1-layer-in-keras") == [grade]
    assert "tf_legacy" not in fixed(program, "--unsafe")


def test_a_layer_without_variables_is_carried_in_eager_code():
    program = source("""
        import tensorflow as tf

        class Head(tf.keras.layers.Layer):
            def call(self, x):
                return tf.compat.v1.layers.flatten(x)
    """)
    assert "return tf_legacy.flatten(x)" in fixed(program)


def test_a_keras_constraint_on_a_reference_variable_is_reported():
    program = f"{GRAPH}tf.get_variable('w', [2], constraint=tf.keras.constraints.NonNeg())\n"
    assert found(program, "keras-for-graph") == [None]
