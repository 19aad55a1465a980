"""Each file takes the nearest [tool.tfmod], whichever path was named first."""

import json

import pytest

DROPOUT = "import tensorflow as tf\n\ndef drop(x):\n    return tf.nn.dropout(x, 0.1)\n"
LOG = "import tensorflow as tf\ntf.log(1.0)\n"


def table(*lines):
    return "\n".join(["[tool.tfmod]", *lines, ""])


def paths(report):
    return [finding["path"] for finding in report["findings"]]


@pytest.mark.parametrize("named", [[], ["a/m.py", "b/m.py"], ["b", "a"]])
def test_each_package_has_its_own_era(workspace, named):
    tables = {
        "a/pyproject.toml": table('from = "1.15"'),
        "b/pyproject.toml": table('from = "2.22"'),
    }
    workspace.write({"a/m.py": DROPOUT, "b/m.py": DROPOUT, **tables}).fix(*named)
    assert ("rate=0.9" in workspace.read("a/m.py"), workspace.read("b/m.py")) == (True, DROPOUT)


@pytest.mark.parametrize("line", ['ignore = ["moved-name"]', 'select = ["lstm-cell"]'])
def test_the_choice_of_rules_holds_for_its_own_folder(workspace, line):
    workspace.write({"a/m.py": LOG, "b/m.py": LOG, "a/pyproject.toml": table(line)})
    assert paths(workspace.report("a", "b")) == paths(workspace.report()) == ["b/m.py"]


@pytest.mark.parametrize("named", [[], ["b/vendor/v.py", "a/vendor/v.py"], ["a/vendor", "b"]])
def test_a_nested_table_excludes_only_below_itself(workspace, named):
    files = {"a/vendor/v.py": LOG, "b/vendor/v.py": LOG}
    workspace.write({**files, "a/pyproject.toml": table('exclude = ["vendor/"]')})
    assert paths(workspace.report(*named)) == ["b/vendor/v.py"]


def test_each_package_has_its_own_baseline(workspace):
    tables = {f"{name}/pyproject.toml": table('baseline = "known.json"') for name in "ab"}
    workspace.write({"a/one.py": LOG, "b/two.py": LOG, "c/three.py": LOG, **tables})
    assert paths(workspace.report("--write-baseline")) == ["c/three.py"]
    assert [e["path"] for e in json.loads(workspace.read("b/known.json"))["findings"]] == ["two.py"]


def test_the_cache_notices_a_table_above_the_project(workspace):
    workspace.write({"a/m.py": LOG, "a/setup.py": ""})
    assert paths(workspace.report("a")) == ["a/m.py"]
    assert (
        paths(workspace.write({"pyproject.toml": table('ignore = ["moved-name"]')}).report("a"))
        == []
    )
