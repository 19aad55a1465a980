"""Suppressions, baselines and the formats for CI."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from workspace import Workspace, findings, fixed

HEAD = "import tensorflow as tf\n"


@pytest.mark.parametrize(
    "ignored",
    [
        "tf.log(1)  # tfmod: ignore[moved-name]",
        "tf.log(1)  # noqa # tfmod: ignore",
        "# tfmod: ignore[moved-name]\ntf.log(1)",
        "f(  # tfmod: ignore[moved-name]\n  tf.log(1),\n)",
        "f(\n  tf.log(1),\n)  # tfmod: ignore[moved-name]",
        "if tf.log(1):  # tfmod: ignore[moved-name]\n  pass",
    ],
)
def test_a_comment_covers_its_statement_only(ignored):
    program = f"{HEAD}{ignored}\ntf.ceil(1)\n"
    assert fixed(program) == program.replace("ceil", "math.ceil")
    assert findings(program, kind="notes") == []


@pytest.mark.parametrize(
    "elsewhere",
    [
        "x = '# tfmod: ignore'; tf.log(1)",
        "if a:  # tfmod: ignore\n  tf.log(1)",
        "tf.log(1)  # tfmod: ignore[missing-name]",
    ],
)
def test_other_comments_hide_nothing(elsewhere):
    assert findings(HEAD + elsewhere) == [("moved-name", "safe")]


def test_a_comment_above_all_code_covers_the_file(workspace):
    workspace.write(
        f'"""Doc."""\n# tfmod: ignore[moved-name, movd-name]\n{HEAD}tf.log(1)\ntf.ceil(1)'
    )
    report = workspace.report()
    assert report["findings"] == []
    assert [note["message"] for note in report["notes"]] == [
        "there is no rule named movd-name; did you mean moved-name?"
    ]


def test_a_baseline_survives_moved_lines_and_fails_on_new_findings(workspace):
    known = ("check", "--baseline", "known.json")
    workspace.write(f"{HEAD}tf.log(1)\n")
    assert workspace.run(*known).exit_code == 2
    assert workspace.run(*known, "--write-baseline").exit_code == 0
    assert workspace.write(f"{HEAD}\nif a:\n    tf.log(1)\n").run(*known).exit_code == 0
    workspace.write(f"{HEAD}tf.log(1)\ntf.log(1)\n")
    assert [finding["line"] for finding in workspace.report(*known[1:])["findings"]] == [3]


def test_version_1_of_the_baseline_opens(workspace):
    entry = '{"path": "main.py", "rule": "moved-name", "code": "tf.log(1)", "count": 1}'
    workspace.write(
        {"main.py": f"{HEAD}tf.log(1)", "b.json": f'{{"version": 1, "findings": [{entry}]}}'}
    )
    assert workspace.run("check", "--baseline", "b.json").exit_code == 0
    result = workspace.write({"b.json": '{"version": 2}'}).run("check", "--baseline", "b.json")
    assert (result.exit_code, "format version 2" in result.stderr) == (2, True)


@given(st.lists(st.sampled_from([*'{}[],:"1 ', '"version":1', '"findings"', '"count"', "null"])))
def test_no_baseline_crashes_tfmod(pieces):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder).write({"b.json": "".join(pieces)})
        assert workspace.run("check", "--baseline", "b.json").exit_code in (0, 2)


@given(
    st.lists(st.sampled_from([*"[],\n '", "# tfmod: ignore", "tf.log(1)", "if a:", "moved-name"]))
)
def test_no_comment_crashes_tfmod(pieces):
    with tempfile.TemporaryDirectory() as folder:
        assert Workspace(folder).write(HEAD + "".join(pieces)).run("fix").exit_code in (0, 1)


@pytest.fixture
def odd(workspace):
    return workspace.write({"a,b %.py": f"{HEAD}tf.log(1)  # \x1b[2J <script>\ntf.log(1)\n"})


def test_github(odd):
    assert odd.run("check", "--format", "github").stdout.splitlines()[0] == (
        "::error file=a%2Cb %25.py,line=2,col=1,title=tfmod (moved-name)"
        "::a,b %25.py:2:1: moved-name: tensorflow.log has moved; use tensorflow.math.log"
    )


@pytest.mark.skipif(not shutil.which("bash"), reason="the action runs in bash")
def test_the_action_takes_arguments_on_several_lines():
    action = (Path(__file__).parents[2] / "action.yml").read_text().splitlines()
    script = next(line for line in action if "read -r" in line) + '\nprintf "<%s>" "${words[@]}"'
    arguments = {"ARGS": "--from 2.4\n  src *\n"}
    done = subprocess.run([shutil.which("bash"), "-ec", script], env=arguments, capture_output=True)
    assert done.stdout == b"<--from><2.4><src><*>"


def test_gitlab(odd):
    first, second = json.loads(odd.run("check", "--format", "gitlab").stdout)
    assert first["location"] == {"path": "a,b %.py", "lines": {"begin": 2}}
    assert (first["check_name"], first["severity"]) == ("moved-name", "major")
    assert first["fingerprint"] != second["fingerprint"]


def test_sarif(odd):
    [run] = json.loads(odd.run("check", "--format", "sarif").stdout)["runs"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["moved-name"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2Cb%20%25.py"},
        "region": {"startLine": 2, "startColumn": 1},
    }


def test_the_users_text_stays_text(odd):
    assert "\x1b" not in odd.run("check").stdout
    page = odd.run("diff", "--format", "html").stdout
    assert "<script" not in page
    assert "&lt;script&gt;" in page
