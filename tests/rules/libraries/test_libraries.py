import json

import pytest
from workspace import findings, fixed

from codemods.api.carried import shipped
from codemods.api.libraries import libraries, library_of
from codemods.api.moves import rows

TF = "import tensorflow as tf\n"
TFA = "import tensorflow_addons as tfa\n"
OLD = "--from", "1.15"


def test_each_stand_in_exists():
    names = [new for new in rows("replaced").values() if new.startswith("support.")]
    assert {name.removeprefix("support.") for name in names} <= shipped().keys()


def test_each_library_that_cannot_work_says_what_to_do():
    explained = filter(None, (library_of(name) for name in rows("broken") if "." not in name))
    assert {lib.package for lib in explained} == {
        p for p, lib in libraries().items() if not lib.works
    }
    assert all("; " in message for message in rows("broken").values() if message)


@pytest.mark.parametrize(
    "program",
    [
        TFA + "tfa.text.skip_gram_sample(a)",
        "from tensorflow_addons.seq2seq import BasicDecoder as Decoder\nDecoder(cell)",
        "from tensorflow_addons.layers import *\nCRF(3)",
        "import tensorflow_hub as hub\nhub.Module(url)",
        "from tensorflow_probability import layers\nlayers.DenseFlipout(2)",
        "import tensorflow_model_optimization as tfmot\ntfmot.sparsity.keras.strip_pruning(m)",
        "import tflearn\ntflearn.DNN(net)",
        "from transformers import (\n    BertTokenizer,\n    TFBertModel,\n)\nTFBertModel(config)",
        TF + "from sklearn.cross_validation import KFold\nKFold(10, 2)",
    ],
)
def test_a_use_that_fails_is_reported(program):
    assert findings(program) == [("broken-library", None)]


@pytest.mark.parametrize(
    "program",
    [
        "import tensorflow_hub as hub\nhub.load(url)",
        "import tensorflow_probability as tfp\ntfp.distributions.Normal(0, 1)",
        "import tensorflow_datasets as tfds\ntfds.load('mnist')",
        "import tensorflow_hub as hub, tf_keras\ntf_keras.Sequential([hub.KerasLayer(url)])",
        "from tf_keras import Model\nfrom tensorflow_hub import KerasLayer\nKerasLayer(url)",
        "import tf_keras as keras, tensorflow_probability as tfp\ntfp.layers.DenseFlipout(2)",
        "import keras_tuner\nkeras_tuner.Hyperband(build)",
        "import efficientnet.tfkeras as efn\nefn.EfficientNetB0()",
        TF + "from transformers import BertTokenizer\nBertTokenizer(path)",
        TF + "import yaml\nyaml.load(text, yaml.SafeLoader)",
        "import scipy.misc, yaml\nscipy.misc.imread(yaml.load(text))",
        TF
        + "try:\n    from sklearn.externals import joblib\nexcept ImportError:\n    import joblib",
        TF + "import collections.abc\ncollections.abc.Set.register, collections.Counter",
        TF + "try:\n    from collections.abc import Set\nexcept:\n    from collections import Set",
        TF + "try:\n    from collections import Set\nexcept:\n    from collections.abc import Set",
    ],
)
def test_what_works_or_is_no_tensorflow_project_is_quiet(program):
    assert findings(program) == []


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (TFA + "tfa.activations.gelu(x)", "activations.gelu(x, approximate=True)"),
        ("from tensorflow_addons.activations import gelu\nf(gelu)", "approximate_gelu"),
        (TFA + "tfa.layers.InstanceNormalization(axis=3)", "GroupNormalization(axis=3, groups=-1)"),
        ("from tensorflow_addons import optimizers\noptimizers.AdamW(0.1)", "AdamW(0.1)"),
        ("from tensorflow_hub import KerasLayer\nKerasLayer(url)", "import HubLayer"),
        ("from kerastuner.tuners import Hyperband\nHyperband(f)", "from keras_tuner.tuners import"),
        ("from keras_applications.vgg16 import VGG16\nVGG16()", "keras.applications.vgg16 import"),
        ("import efficientnet.keras as efn\nefn.EfficientNetB0()", "import tfkeras as efn"),
        ("import segmentation_models as sm\nsm.Unet()", 'environ["SM_FRAMEWORK"] = "tf.keras"'),
        ("import tf_slim as slim\nslim.batch_norm(slim.conv2d(x, 2, 3))", "batch_norm("),
        (TF + "from sklearn.externals import joblib\njoblib.load(f)", "\nimport joblib\n"),
        (TF + "import collections\ncollections.Iterator", "from collections.abc import Iterator"),
        (TF + "from collections import deque, Mapping\nMapping, deque", "abc import Mapping\n"),
        (TF + "tf.contrib.linalg.LinearOperatorTriL(x)", "tf.linalg.LinearOperatorLowerTriangular"),
        (TF + "import yaml\nyaml.load(f)", "yaml.load(f, Loader=yaml.FullLoader)"),
        (TF + "from scipy import misc\nmisc.imresize(x, 50)", "imresize(x, 50)"),
    ],
)
def test_a_replacement_takes_the_place_of_the_library(program, expected, workspace):
    after = workspace.write(program).fix("--from", "2.4").read()
    assert expected in after
    assert workspace.report()["findings"] == []
    assert not any(old in after for old in ("addons", "_hub", "tf_slim", "misc", "kerastuner"))


@pytest.mark.parametrize(
    "use",
    [
        TFA + "tfa.activations.mish(x)",
        "from scipy.misc import imread\nimread(path)",
        "import sklearn.cross_validation\nsklearn.cross_validation.train_test_split(x)",
    ],
)
def test_a_lost_library_shows_that_the_code_is_from_before_keras_3(use):
    assert "keras2_hard_sigmoid" in fixed(f"{TF}{use}\ntf.keras.activations.hard_sigmoid(x)")


def test_a_project_gets_only_the_parts_of_estimator_that_it_uses(workspace):
    workspace.write(TF + "tf.estimator.Estimator(model_fn).train(input_fn)").fix(*OLD)
    support = workspace.read("tf_legacy.py")
    assert "class Estimator" in support
    assert not any(part in support for part in ("TPU", "Exporter", "DNN", "import keras"))


@pytest.mark.parametrize(
    ("line", "is_reported"),
    [
        ("tf.contrib.tpu.TPUEstimator(model_fn, config=config)", True),
        ("tf.contrib.tpu.TPUEstimator(model_fn, use_tpu=True)", True),
        ("tf.contrib.tpu.TPUEstimator(model_fn, use_tpu=False)", False),
        ("tf.estimator.tpu.TPUEstimator(model_fn, use_tpu=tf.flags.FLAGS.use_tpu)", False),
        ("import os\nos.environ['TF_CONFIG'] = cluster\ntf.estimator.Estimator(model_fn)", True),
        ("tf.estimator.RunConfig(train_distribute=None)", False),
    ],
)
def test_a_tpu_or_a_cluster_stays_reported(line, is_reported, workspace):
    left = workspace.write(TF + line).fix(*OLD).report()["findings"]
    assert [finding["rule"] for finding in left] == ["distributed-estimator"] * is_reported


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("tf.estimator.DNNClassifier([2], columns)", "DNNClassifier([2], columns, version=2)"),
        ("from tensorflow.estimator import LinearRegressor as R\nR(columns)", "version=2"),
        ("tf.compat.v1.estimator.DNNClassifier([2], columns)", "DNNClassifier([2], columns)"),
        ("tf.estimator.DNNClassifier([2], columns, optimizer=make)", None),
        ("tf.estimator.DNNLinearCombinedRegressor(None, columns, 'RMSProp')", None),
        ("tf.estimator.LinearClassifier(**options)", None),
    ],
)
def test_a_canned_estimator_of_tensorflow_2_keeps_its_own_ways(use, expected, workspace):
    after = workspace.write(TF + use).fix("--from", "2.4").read()
    assert (expected or use) in after
    assert len(workspace.report("--from", "2.4")["findings"]) == (expected is None)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("grayscale=True", 'p, color_mode="grayscale"'),
        ("grayscale=False, target_size=s", "p, target_size=s"),
        ("grayscale=a or b", 'p, color_mode="grayscale" if a or b else "rgb"'),
        ("grayscale=g, color_mode=m", 'p, color_mode="grayscale" if g else m'),
        ('color_mode="rgb", grayscale=1', 'p, color_mode="grayscale"'),
    ],
)
def test_grayscale_becomes_a_mode(given, expected):
    program = f"from keras.preprocessing import image\nimage.load_img(p, {given})\n"
    assert fixed(program, *OLD).endswith(f"load_img({expected})\n")


@pytest.mark.parametrize(
    ("test", "is_run"),
    [
        ("K.backend() == 'theano'", False),
        ("backend == 'cntk'", False),
        ("K.backend() == 'theano' and flipped", False),
        ("K.backend() != 'theano'", True),
        ("K.backend() == 'theano' or flipped", True),
        ("name() == 'theano'", True),
    ],
)
def test_a_branch_for_a_lost_backend_never_runs(test, is_run):
    program = (
        f"import keras.backend as K\nbackend = K.backend()\nif {test}:\n    K.T.unbroadcast(3)\n"
    )
    assert findings(program, *OLD) == [("missing-name", None)] * is_run


@pytest.mark.parametrize(
    ("imported", "name"),
    [
        ("from keras.utils import layer_utils", "layer_utils.convert_all_kernels_in_model"),
        ("from keras.utils.layer_utils import convert_all_kernels_in_model as flip", "flip"),
        ("from keras.utils import convert_all_kernels_in_model", "convert_all_kernels_in_model"),
    ],
)
def test_an_import_that_only_theano_needed_no_longer_fails(imported, name, workspace):
    program = f"import keras.backend as K\n{imported}\nif K.backend() == 'theano':\n    {name}(m)\n"
    assert "keras.utils" not in workspace.write(program).fix(*OLD).read()
    assert workspace.report()["findings"] == []


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (
            "from tensorflow.python.ops import gen_nn_ops\ngen_nn_ops._relu_grad(a, b)",
            "\nrelu_grad(",
        ),
        (
            "from tensorflow.python.ops.gen_math_ops import _tanh_grad\n_tanh_grad(a, b)",
            " tanh_grad",
        ),
        ("from tensorflow.python.eager import context\ncontext.in_graph_mode()", "tf_legacy"),
        ("from tensorflow.python.training.tracking import base\nbase.Trackable", "trackable"),
        (
            "from tensorflow.contrib.tensorboard.plugins import projector as p\np.f()",
            "m tensorboard",
        ),
        (
            "def load():\n    import tensorflow\n    return tensorflow\n"
            "scope = load().contrib.compiler.jit.experimental_jit_scope",
            "xla.experimental.jit_scope",
        ),
    ],
)
def test_a_private_or_lost_name_goes_to_its_twin(program, expected, workspace):
    assert expected in workspace.write(program).fix("--unsafe", *OLD).read()
    assert workspace.report()["findings"] == []


@pytest.mark.parametrize(
    ("python", "cell", "kind"),
    [
        ("3.6.5", "model.add(\n", "notes"),
        ("3.6.5", "x.cuda(async=True)\n", "findings"),
        ("3.99.0", "model.add(\n", "findings"),
        (None, "model.add(\n", "findings"),
    ],
)
def test_a_cell_that_never_parsed_is_a_note(python, cell, kind):
    cells = [{"cell_type": "code", "source": [code]} for code in (TF, cell)]
    notebook = json.dumps({"cells": cells, "metadata": {"language_info": {"version": python}}})
    assert ("unreadable-file", None) in findings({"a.ipynb": notebook}, kind=kind)


@pytest.mark.parametrize(
    ("pins", "fails"), [("", True), ("numpy", True), ("numpy==1.19.5", True), ("numpy<2", False)]
)
def test_imgaug_needs_numpy_1(pins, fails):
    files = {"main.py": TF + "import imgaug as ia\nia.seed(1)", "requirements.txt": pins}
    assert findings(files) == [("broken-library", None)] * fails


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import Queue\nQueue.Queue()", "import queue as Queue\nQueue.Queue()"),
        ("from Queue import Empty\nEmpty", "from queue import Empty\nEmpty"),
        (
            "import os, cPickle as pickle\npickle.load(os)",
            "import os\nimport pickle\npickle.load(os)",
        ),
        ("try:\n    import Queue\nexcept ImportError:\n    import queue as Queue", None),
        ("import six\nif six.PY2:\n    import cPickle", None),
    ],
)
def test_a_module_of_python_2_is_renamed(old, new):
    assert fixed(TF + old, "--unsafe") == TF + (new or old)


def test_a_module_of_python_2_with_no_one_successor_is_reported():
    assert findings(TF + "from cStringIO import StringIO") == [("python-2", None)]
    assert findings({"main.py": TF + "import Queue", "Queue.py": "a = 1"}) == []
