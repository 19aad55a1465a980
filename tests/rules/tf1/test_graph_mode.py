"""Where the switch and the compat.v1 import go, and where they must not."""

import pytest
from workspace import findings, fixed, source

SWITCH = "disable_v2_behavior()"
TF = "import tensorflow as tf\n"
SESSION = "x = tf.placeholder(tf.float32)\ntf.Session().run(x, {x: 1})\n"
FIT = "model = tf.keras.Sequential()\nmodel.fit(x, y)\n"
LAYER = TF + "def layer(x):\n    return x * tf.get_variable('w', [])\n"
TF1 = ("--from", "1.15")


def switched(workspace, files, *words):
    workspace.write(files).fix(*words)
    return [name for name in files for _ in range(workspace.read(name).count(SWITCH))]


@pytest.mark.parametrize(
    ("files", "homes"),
    [
        pytest.param(
            {
                "a.py": TF + "import net\n" + SESSION,
                "b.py": TF + "import net\n" + SESSION,
                "net.py": LAYER,
            },
            ["net.py"],
            id="scripts that share a model",
        ),
        pytest.param(
            {"a.py": TF + SESSION, "b.py": TF + SESSION}, ["a.py", "b.py"], id="separate scripts"
        ),
        pytest.param(
            {
                "lib/__init__.py": "from . import one, two\n",
                "lib/one.py": LAYER,
                "lib/two.py": LAYER,
            },
            ["lib/one.py"],
            id="a library with no entry point",
        ),
        pytest.param(
            {"main.py": TF + "import table\n" + SESSION, "table.py": TF + "ONE = tf.constant(1)\n"},
            ["table.py"],
            id="a module that builds ops on import",
        ),
        pytest.param(
            {
                "graph.py": TF + "import net\n" + SESSION,
                "train.py": TF + "import net\n" + FIT,
                "net.py": TF + "def scope():\n    return tf.variable_scope('s')\n",
            },
            ["graph.py"],
            id="a module that a Keras script imports too",
        ),
        pytest.param(
            {
                "lib/__init__.py": "",
                "lib/ops.py": LAYER,
                "lib/net.py": "from keras import layers\n",
            },
            [],
            id="a package that also serves Keras",
        ),
        pytest.param(
            {"main.py": TF + "import net\ntf.enable_eager_execution()\n", "net.py": LAYER},
            [],
            id="eager code with variable scopes",
        ),
    ],
)
def test_the_switch_goes_in_once(workspace, files, homes):
    assert switched(workspace, files) == homes


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "import tensorflow\nx = tensorflow.placeholder('float')\n",
            "import tensorflow\n\ntensorflow.compat.v1.disable_v2_behavior()\n"
            "x = tensorflow.compat.v1.placeholder('float')\n",
        ),
        (
            "import os\nsetup()\nimport tensorflow as T\nimport json\nx = T.placeholder('float')\n",
            "import os\nsetup()\nimport tensorflow.compat.v1 as T\nimport json\n"
            "T.disable_v2_behavior()\nx = T.placeholder('float')\n",
        ),
        (
            TF + "tf.compat.v1.disable_eager_execution()\nx = tf.placeholder('float')\n",
            "import tensorflow.compat.v1 as tf\ntf.disable_v2_behavior()\n"
            "x = tf.placeholder('float')\n",
        ),
    ],
)
def test_the_switch_follows_the_import(before, after):
    assert fixed(before) == after


def test_a_star_import_carries_the_new_import(workspace):
    workspace.write({"main.py": "from common import *\n" + SESSION, "common.py": TF}).fix()
    assert workspace.read("common.py") == "import tensorflow.compat.v1 as tf\n"
    assert workspace.read() == f"from common import *\n\ntf.{SWITCH}\n" + SESSION


def test_names_imported_one_by_one_keep_their_meaning():
    program = "from tensorflow import nn, placeholder, where\nx = placeholder('float')\n"
    after = fixed(program + "y = where(rows, nn.dropout(x, 0.9), x)\n")
    assert "y = tf.compat.v1.where(rows, nn.dropout(x, rate=0.1), x)" in after
    assert after.count(SWITCH) == 1


@pytest.mark.parametrize(
    "program",
    [
        "import tensorflow.compat.v1 as tf\ntf.disable_eager_execution()\n" + SESSION,
        TF + "with tf.Graph().as_default():\n    x = tf.compat.v1.placeholder(tf.float32)\n" + FIT,
        TF + "sess = tf.compat.v1.InteractiveSession(config=tf.compat.v1.ConfigProto())\n" + FIT,
    ],
)
def test_what_runs_today_is_left_alone(program):
    assert findings(program) == []


@pytest.mark.parametrize(
    "program",
    [
        SESSION + FIT,
        "if eager:\n    tf.enable_eager_execution()\n" + SESSION,
        "w = tf.get_variable('w', [])\n" + FIT,
    ],
)
def test_a_program_that_needs_both_modes_is_reported_and_not_switched(workspace, program):
    assert switched(workspace, {"main.py": TF + program}) == []
    assert [found["rule"] for found in workspace.report()["findings"]] == ["mixed-execution"]


def test_a_saver_used_outside_its_graph_needs_the_switch():
    program = """
        import tensorflow as tf
        with tf.Graph().as_default() as graph:
            saver = tf.compat.v1.train.Saver()
        saver.save(tf.compat.v1.Session(graph=graph), "model")
        """
    assert SWITCH in fixed(program)


def test_the_placeholders_of_support_code_are_no_session_code():
    program = TF + "y = tf.split(tf.keras.Input((2,)), 2, 1)\ntf.where(a, b, c)\n"
    after = fixed(program, *TF1)
    assert "TFOp" in after
    assert after.startswith(TF)
    assert SWITCH not in after


def test_a_test_case_that_opens_a_session_is_graph_code():
    program = """
        import tensorflow as tf
        class Test(tf.test.TestCase):
            def test_sum(self):
                total = tf.constant(1) + 1
                with self.test_session() as session:
                    session.run(total)
        """
    assert SWITCH in fixed(program, *TF1)
    assert findings(program, "--from", "2.4") == []
    eager = source(program) + "def main():\n    tf.compat.v1.enable_eager_execution()\n"
    assert findings(eager, *TF1) == []


def test_a_saver_is_reported_only_beside_layers_that_have_weights():
    def beside(layer):
        program = f"{TF}{SESSION}tf.keras.layers.{layer}(x)\ntf.train.Saver()\n"
        return ("mixed-execution", None) in findings(program)

    assert beside("Dense(2)")
    assert not beside("MaxPooling2D()")


@pytest.mark.parametrize(
    ("use", "is_reported"), [("isinstance(x, tf.keras.layers.Dense)", False), ("Mine()(x)", True)]
)
def test_a_saver_minds_a_layer_class_only_if_it_is_used(use, is_reported):
    program = f"{TF}{SESSION}class Mine(tf.keras.layers.Layer): pass\ntf.train.Saver()\n{use}"
    assert (("mixed-execution", None) in findings(program)) == is_reported


@pytest.mark.parametrize(("guard", "is_reported"), [("", False), ("if eager: ", True)])
def test_session_code_that_always_met_eager_execution_is_as_it_was(guard, is_reported):
    program = f"{TF}{guard}tf.enable_eager_execution()\ndef run():\n    tf.placeholder('float')\n"
    assert (("mixed-execution", None) in findings(program)) == is_reported


def test_a_long_fallback_of_aliases_is_left_alone():
    old, new = (
        "".join(f"    {n} = tf.{form % n}\n" for n in ("scalar", "image", "audio", "histogram"))
        for form in ("%s_summary", "summary.%s")
    )
    fallback = f"try:\n{old}except:\n{new}    writer = tf.summary.FileWriter\n"
    assert fallback in fixed(TF + fallback + SESSION)


def test_a_fallback_does_not_keep_a_failing_import():
    attempts = (
        "try:\n    y, _ = rnn.static_rnn(c, x)\nexcept Exception:\n    y = rnn.static_rnn(c, x)\n"
    )
    after = fixed(f"{TF}from tensorflow.contrib import rnn\n{SESSION}{attempts}")
    assert "contrib" not in after
    assert after.count("tf.nn.static_rnn") == 2


@pytest.mark.parametrize(
    ("shape", "use", "is_lost"),
    [
        ("[8, 4, 4, 1]", "tf.nn.relu(y + 1).get_shape().as_list()[0]", True),
        ("[n, 4, 4, 1]", "tf.ones(y.shape)", True),
        ("[8, 4, 4, 1]", "y.shape[1:], y.get_shape()[-1], print(y.shape), tf.shape(y)", False),
        ("tf.stack([tf.shape(x)[0], 4, 4, 1])", "y.get_shape()", False),
    ],
)
def test_the_batch_size_of_a_transposed_convolution(shape, use, is_lost):
    call = f"tf.nn.conv2d_transpose(x, w, {shape}, 2)"
    after = fixed(f"{TF}{SESSION}y = {call}\n{use}\n")
    assert (f"y = tf.reshape({call}, {shape})" if is_lost else f"y = {call}") in after


KERAS = TF + "from keras import backend as K\n"


@pytest.mark.parametrize(
    ("boilerplate", "native"),
    [
        ("K.set_session(tf.Session())\n", ""),
        (
            """
            options = tf.ConfigProto(intra_op_parallelism_threads=1, device_count={"GPU": 0})
            K.set_session(tf.Session(graph=tf.get_default_graph(), config=options))
            """,
            """
            tf.config.threading.set_intra_op_parallelism_threads(1)
            tf.config.set_visible_devices([], "GPU")
            """,
        ),
        (
            """
            gpus = tf.GPUOptions(allow_growth=True)
            sess = tf.Session(config=tf.ConfigProto(gpu_options=gpus))
            K.tensorflow_backend.set_session(sess)
            """,
            """
            for gpu in tf.config.list_physical_devices("GPU"):
                tf.config.experimental.set_memory_growth(gpu, True)
            """,
        ),
    ],
)
def test_session_boilerplate_for_keras_becomes_native(boilerplate, native):
    assert fixed(KERAS + source(boilerplate) + FIT) == TF + source(native) + FIT


@pytest.mark.parametrize(
    ("setting", "grade"),
    [
        ("config.gpu_options.per_process_gpu_memory_fraction = 0.3", "unsafe"),
        ("tf.ones(1)\nconfig.gpu_options.allow_growth = True", "unsafe"),
        ("config.graph_options.infer_shapes = True", None),
        ("if small:\n    config.gpu_options.allow_growth = True", None),
        ("print(config)", None),
    ],
)
def test_options_without_a_plain_counterpart_are_not_fixed_safely(setting, grade):
    program = f"config = tf.ConfigProto()\n{setting}\nK.set_session(tf.Session(config=config))\n"
    assert ("session-options", grade) in findings(KERAS + program + FIT)


def test_upgraded_session_code_that_was_never_switched_keeps_its_old_meanings():
    program = """
        import tensorflow as tf
        a = tf.constant(2.0)
        def main(_):
            with tf.compat.v1.Session() as sess:
                sess.run(tf.image.resize(a, size) + 1)
                tf.summary.scalar("a", a)
        """
    after = fixed(program)
    assert SWITCH in after
    assert "tf.compat.v1.image.resize(" in after
    assert "tf.compat.v1.summary.scalar(" in after


def test_scripts_that_need_a_switch_for_one_cause_share_a_finding():
    files = dict.fromkeys(["a.py", "b.py"], "import net\n")
    files |= {"net.py": LAYER, "eager.py": TF + "import net\ntf.enable_eager_execution()\n"}
    assert findings(files).count(("graph-mode", "safe")) == 1


FOR_BOTH_MODES = """
    import tensorflow as tf
    def batches(dataset):
        if tf.executing_eagerly():
            return iter(dataset)
        return tf.compat.v1.data.make_initializable_iterator(dataset)
    x = tf.ones(2) if tf.executing_eagerly() else tf.compat.v1.placeholder(tf.float32)
    batches(tf.data.Dataset.range(2))
"""


def test_code_for_both_modes_is_not_reported():
    assert findings(FOR_BOTH_MODES, "--from", "2.15") == []


def test_a_library_on_top_of_graph_code_is_graph_code_too():
    head = "import tensorflow as tf\n"
    files = {
        "common.py": head + "def f():\n    tf.keras.layers.Dense(2), tf.get_variable('w', [])\n",
        "spare.py": head
        + "import common\ndef g(x):\n    tf.layers.dense(tf.get_variable('v'), 2)\n",
        "train.py": head + "import common\ntf.Session().run(common.f())\n",
    }
    assert all(fix for _, fix in findings(files))
