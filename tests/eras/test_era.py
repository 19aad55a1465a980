import pytest

TF = "import tensorflow as tf\n"


@pytest.mark.parametrize(
    ("files", "era"),
    [
        (TF + "tf.placeholder(tf.float32)", "TensorFlow 1.15 or earlier"),
        (TF + "tf.reduce_sum(x, keep_dims=True)", "TensorFlow 1.15 or earlier"),
        (TF + "tf.keras.optimizers.legacy.Adam()", "TensorFlow 2.5 to 2.15"),
        (TF + "tf.keras.optimizers.Adam(lr=1)", "TensorFlow 2.10 or earlier"),
        (TF + "tf.keras.metrics.Mean().reset_states()", "TensorFlow 2.15 or earlier"),
        ("from keras import backend as K\nK.image_dim_ordering()", "TensorFlow 1.15 or earlier"),
        ("import keras\nkeras.Model(input=x, output=y)", "TensorFlow 1.15 or earlier"),
        ("import keras\nkeras.Sequential().fit(x, nb_epoch=2)", "TensorFlow 1.15 or earlier"),
        (
            TF + "from keras.engine import Model\nModel(input=tf.abs(x))",
            "TensorFlow 2.15 or earlier",
        ),
        (
            "from keras import backend as K\nK.binary_crossentropy(target=y, output=p)",
            "TensorFlow 2.15 or earlier",
        ),
        ("import keras\nkeras.ops.misspelt", "TensorFlow 2.16 or later"),
        ("# tfmod: from 2.3 to 2.5\n" + TF, "TensorFlow 2.3 to 2.5"),
        ({"main.py": TF, "requirements.txt": "tensorflow==2.5.0rc0"}, "TensorFlow 2.5"),
        ({"main.py": TF, "requirements.txt": "Keras==2.2.4"}, "TensorFlow 1.15 or earlier"),
        (
            {
                "a/main.py": TF,
                "a/requirements.txt": "tensorflow==2.8.1",
                "requirements.txt": "tensorflow==2.1",
            },
            "TensorFlow 2.8",
        ),
    ],
)
def test_the_era_is_inferred_and_printed(workspace, files, era):
    assert f"Written for {era}, going by" in workspace.write(files).run("check").stdout


@pytest.mark.parametrize(("also", "is_dated"), [("", False), ("import old\n", True)])
def test_a_file_for_one_version_does_not_date_the_others(workspace, also, is_dated):
    main = f"{TF}{also}if tf.__version__ < '2':\n    import old\ntf.keras.layers.LSTM(1)\n"
    report = workspace.write({"main.py": main, "old.py": TF + "tf.log(x)"}).report()
    assert any(entry["rule"] == "recurrent-defaults" for entry in report["findings"]) == is_dated


def test_code_after_a_return_for_newer_versions_is_no_evidence(workspace):
    program = (
        TF + "def log(x):\n    if tf.__version__ >= '2':\n        return x\n    return tf.log(x)"
    )
    assert "Written for" not in workspace.write(program).run("check").stdout


def test_a_working_fallback_is_no_evidence(workspace):
    fallback = TF + "try:\n    tf.log\nexcept AttributeError:\n    tf.math.log"
    assert workspace.write({"a.py": TF, "b.py": fallback}).run("check").stdout == "No findings.\n"


def test_a_finding_outlives_the_idiom_that_showed_its_era(workspace):
    workspace.write(
        "from keras.layers.core import Dense\nimport keras\nkeras.regularizers.l1_l2(**factors)\n"
    )
    before = {finding["rule"] for finding in workspace.report()["findings"] if not finding["fix"]}
    assert before
    assert {finding["rule"] for finding in workspace.fix().report()["findings"]} == before
    assert workspace.read().startswith("# tfmod: from 1.0 to 2.15\n")
