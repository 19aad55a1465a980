"""Going forward from variables and metrics rules out the places that none comes to."""

import pytest
from snippets import probed

from codemods.infer.models.reach import may_reach

HEAD = "import keras, tensorflow as tf\n"


@pytest.mark.parametrize(
    ("given", "what", "reaches"),
    [
        ("tf.Variable(1.0)", "variables", True),
        ("tf.Variable(1.0) * 2", "variables", False),
        ("tf.Variable(1.0)", "weights", False),
        ("getattr(keras.layers.Dense(1), 'bias')", "weights", True),
        ("[keras.metrics.Mean()]", "metrics", True),
        ("keras.layers.Dense(1)", "metrics", False),
    ],
)
def test_it_goes_across_files(given, what, reaches):
    files = {
        "main.py": "def use(x):\n    probe(x)",
        "run.py": f"{HEAD}import main\nmain.use({given})",
    }
    assert may_reach(probed(files), what) == reaches
