import pytest
from snippets import module_from

from codemods.domain.graphs.graph_mode import needs_graph, trains_with_keras

TF = "import tensorflow.compat.v1 as tf\nfrom tensorflow import keras\n"
FIT = "model = keras.Sequential()\nmodel.fit(x, y)\n"


@pytest.mark.parametrize(
    "program",
    [
        "x = tf.placeholder(tf.float32)",
        "sess = tf.Session()\nsess.run(tf.constant(1))",
        "total = tf.constant(1) + 1\nwith tf.Session() as sess:\n    sess.run(total)",
        "total = tf.constant(1)\ntf.InteractiveSession()\ntotal.eval()",
        "def inputs():\n    return tf.sparse_placeholder(tf.float32)",
    ],
)
def test_session_code_needs_a_graph(program):
    assert needs_graph(module_from(TF + program).tree)


@pytest.mark.parametrize(
    "program",
    [
        "tf.disable_eager_execution()\n" + FIT,
        "tf.keras.backend.set_session(tf.Session(config=tf.ConfigProto()))\n" + FIT,
        "sess = tf.Session()\nsess.run(tf.global_variables_initializer())\n" + FIT,
        "sess = tf.InteractiveSession(config=config)\n" + FIT,
        "with tf.Graph().as_default():\n    x = tf.placeholder(tf.float32)",
        "with tf.Session() as sess:\n    sess.run(tf.constant(1))",
        "def build():\n    return tf.placeholder(tf.int32)\nwith graph.as_default():\n    build()",
        "tf.Session(graph=graph).run('out:0')",
    ],
)
def test_idle_sessions_and_own_graphs_need_no_switch(program):
    assert not needs_graph(module_from(TF + program).tree)


def test_scripts_that_share_a_module_are_separate_programs():
    files = {
        "main.py": TF + "import shared\n" + FIT,
        "other.py": TF + "import shared\nx = tf.placeholder(tf.float32)",
        "shared.py": "",
    }
    main = module_from(files)
    shared = main.project.module(main.path.with_name("shared.py"))
    assert (needs_graph(main.tree), trains_with_keras(main.tree)) == (False, True)
    assert (needs_graph(shared.tree), trains_with_keras(shared.tree)) == (True, True)


def test_another_librarys_fit_is_not_keras():
    program = TF + "from sklearn.svm import SVC\nSVC().fit(x, y)"
    assert not trains_with_keras(module_from(program).tree)
