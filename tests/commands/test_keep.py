"""`--keep predictions` passes over what changes only training, and nothing else."""

import pytest
from workspace import findings, fixed

PINS = {"requirements.txt": "tensorflow==1.15.0\nkeras==2.2.4\n"}
TRAINS = """
    from keras import layers, models, optimizers

    model = models.Sequential([layers.Dense(4), layers.BatchNormalization(), layers.LSTM(2)])
    model.compile(optimizers.RMSprop(lr=0.1), "mse")
    model.fit(x, y)
"""
KEEP = ("--keep", "predictions")
SETTING = '[tool.tfmod]\nkeep = "predictions"\n'
LEFT_IN = "2 training differences left in"


def test_predictions_are_still_kept_and_what_raises_is_still_fixed():
    result = fixed({"main.py": TRAINS, **PINS}, *KEEP)
    assert "layers.BatchNormalization()" in result
    assert "optimizers.RMSprop(learning_rate=0.1)" in result
    assert "recurrent_activation=tf_legacy.keras2_hard_sigmoid" in result


def test_the_commands_agree_on_what_is_left_in(workspace):
    workspace.write({"main.py": TRAINS, "pyproject.toml": SETTING, **PINS})
    for command in "check", "check", "diff", "fix", "check":
        result = workspace.run(command)
        assert LEFT_IN in result.output
    assert result.exit_code == 0
    left_in = [entry["rule"] for entry in workspace.report()["training_differences"]]
    assert left_in == ["moving-statistics", "legacy-optimizer"]


def test_what_was_left_in_is_found_again_by_default(workspace):
    workspace.write({"main.py": TRAINS, **PINS}).fix(*KEEP, "--update-pins")
    assert workspace.run("check", *KEEP).exit_code == 0
    found = [entry["rule"] for entry in workspace.report()["findings"]]
    assert found == ["moving-statistics", "legacy-optimizer"]


def test_each_file_takes_its_nearest_table_and_the_option_overrules_it(workspace):
    files = {"serve/main.py": TRAINS, "serve/pyproject.toml": SETTING, "train/main.py": TRAINS}
    workspace.write(files | PINS)
    assert {entry["path"] for entry in workspace.report()["training_differences"]} == {
        "serve/main.py"
    }
    assert "training_differences" not in workspace.report("--keep", "numbers")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("keras.optimizers.Nadam(0.1, schedule_decay=0.1)", "keras.optimizers.Nadam(0.1)"),
        ("keras.optimizers.legacy.RMSprop(0.1)", "keras.optimizers.RMSprop(0.1)"),
        ("keras.optimizers.rmsprop(0.1)", "keras.optimizers.RMSprop(0.1)"),
    ],
)
def test_what_a_training_rule_would_have_mended_in_passing_is_still_mended(old, new):
    files = {"main.py": f"import keras\nx = {old}\n", **PINS}
    assert fixed(files, *KEEP).endswith(f"x = {new}\n")


def test_an_argument_goes_together_with_the_legacy_namespace():
    code = "from tensorflow import keras\nkeras.optimizers.legacy.Nadam(0.1, schedule_decay=0.1)\n"
    assert fixed(code, "--from", "2.15", *KEEP).endswith("keras.optimizers.Nadam(0.1)\n")


def test_a_doubt_about_training_alone_is_no_finding(workspace):
    workspace.write("from tensorflow import keras\nx = keras.regularizers.l1_l2(0.1)\n")
    assert workspace.run("check").exit_code == 1
    assert workspace.run("check", *KEEP).exit_code == 0


def test_a_rule_about_training_still_reports_what_raises():
    code = "import keras\nx = keras.optimizers.SGD(0.1, clipnorm=1.0, clipvalue=1.0)\n"
    assert findings({"main.py": code, **PINS}, *KEEP) == [("optimizer-clipping", None)]


def test_another_value_is_refused(workspace):
    result = workspace.write({"main.py": "", "pyproject.toml": '[tool.tfmod]\nkeep = "all"'}).run(
        "check"
    )
    assert result.exit_code == 2
    assert 'must be "numbers" or "predictions"' in result.stderr


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("TimeDistributed(Lambda(lambda x: x / K.max(x)), input_shape=(3, 2))", "batch-statistics"),
        ("Sequential().compile('sgd', 'mse', metrics=['hinge'])", "hinge-labels"),
    ],
)
def test_a_rule_that_is_mostly_about_training_still_keeps_outputs_and_metrics(code, rule):
    imports = "from keras import Sequential, backend as K\nfrom keras.layers import *\n"
    assert (rule, "safe") in findings({"main.py": imports + code, **PINS}, *KEEP)


def test_a_loss_may_change_where_a_metric_may_not():
    code = "from keras import Sequential\nSequential().compile('sgd', 'hinge')\n"
    assert findings({"main.py": code, **PINS}) == [("hinge-labels", "safe")]
    assert findings({"main.py": code, **PINS}, *KEEP) == []


def test_a_note_about_outputs_stays():
    code = "import keras\nkeras.layers.Dot(1, normalize=True)\n"
    assert ("small-drift", None) in findings({"main.py": code, **PINS}, *KEEP, kind="notes")
