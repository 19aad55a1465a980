import pytest
from programs import EAGER, fixed_eager
from workspace import findings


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
    assert fixed_eager(before) == now


def test_a_block_with_session_code_too_is_reported():
    text = "with tf.Graph().as_default():\n    x = tf.compat.v1.placeholder('float')\n"
    assert findings(EAGER + text + "    model.predict(y)\n") == [("keras-in-graph", None)]


@pytest.mark.parametrize(
    "text",
    [
        "with tf.Graph().as_default():\n    tf.graph_util.import_graph_def(saved)\nmodel.fit(x)\n",
        "with writer.as_default():\n    model.fit(x)\n",
        "with requests.Session() as web:\n    model.fit(web.get(url))\n",
    ],
)
def test_other_blocks_are_left(text):
    assert findings(EAGER + text) == []
