import json

import pytest
from workspace import findings, fixed

from codemods.api.aliases import KERAS, is_class
from codemods.api.moves import _tables, current_name, rows, successor
from codemods.api.snapshot import LEGACY, TODAY

OLD = ("--from", "2.15")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "from keras.engine.topology import Layer\nLayer()",
            "from keras.layers import Layer\nLayer()",
        ),
        (
            "from keras.layers.rnn.gru import GRUCell as B\nB()",
            "from keras.layers import GRUCell as B\nB()",
        ),
        ("import keras\nkeras.layers.core.Dense(1)", "import keras\nkeras.layers.Dense(1)"),
        (
            "from keras import objectives\nobjectives.hinge",
            "from keras import losses as objectives\nobjectives.hinge",
        ),
        ("from keras.layers.core import *\nDense(1)", "from keras.layers import *\nDense(1)"),
        (
            "from keras.layers import *\nK.sum(Dense(1))",
            "from keras.layers import *\n"
            "from tensorflow.keras import backend as K\nK.sum(Dense(1))",
        ),
        (
            "from tensorflow.python.keras.layers import Dense, LSTMCell\nDense, LSTMCell",
            "from tensorflow.keras.layers import Dense, LSTMCell\nDense, LSTMCell",
        ),
        (
            "from tensorflow.python import keras\nkeras.layers.Dense(1)",
            "from tensorflow import keras\nkeras.layers.Dense(1)",
        ),
        (
            "import tensorflow.python.keras.backend as K\nK.sum(1)",
            "import tensorflow.keras.backend as K\nK.sum(1)",
        ),
        (
            "from tensorflow.compat.v1.keras import backend as K\nK.sum(1)",
            "from tensorflow.keras import backend as K\nK.sum(1)",
        ),
        (
            "import keras\nkeras.Model(input=a, output=b)",
            "import keras\nkeras.Model(inputs=a, outputs=b)",
        ),
        (
            "import keras\nkeras.layers.Dense(output_dim=1)",
            "import keras\nkeras.layers.Dense(units=1)",
        ),
        (
            "import keras\nkeras.layers.Dense(1, weights=None)",
            "import keras\nkeras.layers.Dense(1)",
        ),
        ("import keras, numpy as np\nnp.NINF ** 2", "import keras, numpy as np\n(-np.inf) ** 2"),
        (
            "import keras\nfrom numpy import Inf\nInf",
            "import keras\nfrom numpy import inf as Inf\nInf",
        ),
        (
            "import keras\nfrom numpy import float_\nfloat_",
            "import keras\nfrom numpy import float64 as float_\nfloat_",
        ),
        (
            "import keras, numpy\nnumpy.str.upper, numpy.e",
            "import keras, numpy\nstr.upper, numpy.e",
        ),
    ],
)
def test_fixes(before, after):
    assert fixed(before) == after


@pytest.mark.parametrize(
    "program",
    [
        "import keras\nkeras.Model(inputs=a, outputs=b, name='m').history",
        "import keras\nkeras.Model(a, b).outputs",
        "import keras\nkeras.layers.dot([a, b], axes=1, normalize=True)",
        "import keras\nkeras.layers.Embedding(1, 2, weights=[w])",
        "import keras\nkeras.layers.LeakyReLU(0.1), keras.layers.LeakyReLU(alpha=0.1)",
        "import keras\nkeras.layers.LSTM(1, implementation=2)",
        "import keras\nkeras.layers.InputLayer((3,), 2)",
        "import keras, numpy as np\nnp.bool, np.float32",
        "from tensorflow.python.keras.utils import conv_utils\nconv_utils.normalize_tuple",
    ],
)
def test_leaves_working_code_alone(program):
    assert findings(program, *OLD) == []


@pytest.mark.parametrize(
    "program",
    [
        "import tensorflow as tf\ntf.keras.losses.cosine_proximity",
        "from tensorflow.python.keras.layers.recurrent import DropoutRNNCellMixin as M\nM",
    ],
)
def test_reports_what_has_no_equal(program, workspace):
    workspace.write(program).fix()
    assert [entry["rule"] for entry in workspace.report()["findings"]] == ["missing-name"]


def test_a_keyword_is_followed_through_a_subclass():
    program = """
        import keras
        class Mine(keras.layers.Layer):
            def __init__(self, weights=None, **kwargs):
                super().__init__(**kwargs)
        Mine(weights=[1], dynamic=True)
    """
    assert findings(program) == [("missing-keyword", None)]


def test_a_shift_depends_on_the_era():
    program = "import keras\nkeras.Input((3,), None, 'image', 'int32')"
    assert fixed(program, *OLD).endswith("None, name='image', dtype='int32')")
    assert findings(program) == findings(program, "--from", "2.16") == []


def test_the_new_name_of_each_keyword_exists():
    for row in (row for table in _tables() for row in table.get("keywords", [])):
        for function in filter(KERAS.match, row["functions"]):
            # fit-generator applies the rows of `fit_generator` and its kin as it calls `fit`.
            signature = TODAY.get(current_name(function.removesuffix("_generator"))).signature
            wanted = set(row.get("changes", {}).values()) - {"", *row.get("accepted", ())}
            assert not wanted or any(map(signature.names, wanted)), function


RESOLVE = """
import importlib, json

def exists(name):
    parts = name.split(".")
    try:
        found = importlib.import_module(parts[0])
        for size, part in enumerate(parts[1:], 2):
            path = ".".join(parts[:size])
            found = getattr(found, part) if hasattr(found, part) else importlib.import_module(path)
    except (ImportError, AttributeError):
        return False
    return True

wanted = json.load(open("names.json"))
print("RESULT", json.dumps([name for name in wanted if exists(name) != wanted[name]]))
"""


@pytest.mark.tensorflow
def test_every_successor_exists_on_the_real_tensorflow(tensorflow, workspace):
    old = {name for snapshot in LEGACY for name in snapshot.symbols if TODAY.missing_part(name)}
    targets = {new for new in map(successor, old) if new and not is_class(new.rpartition(".")[0])}
    assert len(targets) > 500
    listed = {name: successor(name) for name in rows("moved")}
    assert [name for name, new in listed.items() if new is None] == []
    numpy = {new.lstrip("-$") for new in rows("numpy").values() if "$" in new}
    gone = [f"numpy.{name}" for name in [*rows("numpy"), *rows("numpy_advice")]]
    wanted = dict.fromkeys({*targets, *listed.values(), *numpy}, True) | dict.fromkeys(gone, False)
    workspace.write({"main.py": RESOLVE, "names.json": json.dumps(wanted)})
    assert tensorflow("today").result(workspace.folder) == []


def test_an_import_moves_although_one_of_its_names_has_left_keras():
    program = "import keras.backend as K\nK.sum(K.slice(x, start=a, size=b))\n"
    assert fixed(program).endswith("\nK.sum(tf.slice(x, begin=a, size=b))\n")


@pytest.mark.parametrize(("bound", "name"), [("keras", "keras"), ("keras as k", "k")])
def test_an_import_can_move_to_a_top_level_package(bound, name):
    use = f"{name}.metrics.mean_squared_error(a, b)\n"
    assert fixed(f"from tensorflow import {bound}\n{use}") == f"import {bound}\n{use}"


def test_a_name_in_a_branch_for_theano_does_not_hold_the_import_back():
    uses = "\nif K.backend() == 'theano':\n    x = K.T.arange(3)\nK.sum(x)\n"
    assert (
        fixed(f"import keras.backend as K{uses}") == f"import tensorflow.keras.backend as K{uses}"
    )


def test_no_new_import_hides_the_keras_of_tensorflow():
    old = "from tensorflow import keras\nkeras.backend.sum(keras.losses.mean_squared_error(a, b))\n"
    assert fixed(old) == old.replace("mean_squared_error", "MSE")


def test_an_import_stays_while_it_alone_has_a_name():
    new = fixed("from tensorflow.python.keras import backend as K\nK.sum(x)\nK.get_graph()\n")
    assert new.startswith("from tensorflow.python.keras import backend as K\n")
    assert new.endswith("keras.backend.sum(x)\nK.get_graph()\n")
    assert {rule for rule, _ in findings(new)} == {"missing-name"}


def test_reshape_takes_shape():
    assert fixed("import keras, numpy as np\nnp.reshape(a, newshape=b)").endswith("(a, shape=b)")


def test_tests_share_the_support_module_of_their_package(workspace):
    test = "import shop\nfrom keras.utils import generic_utils\ngeneric_utils.to_list(1)\n"
    workspace.write({"shop/__init__.py": "", "tests/a/test_a.py": test, "tests/b/b_test.py": test})
    assert "from shop import tf_legacy\n" in workspace.fix().read("tests/b/b_test.py")
    assert [p.parent.name for p in workspace.folder.rglob("tf_legacy.py")] == ["shop"]


def test_a_key_that_is_set_only_for_other_layers_is_no_finding():
    program = """
        import keras
        options = {}
        if takes_mask:
            options["mask"] = mask
        keras.layers.Conv1D(1, 1).call(x, **options)
    """
    assert findings(program, *OLD) == []


@pytest.mark.parametrize("root", ["keras", "keras.api.keras", "keras.python.keras"])
def test_contrib_keras_is_keras(root):
    after = fixed(f"from tensorflow.contrib.{root}.layers import Dense\nDense(1)")
    assert after == "from tensorflow.keras.layers import Dense\nDense(1)"


def test_a_name_that_the_project_adds_is_not_missing():
    head = "import tensorflow.compat.v1 as tf\n"
    keys = head + "tf.GraphKeys.INPUTS = 'inputs'\n"
    main = head + "import keys\nprint(tf.GraphKeys.INPUTS, tf.GraphKeys.TARGETS)\n"
    assert findings({"keys.py": keys, "main.py": main}) == [("missing-name", None)]


@pytest.mark.parametrize(
    "text",
    [
        "from keras.src import backend\nbackend.epsilon()\n",
        "from keras.src.backend import epsilon\nepsilon()\n",
        "import keras\nkeras.src.backend.epsilon()\n",
    ],
)
def test_a_private_name_of_keras_3_is_reported_and_not_moved(workspace, text):
    [found] = workspace.write(text).report("--from", "2.18")["findings"]
    assert (found["rule"], found["fix"]) == ("moved-name", None)
    assert "src" not in workspace.fix(*OLD).read()


@pytest.mark.parametrize(
    "choice",
    [
        "try: return tf.compat.v1.losses\n    except AttributeError: return tf.losses",
        'return tf.losses if tf.__version__ < "2" else tf.compat.v1.losses',
    ],
)
def test_a_module_that_only_a_fallback_gives_is_not_followed(choice):
    uses = "losses().add_loss(x)\nlosses().mean_squared_error(a, b, weights=w)\n"
    assert findings(f"import tensorflow as tf\ndef losses():\n    {choice}\n{uses}", *OLD) == []
