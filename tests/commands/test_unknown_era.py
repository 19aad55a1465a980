"""An era that is not settled is never acted on, and never passed over."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace import Workspace

from codemods.engine import checks
from codemods.project.queries import current_query

TF = "import tensorflow as tf\n"
GATE = TF + 'gate = tf.keras.layers.Activation("hard_sigmoid")\n'
PENALTY = TF + "penalty = tf.keras.regularizers.l1_l2(l1=0.1)\n"
DROPOUT = TF + "def drop(x):\n    return tf.nn.dropout(x, 0.1)\n"
LOG = TF + "def log(x):\n    return tf.log(x)\n"
SYMBOLIC = TF + "x = tf.keras.Input((1,))\nnet = tf.keras.Model(x, tf.multiply(x, 2.0))\n"
KERAS3 = "import keras\ny = keras.ops.ones(2)\n"
OLD, NEW = (
    {"requirements.txt": "tensorflow==2.15.1\n"},
    {"requirements.txt": "tensorflow==2.22.0\n"},
)
RECORD = ".tfmod-eras.json"


def found(workspace, *words):
    return [(f["path"], f["rule"], f["fix"]) for f in workspace.report(*words)["findings"]]


def test_one_finding_lists_what_depends_on_the_era_and_the_line_that_settles_it(workspace):
    (finding,) = workspace.write({"a.py": GATE, "b/c.py": PENALTY}).report()["findings"]
    assert "hard-sigmoid (a.py:2), l1-l2-default (b/c.py:2)" in finding["message"]
    assert '[tool.tfmod] in pyproject.toml, as in from = "2.15"' in finding["message"]
    assert (workspace.run("fix", "--unsafe").exit_code, workspace.read("a.py")) == (1, GATE)
    workspace.write({"pyproject.toml": '[tool.tfmod]\nfrom = "2.15"\n'})
    assert [rule for _, rule, _ in found(workspace)] == ["hard-sigmoid", "l1-l2-default"]


def test_a_folder_with_its_own_pins_gets_its_own_finding(workspace):
    workspace.write({"a.py": GATE, "b/c.py": GATE, "b/requirements.txt": "tensorflow>=2.1"})
    messages = [finding["message"] for finding in workspace.report()["findings"]]
    assert ["b/pyproject.toml" in message for message in messages] == [False, True]


@pytest.mark.parametrize("form", ["text", "json", "github", "sarif", "gitlab"])
def test_every_format_has_it_once_also_from_the_cache(workspace, form):
    workspace.write({"a.py": GATE, "b.py": PENALTY})
    for result in (workspace.run("check", "--format", form) for _ in range(2)):
        assert (result.exit_code, result.stdout.count("l1-l2-default (b.py:2)")) == (1, 1)


def test_code_that_means_the_same_in_every_era_is_quiet(workspace):
    assert found(workspace.write(TF + "tf.keras.layers.Dense(3)(tf.ones((1, 2)))\n")) == []


@pytest.mark.parametrize("rule", ["unknown-era", "hard-sigmoid"])
def test_it_can_be_ignored_by_either_name(workspace, rule):
    assert found(workspace.write(GATE), "--select", rule) == [("main.py", "unknown-era", None)]
    assert found(workspace, "--ignore", rule) == found(workspace, "--select", "lstm-cell") == []
    report = workspace.write(f"{GATE.rstrip()}  # tfmod: ignore[{rule}]\n").report()
    assert report == {"findings": [], "notes": []}


def test_a_baseline_knows_each_place(workspace):
    baseline = ("--baseline", "known.json")
    assert found(workspace.write({"b.py": GATE, "c.py": GATE}), *baseline, "--write-baseline") == []
    (finding,) = workspace.write({"d.py": PENALTY}).report(*baseline)["findings"]
    assert (finding["path"], "hard-sigmoid" in finding["message"]) == ("d.py", False)


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": DROPOUT, "archive/old.py": LOG},
        {"main.py": DROPOUT, "util.py": "import main\n" + LOG},
        {"main.py": DROPOUT, "util.py": "import main\n" + LOG, **NEW},
        {"main.py": DROPOUT + LOG, **NEW},
        {"main.py": DROPOUT + LOG + KERAS3},
        {
            "main.py": DROPOUT,
            "util.py": "import main\n" + KERAS3,
            "requirements.txt": "tensorflow<2",
        },
    ],
)
def test_a_borrowed_or_contradicted_era_gives_only_unsafe_fixes(workspace, files):
    assert "dropout(x, 0.1)" in workspace.write(files).fix().read()
    assert ("main.py", "dropout-keep-prob", "unsafe") in found(workspace)
    printed = workspace.run("fix", "--unsafe").stdout
    assert "assumed that the code was written for TensorFlow 1" in printed
    assert "rate=0.9" in workspace.read()


def test_a_fix_that_suits_every_era_stays_safe(workspace):
    assert found(workspace.write({"main.py": LOG, **NEW})) == [("main.py", "moved-name", "safe")]


def test_keras_3_in_another_file_does_not_clear_this_one(workspace):
    assert found(workspace.write({"a.py": GATE, "b.py": KERAS3})) == [("a.py", "unknown-era", None)]


@pytest.fixture
def readings(monkeypatch):
    """Each file, with each reading of its era under which a check was run."""
    seen, run = set(), checks._run

    def noting(module, *more):
        seen.add((module.path.name, current_query().reading))
        return run(module, *more)

    monkeypatch.setattr(checks, "_run", noting)
    return seen


def test_a_settled_file_is_checked_once(workspace, readings):
    workspace.write(
        {"a.py": GATE, "b/b.py": GATE, "b/requirements.txt": "tensorflow==2.4"}
    ).report()
    checked = [name for name, _ in readings]
    assert checked.count("b.py") == 1 < checked.count("a.py")


PROJECTS = [
    {"a.py": SYMBOLIC, "b.py": "import a\n" + GATE, "c.py": PENALTY, **OLD},
    {"a.py": LOG, "b.py": "import a\n" + DROPOUT, "c.py": GATE},
    {"a.py": SYMBOLIC, "b.py": "import a\n" + GATE, "c.py": TF},
    {"a.py": LOG, "b.py": "import a\n" + DROPOUT + LOG, "c.py": "import b\n" + DROPOUT, **NEW},
]


@settings(max_examples=16)
@given(
    st.sampled_from(PROJECTS),
    st.permutations(["a.py", "b.py", "c.py"]),
    st.sets(st.sampled_from(["--unsafe", "--update-pins"])),
)
def test_fixing_file_by_file_ends_where_fixing_all_does(tmp_path_factory, files, order, flags):
    whole, parts = (Workspace(tmp_path_factory.mktemp("p")).write(files) for _ in range(2))
    whole.run("fix", *flags)
    for name in order:
        parts.run("fix", *flags, name, *{"requirements.txt"} & files.keys())
    assert [parts.read(name) for name in files] == [whole.read(name) for name in files]
    assert found(parts) == found(whole)


def test_fixing_one_file_edits_no_other(workspace):
    workspace.write(PROJECTS[0]).fix("a.py")
    assert workspace.read("b.py") == PROJECTS[0]["b.py"]
    assert found(workspace, "b.py") == [("b.py", "hard-sigmoid", "safe")]


@pytest.mark.parametrize("stale", [OLD, {"pyproject.toml": '[tool.tfmod]\nfrom = "2.15"\n'}])
def test_code_written_after_a_finished_migration_is_todays(workspace, stale):
    workspace.write({"main.py": GATE, **stale}).fix()
    workspace.write({"new.py": GATE + PENALTY})
    assert found(workspace) == []
    assert len(found(workspace, "--from", "2.15")) == 2


def test_what_is_added_to_a_fixed_file_is_in_doubt_until_the_old_pin_goes(workspace):
    added = workspace.write({"main.py": GATE, **OLD}).fix().read() + PENALTY
    assert found(workspace.write(added)) == [("main.py", "unknown-era", None)]
    assert workspace.fix("--unsafe").read() == added
    assert found(workspace) == [("main.py", "unknown-era", None)]
    assert found(workspace.write({"requirements.txt": "tensorflow==2.22.0\n"})) == []


def test_an_edit_that_means_the_same_in_every_era_leaves_a_fixed_file_quiet(workspace):
    fixed = workspace.write({"main.py": GATE + PENALTY, **OLD}).fix().read()
    assert found(workspace.write(f"# Copyright Example\n{fixed}print(1)\n")) == []


def test_a_finish_spends_a_comment(workspace):
    workspace.write(f"# tfmod: from 2.15\n{GATE}").fix()
    assert found(workspace.write(workspace.read() + PENALTY)) == []


def test_putting_one_file_back_reopens_only_that_file(workspace):
    workspace.write({"a.py": GATE, "b.py": PENALTY, **OLD}).fix()
    assert [path for path, _, _ in found(workspace.write({"a.py": GATE, "c.py": GATE}))] == ["a.py"]


def test_a_migration_finished_by_hand_is_recorded_by_the_next_fix(workspace):
    workspace.write({"main.py": GATE + "tf.keras.layers.LocallyConnected1D(1, 1)\n", **OLD}).fix()
    assert found(workspace)
    lines = workspace.read().splitlines(keepends=True)
    workspace.write("".join(line for line in lines if "Locally" not in line)).fix()
    assert found(workspace.write({"new.py": GATE})) == []


def test_what_a_partial_fix_wrote_is_no_evidence(workspace):
    wired = "import keras, tensorflow as tf\ny = tf.exp(keras.Input((2,)))\n"
    left = "from keras.layers import LocallyConnected1D\nLocallyConnected1D(1, 1)\n"
    workspace.write({"a.py": wired, "b.py": left, "requirements.txt": "tensorflow>=2.2"})
    assert "keras.ops.exp" in workspace.fix("--unsafe").read("a.py")
    assert "2.16 or later" not in workspace.run("check").stdout


def test_undoing_the_fixes_undoes_the_finish(workspace):
    workspace.write({"main.py": GATE, **OLD}).fix().write(GATE)
    assert found(workspace) == [("main.py", "hard-sigmoid", "safe")]


def test_a_run_that_left_rules_out_finishes_nothing(workspace):
    workspace.write({"a.py": GATE, "b.py": PENALTY, **OLD}).fix("--select", "hard-sigmoid")
    assert found(workspace) == [("b.py", "l1-l2-default", "safe")]


def test_a_finish_covers_neither_what_was_excluded_nor_old_code_that_comes_later(workspace):
    excluding = {"pyproject.toml": '[tool.tfmod]\nexclude = ["vendor"]\n'}
    workspace.write({"main.py": GATE, "vendor/v.py": GATE, **excluding, **OLD}).fix()
    later = {"got/g.py": GATE, "got/requirements.txt": "tensorflow==2.4.0", "pyproject.toml": ""}
    assert [path for path, _, _ in found(workspace.write(later))] == ["got/g.py", "vendor/v.py"]


def test_a_finish_covers_only_the_projects_that_were_read(workspace):
    packages = {f"{name}/{file}": GATE for name in "abc" for file in ("m.py", "setup.cfg")}
    workspace.write({".git/HEAD": "", **packages, **OLD}).fix("a", "b")
    workspace.write({"a/new.py": GATE})
    assert found(workspace) == [("c/m.py", "hard-sigmoid", "safe")]


def test_a_finish_at_the_top_ends_a_migration_begun_in_a_package(workspace):
    files = {f"a/{name}": text for name, text in PROJECTS[0].items()}
    workspace.write({**files, "a/setup.cfg": ""}).fix("a/a.py").fix()
    workspace.write({"a/new.py": PENALTY})
    assert found(workspace) == found(workspace, "a") == []


@pytest.mark.parametrize("words", [[], ["--stat"], ["--format", "html"]])
def test_diff_shows_the_record(workspace, words):
    assert RECORD in workspace.write({"main.py": GATE, **OLD}).run("diff", *words).stdout


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_the_record_is_never_written_through_a_link(workspace, tmp_path):
    (workspace.folder / RECORD).symlink_to(tmp_path / "elsewhere")
    result = workspace.write({"main.py": GATE, **OLD}).run("fix")
    assert (result.exit_code, (tmp_path / "elsewhere").exists()) == (2, False)


def test_no_record_is_written_where_none_is_needed(workspace):
    workspace.write({"main.py": GATE, **OLD}).fix("--update-pins")
    assert not (workspace.folder / RECORD).exists()


@pytest.mark.parametrize(
    "content",
    [
        "<<<<<<< HEAD",
        "[]",
        json.dumps({"format": 1, "files": {"main.py": {"from": "soon"}}}),
        json.dumps({"format": 1, "files": {}, "finished": {"spent": 3}}),
        json.dumps({"format": 2}),
    ],
)
def test_a_damaged_record_is_named(workspace, content):
    result = workspace.write({"main.py": GATE, RECORD: content}).run("check")
    assert (result.exit_code, RECORD in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "era", "surveys"),
    [
        ("tf.keras.layers.Dense(1, 'relu')", "2.0 to 2.15", 1),
        ("tf.nn.dropout(x, 0.1)", "1.13 to 2.15", 2),
    ],
)
def test_only_an_era_that_answers_otherwise_is_tried(workspace, readings, text, era, surveys):
    workspace.write(f"# tfmod: from {era}\nimport tensorflow as tf\n{text}\n").report("--no-cache")
    assert len(readings) == surveys
