"""Habits of TensorFlow 1 in programs that now run eagerly."""

import pytest
from workspace import findings, fixed, source

HEAD = "import keras\nimport tensorflow as tf\nmodel = keras.Sequential()\n"
TF1 = ("--from", "1.15")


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
