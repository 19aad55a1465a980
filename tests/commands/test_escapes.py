"""Nothing in a user's files or their names reaches the terminal as a command."""

import sys

import pytest

ESCAPES = "\x1b]0;title\x07\x9b2J\u202e\x7f"
PROGRAM = f"""
import tensorflow as tf
tf.log("{ESCAPES}")
tf.keras.layers.Dense(1, **{{"{ESCAPES}": 1}}, W_constraint="{ESCAPES}")
tf.keras.Model().save("{ESCAPES}")
tf.gone  # tfmod: ignore[{ESCAPES}]
"""
COMMANDS = [
    *(f"check --format {form}" for form in ("text", "json", "github", "sarif", "gitlab")),
    *("diff --unsafe --stat", "diff --format html", "diff --unsafe --format html"),
    *("fix", "fix --unsafe", "fix --unsafe --interactive"),
    f"check {ESCAPES}",
    f"check --baseline {ESCAPES}.json",
    f"check --write-baseline --baseline {ESCAPES}.json",
]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids such names")


@pytest.mark.parametrize("command", COMMANDS, ids=ascii)
def test_output_is_printable(workspace, command):
    workspace.write({f"a{ESCAPES}/b{ESCAPES}.py": PROGRAM})
    workspace.write({f"{ESCAPES}requirements.txt": "tensorflow==1.15"})
    output = workspace.run(*command.split(" "), typed="y\n" * 9).output
    assert "title" in output
    assert output.replace("\n", "").isprintable()


def test_a_patch_quotes_names_as_git_does(workspace):
    workspace.write({"a\x9b.py": "import tensorflow as tf\ntf.log(1)\n"})
    assert workspace.run("diff").stdout.startswith('--- "a/a\\302\\233.py"\n')
