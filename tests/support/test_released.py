"""`released/` holds a support module that tfmod 0.1.0 wrote, and a model saved with its classes."""

from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")
MODULE = (RELEASED / "tf_legacy.txt").read_text(encoding="utf-8")
LOAD = """
import numpy as np
from tensorflow import keras

import tf_legacy
from tf_legacy import ExtendableModel, FusedGRUCell

assert tf_legacy.keras2_hard_sigmoid
model = keras.models.load_model("model.keras")
print("RESULT", model.predict(np.ones((1, 3, 2)), verbose=0).item())
"""
MORE = "from keras.layers.merge import _Merge\n\nBase = _Merge\n"


def test_it_needs_no_change(workspace):
    workspace.write({"main.py": LOAD, "tf_legacy.py": MODULE})
    assert workspace.run("diff").exit_code == 0


def test_it_is_extended_and_then_refuses_an_older_keras_first_of_all(workspace):
    workspace.write({"more.py": MORE, "tf_legacy.py": MODULE}).fix()
    extended = workspace.read("tf_legacy.py")
    lines = iter(extended.splitlines())
    assert all(line in lines for line in MODULE.splitlines())
    assert extended.index("_OLDEST_KERAS") < extended.index("@keras") < extended.index("Merge =")


@pytest.mark.tensorflow
@pytest.mark.parametrize("kept", [{"tf_legacy.py": MODULE}, {}], ids=["extended", "written anew"])
def test_the_model_still_loads(workspace, tensorflow, kept):
    model = (RELEASED / "model.keras").read_bytes()
    workspace.write({"main.py": LOAD, "more.py": MORE, "model.keras": model, **kept}).fix()
    assert tensorflow("today").result(workspace.folder) == pytest.approx(0.4384581744670868)
