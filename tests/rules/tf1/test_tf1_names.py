"""TensorFlow 1's names and arguments, in code that builds no graph."""

import ast

import pytest
from workspace import findings, fixed

from codemods.api.moves import keyword_changes, rows
from codemods.api.snapshot import TF1_15, TODAY
from codemods.domain.graphs.compat_v1 import in_v1
from codemods.rules.tf1.reordered_arguments import signatures

TF = "import tensorflow as tf\n"
TF1 = ("--from", "1.15")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tf.nn.dropout(x, keep_prob=1 - p)", "tf.nn.dropout(x, rate=p)"),
        ("tf.nn.dropout(x, a + b, shape)", "tf.nn.dropout(x, rate=1 - (a + b), noise_shape=shape)"),
        ("tf.nn.dropout(x, **options)", "tf.compat.v1.nn.dropout(x, **options)"),
        ("tf.argmax(x, 1, 'best')", "tf.argmax(x, 1, name='best')"),
        ("tf.nn.conv2d(x, w, 1, 'SAME', True)", "tf.nn.conv2d(x, w, 1, 'SAME')"),
        (
            "tf.nn.conv2d(x, filter=w, strides=1, padding=p)",
            "tf.nn.conv2d(x, filters=w, strides=1, padding=p)",
        ),
        ("tf.nn.convolution(x, w, 'SAME')", "tf.nn.convolution(x, w, padding='SAME')"),
        ("tf.name_scope(name, 'loss', [x])", "tf.compat.v1.name_scope(name, 'loss', [x])"),
        ("tf.assert_equal(a, b, data=[a])", "tf.compat.v1.assert_equal(a, b, data=[a])"),
        ("tf.argmax(x, None, None, 1)", "tf.compat.v1.argmax(x, None, None, 1)"),
        ("tf.where_v2(c, a, b)", "tf.compat.v1.where_v2(c, a, b)"),
        ("tf.batch_to_space_nd(x, b, c)", "tf.compat.v1.batch_to_space_nd(x, b, c)"),
        ("tf.log(x)", "tf.math.log(x)"),
        ("tf.compat.v1.RunOptions.FULL_TRACE", "tf.compat.v1.RunOptions.FULL_TRACE"),
        ("tf.transpose(*args)", "tf.compat.v1.transpose(*args)"),
        ("tf.losses.mean_squared_error(a, b)", "tf.compat.v1.losses.mean_squared_error(a, b)"),
        ("tf.summary.scalar('loss', x)", "tf.compat.v1.summary.scalar('loss', x)"),
        ("tf.to_float(x, name='y')", "tf.compat.v1.to_float(x, name='y')"),
        ("tf.assign(a or b, 1)", "(a or b).assign(1)"),
        ("tf.random_normal_initializer(seed=1)", "tf.compat.v1.random_normal_initializer(seed=1)"),
        ("tf.batch_matmul(a, b, adj_y=True)", "tf.matmul(a, b, adjoint_b=True)"),
        ("tf.contrib.data.unbatch()", "tf.data.experimental.unbatch()"),
        ("tf.contrib.framework.nest.is_sequence(x)", "tf.nest.is_nested(x)"),
        ("tf.contrib.signal.stft(x, 4, 2)", "tf.signal.stft(x, 4, 2)"),
        ("tf.ones(x.get_shape().with_rank(2)[1].value)", "tf.ones(x.get_shape().with_rank(2)[1])"),
    ],
)
def test_calls_keep_their_meaning(before, after):
    assert fixed(f"{TF}print({before}, tf.ones)\n", *TF1) == f"{TF}print({after}, tf.ones)\n"


@pytest.mark.parametrize(
    "expression",
    [
        "tf.where(x > 0)",
        "tf.where(tf.math.is_nan(x), tf.zeros_like(x), x)",
        "tf.nn.dropout(x, rate=0.1)",
        "tf.name_scope('loss')",
        "tf.reduce_sum(x, 1, True)",
        "tf.random_normal_initializer(0, 0.02)",
        "tf.nn.softmax_cross_entropy_with_logits(labels=tf.one_hot(y, 3), logits=x)",
        "tf.concat([a, b], 1), tf.split(x, 2, 1)",
        "x.shape.dims[0].value, FLAGS[key].value",
    ],
)
def test_what_means_the_same_today_is_left_alone(expression):
    assert findings(f"{TF}print({expression})\n", *TF1) == []


@pytest.mark.parametrize(
    "expression",
    [
        "tf.nn.dropout(x, 0.1)",
        "tf.where(rows, a, b)",
        "tf.image.resize(x, size)",
        "tf.nn.in_top_k(a, b, 1)",
    ],
)
def test_tensorflow_2_code_is_left_alone(expression):
    assert findings(f"{TF}print({expression})\n", "--from", "2.4") == []


def test_a_rate_that_the_upgrade_script_wrote_is_not_turned_round():
    program = TF + "tf.compat.v1.logging.info(tf.nn.dropout(x, {}))\n"
    assert findings(program.format("1 - (keep)"), *TF1) == []
    assert findings(program.format("keep"), *TF1) == [("dropout-keep-prob", "unsafe")]


def test_losses_of_tensorflow_2_stay_with_keras():
    after = fixed(TF + "tf.losses.mean_squared_error(a, b)\n", "--from", "2.4")
    assert "keras.losses.mean_squared_error(a, " in after


def test_a_removed_library_is_reported_once_in_each_file():
    program = """
        import tensorflow as tf
        from tensorflow.examples.tutorials.mnist import mnist
        logits = mnist.inference(images, 8, 8)
        print(tf.estimator.BoostedTreesClassifier, tf.estimator.BaselineClassifier)
        """
    assert findings(program) == [("removed-library", None)] * 2


@pytest.mark.parametrize(
    ("line", "reader"),
    [
        ("from tensorflow.examples.tutorials.mnist import input_data", "input_data.read_data_sets"),
        ("import tensorflow.examples.tutorials.mnist.input_data as data", "data.read_data_sets"),
        ("from tensorflow.examples.tutorials import mnist", "mnist.input_data.read_data_sets"),
        (
            "from tensorflow.contrib.learn.python.learn.datasets.mnist import read_data_sets",
            "read_data_sets",
        ),
    ],
)
def test_the_mnist_reader_is_carried(line, reader):
    after = fixed(f"{line}\ndigits = {reader}('data')\n")
    assert after == "import tf_legacy\ndigits = tf_legacy.read_data_sets('data')\n"


def test_a_private_function_that_still_exists_keeps_its_own_signature():
    program = "from tensorflow.python.framework import ops\nops.name_scope(name, 'drop', [x])\n"
    assert findings(program, "--from", "1.15") == []


def test_every_row_leads_to_a_name_that_exists():
    targets = [new for new in rows("moved").values() if new.startswith("tensorflow.")]
    kept = map(in_v1, [*rows("other_meaning"), *rows("other_meaning_in_graph")])
    unlisted = [name for name in [*targets, *kept] if not TODAY.get(name)]
    assert [name for name in unlisted if TODAY.missing_part(name)] == []


def test_every_positional_argument_still_reaches_its_parameter():
    """Each function with two forms, called with each number of arguments named after themselves."""
    names = (n for n in TF1_15.symbols if n.startswith("tensorflow.") and ".compat." not in n)
    changed = {n: both for n in names if (both := signatures(n)) and both[0] != both[1]}
    calls = [
        (name, old.positional[:size])
        for name, (old, _) in changed.items()
        for size in range(1, len(old.positional) + 1)
        if all(later in old.defaults for later in old.positional[size:])
    ]
    lines = (f"{name}({', '.join(given)})\n" for name, given in calls)
    after = ast.parse(fixed("import tensorflow, keras\nkeras.Model()\n" + "".join(lines), *TF1))
    wrong = []
    for (name, _), statement in zip(calls, after.body[2:], strict=True):
        callee, changes = ast.unparse(statement.value.func), keyword_changes(name)
        if callee == name and not name.endswith("_initializer"):
            for parameter, given in TODAY.get(name).signature.bind(statement.value).items():
                old = ast.unparse(getattr(given, "value", given))
                wrong += [] if parameter in (old, changes.get(old)) else [(name, old, parameter)]
    assert len(calls) > 300
    assert wrong == []
