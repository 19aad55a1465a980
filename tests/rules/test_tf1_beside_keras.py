"""Habits of TensorFlow 1 in programs that now run eagerly."""

import pytest
from workspace import findings, fixed, source

HEAD = "import keras\nimport tensorflow as tf\nmodel = keras.Sequential()\n"
TF1 = ("--from", "1.15")
PIN = "tensorflow<2"


def after(text, *words):
    return fixed(HEAD + source(text), *TF1, *words).partition("Sequential()\n")[2]


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("with tf.Graph().as_default(): model.fit(x)\n", "model.fit(x)\n"),
        (
            """
            with tf.Session() as sess:  # why: this
                # first
                keras.backend.set_session(sess)
                model.fit(x, '''a
                b''')
            """,
            "# why: this\n# first\nmodel.fit(x, '''a\n    b''')\n",
        ),
        (
            """
            sess, go = None, lambda: model.predict(x)
            graph = tf.get_default_graph()
            with lock, graph.as_default(), other:
                go()
            """,
            "sess, go = None, lambda: model.predict(x)\nwith lock, other:\n    go()\n",
        ),
        (
            """
            sess = tf.Session()
            keras.backend.set_session(sess)
            def serve():
                with sess.as_default():
                    with sess.graph.as_default():
                        keras.backend.set_session(sess)
                        return model.predict(x)
            app.run()
            """,
            "def serve():\n    return model.predict(x)\napp.run()\n",
        ),
    ],
)
def test_keras_leaves_the_block_of_a_graph(before, now):
    assert after(before) == now


def test_a_block_with_session_code_too_is_reported():
    text = "with tf.Graph().as_default():\n    x = tf.compat.v1.placeholder('float')\n"
    assert findings(HEAD + text + "    model.predict(y)\n") == [("keras-in-graph", None)]


@pytest.mark.parametrize(
    "text",
    [
        "with tf.Graph().as_default():\n    tf.graph_util.import_graph_def(saved)\nmodel.fit(x)\n",
        "with writer.as_default():\n    model.fit(x)\n",
        "with requests.Session() as web:\n    model.fit(web.get(url))\n",
        "step = tf.Variable(0)\ntable = numpy.zeros(2)\ntable[step] = 1\n",
        "slots = {id(v): 0 for v in model.weights}\nnames = set(v.name for v in model.weights)\n",
        "v = tf.Variable(0.0)\ntf.compat.v1.train.AdamOptimizer().apply_gradients([(g, v)])\n",
    ],
)
def test_look_alikes_are_left_alone(text):
    assert findings(HEAD + text) == []


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("set(model.weights + model.losses)", "VariableSet(model.weights + model.losses)"),
        ("{w for w in model.weights if w.name}", "VariableSet(w for w in model.weights if w.name)"),
        ("dict(zip(model.weights, rates))", "VariableDict(zip(model.weights, rates))"),
        ("v = tf.Variable(0)\nrates = {v: 1}", "rates = VariableDict([(v, 1)])"),
        ("slots = {}\nfor w in model.weights:\n    slots[w] = 0", "slots = VariableDict()"),
        ("seen = set()\nseen.add(model.weights[0])", "seen = VariableSet()"),
    ],
)
def test_a_container_of_variables_goes_by_identity(before, now):
    assert now in after(before + "\n")


def test_session_code_still_hashes_its_variables():
    text = "import tensorflow as tf\nv = tf.Variable(0)\ntf.Session().run(v, {v: 1})\n"
    assert "VariableDict" not in fixed(text)


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("tf.while_loop(go, step, [0])", "tf.compat.v1.while_loop(go, step, [0])"),
        ("tf.while_loop(go, step, [0, 1])", "tf.while_loop(go, step, [0, 1])"),
        ("tf.cond(c, lambda: [a], other)", "tf.compat.v1.cond(c, lambda: [a], other)"),
        ("tf.cond(c, lambda: a, other)", "tf.cond(c, lambda: a, other)"),
        ("tf.nn.embedding_lookup([a, b], i)", "tf.compat.v1.nn.embedding_lookup([a, b], i)"),
        ("tf.ones_initializer(tf.int32)", "tf.compat.v1.ones_initializer(tf.int32)"),
        ("getattr(tf.train, kind)", "getattr(tf.compat.v1.train, kind)"),
        ("getattr(tf, 'log')", "getattr(tf.compat.v1, 'log')"),
        ("getattr(tf, 'tanh'), getattr(tf.nn, k)", "getattr(tf, 'tanh'), getattr(tf.nn, k)"),
        ("type(x) != tf.Tensor", "not tf.is_symbolic_tensor(x)"),
        ("hasattr(tf, 'Session')", "hasattr(tf, 'Session')"),
        ("tf.summary.FileWriter(logs)", "tf_legacy.file_writer(logs)"),
        ("x.set_shape([n / 2 * 3, n // 2])", "x.set_shape([int(n / 2 * 3), n // 2])"),
        (
            "model.fit(d.as_numpy_iterator())",
            "model.fit((batch for batch in d.as_numpy_iterator()))",
        ),
    ],
)
def test_an_eager_program_keeps_the_old_meaning(before, now):
    assert after(f"{before}\nmodel.fit(x)\n") == f"{now}\nmodel.fit(x)\n"


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("graph.gradient_override_map({'Relu': 'Guided'})\nmodel.fit(x)", "mixed-execution"),
        ("tf.image.per_image_standardization(tf.io.decode_png(x)[::2])", "standardized-image"),
        ("keras.layers.RNN(tf.nn.RNNCellDropoutWrapper(cell))", "lstm-cell"),
        (
            """
            from tensorflow.compat.v1.nn.rnn_cell import GRUCell
            class Net(keras.Model):
                def call(self, x):
                    return tf.compat.v1.nn.dynamic_rnn(GRUCell(2), x)
            Net().fit(x)
            """,
            "lstm-cell",
        ),
        (
            "tf.data.Dataset.from_generator(rows, 'float32').map(lambda x: model(x))",
            "python-result",
        ),
    ],
)
def test_what_cannot_be_mended_is_reported(text, rule):
    assert (rule, None) in findings({"main.py": HEAD + source(text), "requirements.txt": PIN})


def test_a_model_from_another_library_needs_eager_execution_too():
    text = "import nets\ntf.compat.v1.disable_eager_execution()\nnets.Unet().fit(x, epochs=2)\n"
    assert findings(HEAD + text) == [("eager-loss", "safe")]


def test_a_name_that_the_project_adds_is_not_missing():
    head = "import tensorflow.compat.v1 as tf\n"
    keys = head + "tf.GraphKeys.INPUTS = 'inputs'\n"
    main = head + "import keys\nprint(tf.GraphKeys.INPUTS, tf.GraphKeys.TARGETS)\n"
    assert findings({"keys.py": keys, "main.py": main}) == [("missing-name", None)]


def test_a_library_on_top_of_graph_code_is_graph_code_too():
    head = "import tensorflow as tf\n"
    files = {
        "common.py": head + "def f():\n    tf.keras.layers.Dense(2), tf.get_variable('w', [])\n",
        "spare.py": head
        + "import common\ndef g(x):\n    tf.layers.dense(tf.get_variable('v'), 2)\n",
        "train.py": head + "import common\ntf.Session().run(common.f())\n",
    }
    assert all(fix for _, fix in findings(files))
