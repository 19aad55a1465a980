"""Exit statuses, messages for bad input, and the settings."""

import subprocess
import sys
from pathlib import Path

import pytest
from workspace import findings

from codemods.edits import code, replace
from codemods.engine import dispatch
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule

LEGACY = "import tensorflow as tf\ny = tf.log(x)\n"
CLI = Path(__file__).parents[2] / "cli.py"


def test_exit_statuses(workspace):
    workspace.write(LEGACY)
    statuses = [workspace.run(command).exit_code for command in ["check", "diff", "fix"] * 2]
    assert statuses == [1, 1, 0, 0, 0, 0]
    assert workspace.write("import tensorflow as tf\ntf.nonsense").run("fix").exit_code == 1


def test_a_finding_shows_place_line_cause_and_next_step(workspace):
    assert workspace.write(LEGACY).run("check").stdout == (
        "main.py:2:5: moved-name: tensorflow.log has moved\n"
        "    y = tf.log(x)\n"
        "        ^^^^^^\n"
        "  next: use tensorflow.math.log\n"
        "  `tfmod fix` does this\n\n"
        "Written for TensorFlow 1.15 or earlier, going by tensorflow.log in main.py.\n"
        "1 finding: `tfmod fix` settles 1.\n"
        "Next: tfmod fix\n"
    )


@pytest.mark.parametrize(
    ("words", "config", "message"),
    [
        (["check", "nowhere"], "", "nowhere: no such file"),
        (["explain", "moved-nam"], "", "did you mean moved-name?"),
        (["fix", "--select", "moved-name,nope"], "", "no rule named 'nope'"),
        (["diff", "--from", "two"], "", "'two' is not a TensorFlow version"),
        (["check", "--write-baseline"], "", "needs --baseline"),
        (["check"], "exlude = []", "no key 'exlude'; did you mean exclude?"),
        (
            ["check"],
            "ignore = ['moved_name']",
            "pyproject.toml: there is no rule named 'moved_name'",
        ),
        (["check"], "from = 2.10", "must be a string"),
        (["check"], "select = 'a'", "must be a list"),
        (["check"], "select = [", "pyproject.toml: Invalid"),
    ],
)
def test_bad_input_is_named(workspace, words, config, message):
    result = workspace.write({"pyproject.toml": f"[tool.tfmod]\n{config}\n"}).run(*words)
    assert (result.exit_code, message in result.stderr, result.stdout) == (2, True, "")


def test_settings_come_from_pyproject_and_options_override_them(workspace):
    config = b'\xef\xbb\xbf[tool.tfmod]\r\nfrom = "1.12"\r\nignore = ["moved-name"]\r\n'
    workspace.write({"main.py": LEGACY, "pyproject.toml": config})
    assert workspace.run("check").exit_code == 0
    assert "TensorFlow 1.12," in workspace.run("check").stdout
    assert "TensorFlow 1.14," in workspace.run("check", "--from", "1.14.0").stdout
    assert workspace.run("check", "--select", "moved-name").exit_code == 1


@pytest.mark.parametrize(
    "fault",
    [
        lambda node: 1 / 0,
        lambda node: Fix(replace(node, code("("))),
        lambda node: Fix(replace(node, "tf.exp")),
    ],
)
def test_a_faulty_rule_is_named_and_its_file_stays(workspace, monkeypatch, fault):
    rule = Rule("faulty", "")

    @rule.on_reference("tensorflow.exp")
    def check(reference: Reference):
        yield Finding(reference.node, "", fault(reference.node))

    real, wanted = dispatch._for, ("reference", dispatch.canonical("tensorflow.exp"))
    monkeypatch.setattr(dispatch, "_for", lambda *key: real(*key) + rule.triggers * (key == wanted))
    result = workspace.write({"main.py": LEGACY, "bad.py": f"{LEGACY}tf.exp\n"}).run("fix")
    assert result.exit_code == 2
    assert "rule faulty failed on bad.py" in result.stderr
    assert (workspace.read("bad.py"), "math.log" in workspace.read()) == (f"{LEGACY}tf.exp\n", True)


@pytest.mark.parametrize(
    "guarded",
    [
        "try:\n    y = tf.log(x)\nexcept AttributeError:\n    y = tf.math.log(x)",
        "try:\n    y = tf.math.log(x)\nexcept Exception:\n    y = tf.log(x)",
        "try:\n    y = tf.reduce_sum(x, keep_dims=1)\nexcept TypeError:\n    y = tf.reduce_sum(x)",
        "try:\n    from keras.engine import Layer\nexcept ImportError:\n  from keras import Layer",
        "if tf.__version__ >= '2.0.0':\n    y = 1\nelse:\n    y = tf.log(x)",
        "OLD = int(tf.__version__.split('.')[0]) < 2\nif OLD:\n    y = tf.log(x)",
        "y = tf.log(x) if hasattr(tf, 'log') else x",
        "o = tf.keras.Model()\ny = o.updates if hasattr(o, 'updates') else []",
        "tf.gfile = tf.io.gfile\ntf.gfile.exists(x)",
        "tf.model = tf.keras.Sequential()\ntf.model.summary()",
        "if 'log' in dir(tf):\n    y = tf.log(x)",
    ],
)
def test_working_fallbacks_are_left_alone(guarded):
    assert findings(f"import tensorflow as tf\n{guarded}") == []


@pytest.mark.parametrize(
    "unguarded",
    [
        "try:\n    y = tf.log(x)\nexcept AttributeError:\n    y = tf.log1p(x)",
        "try:\n    y = tf.log(x)\nexcept Exception as error:\n    print(error)",
        "try:\n    y = tf.log(x)\nexcept ValueError:\n    y = tf.zeros(1)",
        "if tf.__version__ > '1.4':\n    y = tf.log(x)",
    ],
)
def test_guards_that_do_not_help_hide_nothing(unguarded):
    assert findings(f"import tensorflow as tf\n{unguarded}") == [("moved-name", "safe")]


def test_tensorflow_is_never_imported_and_a_closed_pipe_ends_quietly(workspace):
    workspace.write(LEGACY + "tf.log(x)\n" * 3000)
    command = [sys.executable, "-X", "importtime", CLI, "check"]
    with (workspace.folder / "errors").open("w") as errors:
        child = subprocess.Popen(
            command, cwd=workspace.folder, stdout=subprocess.PIPE, stderr=errors
        )
        child.stdout.close()
        child.wait()
    lines = workspace.read("errors").splitlines()
    assert all(line.startswith("import time:") for line in lines)
    assert not {line.rpartition("|")[2].strip() for line in lines} & {
        "tensorflow",
        "keras",
        "libcst",
    }
