"""The text of `check` and `fix`: by rule, the most pressing first, and the next command last."""

import re
import shlex
import tempfile

from hypothesis import given, settings
from hypothesis import strategies as st
from workspace import Workspace

HEAD = "import tensorflow as tf\n"


def test_what_stops_a_start_comes_first_and_one_cause_is_one_entry(workspace):
    code = "x = tf.keras.regularizers.l1_l2(0.1)\ndef f():\n    return tf.nonsense\n"
    workspace.write(HEAD + code + "tf.log(1)\n" * 40 + "tf.ceil(1)\n")
    output = workspace.run("check", "--from", "1.15").stdout
    order = re.findall(r"(?m)^main.py:\d+:\d+: ([\w-]+):", output)
    assert order == ["moved-name", "missing-name", "l1-l2-default"]
    assert "  also at main.py:6:1, main.py:7:1, main.py:8:1 and 36 more\n" in output
    assert "  main.py:45:1: tensorflow.ceil has moved; use tensorflow.math.ceil\n" in output
    assert "`tfmod check --format full --from 1.15` lists every place." in output
    full = workspace.run("check", "--format", "full", "--from", "1.15").stdout
    assert full.count("moved-name: ") == 41


def test_the_last_line_is_a_command_that_works_on_the_same_files(workspace):
    workspace.write({"-a b.py": HEAD + "tf.log(1)\n", "other.py": HEAD + "tf.log(1)\n"})
    last = workspace.run("check", "--keep", "predictions", "--", "-a b.py").stdout.splitlines()[-1]
    assert last == "Next: tfmod fix --keep predictions -- '-a b.py'"
    assert workspace.run(*shlex.split(last)[2:]).exit_code == 0
    assert ("math" in workspace.read("-a b.py"), "math" in workspace.read("other.py")) == (1, 0)


def test_the_next_command_follows_what_is_left(workspace):
    workspace.write({"main.py": HEAD + "tf.nonsense\n", "old.py": HEAD + "print 1\n"})
    assert workspace.run("fix").stdout.endswith("hold: tfmod fix --unsafe\n")
    assert workspace.run("fix", "--unsafe").stdout.endswith("above: tfmod check\n")


def test_convert_is_next_where_a_model_file_waits_for_it(workspace):
    workspace.write({"main.py": HEAD + "tf.keras.models.load_model('net' + input())\n"})
    (workspace.folder / "net_50").write_bytes(b"\x89HDF\r\n\x1a\nlayer_names")
    assert workspace.run("fix", "--from", "2.15").stdout.endswith("Next: tfmod convert\n")


def test_a_pin_is_quoted_whole(workspace):
    pins = '[tool.poetry.dependencies]\ntensorflow = "1.14.0"\n'
    workspace.write({"main.py": HEAD + "tf.log(1)\n", "pyproject.toml": pins})
    assert "going by tensorflow = 1.14.0 in pyproject.toml" in workspace.run("check").stdout


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["log", "ceil", "rsqrt", "erf", *"abcdefghijklm"]), max_size=60))
def test_every_finding_is_shown_or_counted(names):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder).write(HEAD + "".join(f"tf.{name}(1)\n" for name in names))
        output = workspace.run("check", "--from", "1.15").stdout
    counted = sum(map(int, re.findall(r"and (\d+) more", output)))
    assert len(re.findall(r"main.py:\d+:1", output)) + counted == len(names)
    assert ("--format full" in output) == bool(counted)
