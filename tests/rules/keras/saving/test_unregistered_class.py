import json

import pytest
from workspace import findings, source

SAVE = source("""
    import tensorflow as tf
    from tensorflow import keras
    x = keras.Input((1,))
    y = keras.layers.Activation("hard_sigmoid")(tf.math.erfc(x))
    keras.Model(x, y).save("gate.keras")
""")
LOAD = source("""
    import numpy as np
    from tensorflow import keras
    model = keras.models.load_model("gate.keras")
    print("RESULT", model.predict(np.zeros((1, 1)), verbose=0).item())
""")
RUN = source("""
    import json, subprocess, sys
    for name in {names}:
        text = open(name).read()
        if name.endswith(".ipynb"):
            text = "\\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        subprocess.run([sys.executable, "-c", text], check=True)
""")
OLD = ("--from", "2.15")


def saved_as(name, text):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": text}
    return {name: json.dumps({"cells": [cell], "nbformat": 4}) if ".ipynb" in name else text}


@pytest.mark.tensorflow
@pytest.mark.parametrize("names", [["save.py", "load.ipynb"], ["save.ipynb", "load.py"]])
def test_scripts_and_notebooks_load_each_others_models(names, workspace, tensorflow):
    workspace.write(saved_as(names[0], SAVE) | saved_as(names[1], LOAD)).fix(*OLD)
    assert workspace.report(*OLD)["findings"] == []
    workspace.write(RUN.format(names=names))
    assert tensorflow("today").result(workspace.folder) == pytest.approx(0.7)


def test_a_model_saved_without_support_code_needs_none(workspace):
    plain = 'from tensorflow import keras\nkeras.Sequential().save("gate.keras")\n'
    files = {"other/save.py": SAVE.replace("gate", "other"), "save.py": plain, "load.py": LOAD}
    assert workspace.write(files).fix(*OLD).read("load.py") == LOAD


def test_a_notebook_without_support_code_is_left_alone():
    assert findings(saved_as("load.ipynb", LOAD), *OLD) == []


@pytest.mark.parametrize(
    ("load", "after"),
    [
        ('load_model("gate.keras")\nmodel.predict(x)', '("gate.keras", compile=False)'),
        ('load_model("gate.keras", compile=False)\nlog(model)', "compile=False)\nlog"),
        ('load_model("gate.keras")\nmodel.evaluate(x, y)', '{"Keras2RMSprop": Keras2RMSprop}'),
        ('load_model("gate.keras")\nlog(model)', '{"Keras2RMSprop": Keras2RMSprop}'),
    ],
)
def test_only_a_script_that_may_need_the_optimizer_imports_it(workspace, load, after):
    head = "from tensorflow import keras\nmodel = keras."
    save = head + 'Sequential()\nmodel.compile("rmsprop", "mse")\nmodel.save("gate.keras")\n'
    workspace.write({"save.py": save, "load.py": f"{head}models.{load}\n"}).fix("--from", "2.4")
    assert after in workspace.read("load.py")
