import pytest
from snippets import probed

from codemods.project.names import qualified, refers_to


@pytest.mark.parametrize(
    "program",
    [
        "import tensorflow\nprobe(tensorflow.nn.relu)",
        "import tensorflow as T\nprobe(T.nn.relu)",
        "import tensorflow.nn\nprobe(tensorflow.nn.relu)",
        "from tensorflow.nn import relu as r\nprobe(r)",
        "from tensorflow.nn import *\nprobe(relu)",
        "import tensorflow as tf\nnn = tf.nn\ndef f():\n  act = nn.relu\n  probe(act)",
        "def f():\n  import tensorflow as tf\n  probe(tf.nn.relu)",
        "import tensorflow as tf\nclass A:\n  tf = 1\n  def f(self):\n    probe(tf.nn.relu)",
        "import tensorflow as tf\ndef f(tf=probe(tf.nn.relu)): pass",
        {"main.py": "from b import *\nprobe(tf.nn.relu)", "b.py": "import tensorflow as tf"},
        {
            "main.py": "import pkg\nprobe(pkg.nn.relu)",
            "pkg/__init__.py": "from .backend import nn",
            "pkg/backend.py": "from tensorflow import nn",
        },
    ],
)
def test_names_resolve(program):
    assert qualified(probed(program)) == "tensorflow.nn.relu"


@pytest.mark.parametrize(
    "program",
    [
        "probe(tf.log)",
        "import tensorflow as tf\ndef f(tf):\n  probe(tf.log)",
        "import tensorflow as tf\n[probe(tf.log) for tf in xs]",
        "import tensorflow as tf\ntf = other()\nprobe(tf.log)",
        {"main.py": "import keras\nprobe(keras.SGD)", "keras.py": "class SGD: pass"},
        {"main.py": "from b import *\nprobe(tf.log)", "b.py": "__all__ = []\nimport keras as tf"},
        {"main.py": "from b import x\nprobe(x)", "b.py": "from main import x"},
    ],
)
def test_look_alikes_do_not(program):
    assert qualified(probed(program)) is None


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("tf.keras.layers.Convolution2D", "keras.layers.Conv2D"),
        ("keras.layers.core.Dense", "tensorflow.keras.layers.Dense"),
        ("tf.python.keras.models.Model", "keras.Model"),
        ("tf.metrics.Mean", "keras.metrics.Mean"),
        ("tf.parse_tensor", "tensorflow.io.parse_tensor"),
        ("tf.contrib.rnn.LSTMCell", "tensorflow.compat.v1.nn.rnn_cell.LSTMCell"),
        ("tf.compat.v1.data.Dataset.zip", "tensorflow.data.Dataset.zip"),
        ("tf.python.framework.ops.disable_eager_execution", "tensorflow.disable_eager_execution"),
    ],
)
def test_aliases_of_any_era_match(spelling, name):
    node = probed(f"import keras, tensorflow as tf\nprobe({spelling})")
    assert refers_to(node, name)
    assert not refers_to(node, "keras.layers.LSTMCell")
