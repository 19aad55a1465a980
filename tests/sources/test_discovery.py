import subprocess

import pytest
from workspace import Workspace

LEGACY = "import tensorflow as tf\ntf.log(1)\n"


def paths(workspace, *words):
    return [finding["path"] for finding in workspace.report(*words)["findings"]]


def test_ignored_excluded_and_installed_files_are_skipped(workspace):
    skipped = ["build/a.py", "pkg/gen_a.py", "old/a.py", "env/lib/a.py", ".tox/a.py", "._a.py"]
    kept = ["-odd name\u00e9.py", "gen_a.py", "pkg/gen_kept.py"]
    workspace.write(dict.fromkeys(skipped + kept, LEGACY))
    workspace.write(
        {
            ".gitignore": b"build/\r\n",
            "pkg/.gitignore": "gen_*.py\n!gen_kept.py\n",
            "env/pyvenv.cfg": "",
            "pyproject.toml": '[tool.tfmod]\nexclude = ["old"]',
        }
    )
    assert paths(workspace) == kept
    assert paths(workspace, "build/a.py", "old/a.py") == ["build/a.py"]


def test_one_file_is_understood_through_the_project_and_changed_alone(workspace):
    user = "from pkg.base import tf\ntf.log(1)\n"
    workspace.write(
        {"setup.py": "", "src/pkg/__init__.py": "", "src/pkg/base.py": LEGACY, "tools/run.py": user}
    )
    workspace.fix("tools/run.py")
    assert workspace.read("tools/run.py") == user.replace("log", "math.log")
    assert workspace.read("src/pkg/base.py") == LEGACY


def test_a_broken_link_is_a_finding(workspace):
    (workspace.folder / "gone.py").symlink_to("nowhere.py")
    assert paths(workspace) == ["gone.py"]


def git(workspace, *words, inside="."):
    subprocess.run(["git", *words], cwd=workspace.folder / inside, check=True, capture_output=True)


def test_git_says_what_is_ignored(workspace):
    files = ["model.py", "model_old.py", "models/a.py", "models/b.py", ".ci/a.py", ".cache/a.py"]
    workspace.write(dict.fromkeys(files, LEGACY) | {".gitignore": "model*\n"})
    git(workspace, "init")
    git(workspace, "add", "-f", "model.py", "models/a.py", ".ci")
    assert paths(workspace) == [".ci/a.py", "model.py", "models/a.py"]
    assert paths(workspace, "models") == ["models/a.py"]


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize(
    "patterns",
    [
        "*\n!*/\n!*.py\n/junk.py\n",
        "/*\n!/src\n",
        "*\n!src/\n!src/**\n",
        "*.*\n!a.py\n",
        "junk.py\nsrc/deep/**\n!a.py\n",
        "[z-a]\n!\n\\\njunk.py\n[\n",
    ],
)
def test_whitelists_and_malformed_patterns(workspace, patterns, in_git):
    workspace.write({"src/deep/a.py": LEGACY, "junk.py": LEGACY, ".gitignore": patterns})
    if in_git:
        git(workspace, "init")
    assert paths(workspace) == ["src/deep/a.py"]


def test_a_repository_inside_another_has_its_own_say(workspace):
    files = ["inner/gen.py", "inner/out.py", "inner/kept/out.py"]
    workspace.write(dict.fromkeys(files, LEGACY))
    workspace.write({".gitignore": "gen.py\n", "inner/.gitignore": "out.py\n"})
    git(workspace, "init")
    git(workspace, "init", inside="inner")
    git(workspace, "add", "-f", "kept", inside="inner")
    assert paths(workspace) == ["inner/gen.py", "inner/kept/out.py"]
    git(workspace, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},inner")
    assert paths(workspace) == ["inner/gen.py", "inner/kept/out.py"]


def test_git_starts_no_program_that_the_checkout_names(workspace):
    workspace.write({"a.py": LEGACY, ".gitattributes": "* filter=x\n", ".gitignore": "a.py\n"})
    git(workspace, "init")
    git(workspace, "add", "-f", ".")
    for setting in ("core.fsmonitor", "filter.x.clean", "core.pager"):
        git(workspace, "config", setting, "touch ran; false")
    assert paths(workspace) == ["a.py"]
    assert not (workspace.folder / "ran").exists()


def test_the_variables_of_a_git_hook_do_not_mislead(workspace, monkeypatch):
    workspace.write({"a.py": LEGACY, ".gitignore": "a.py\n"})
    git(workspace, "init")
    git(workspace, "add", "-f", ".")
    monkeypatch.setenv("GIT_INDEX_FILE", "another-index")
    assert paths(workspace) == ["a.py"]


def test_without_git_the_patterns_are_read(workspace, monkeypatch):
    workspace.write({"src/a.py": LEGACY, "src/b.py": LEGACY, ".gitignore": "b.py\n"})
    git(workspace, "init")
    monkeypatch.setenv("PATH", "")
    assert paths(workspace, "src") == ["src/a.py"]


def test_scripts_with_no_ending_are_known_by_their_content(workspace):
    workspace.write(
        {
            "bin/train": f"#!/usr/bin/env python3\n{LEGACY}",
            "bin/plain": LEGACY,
            "bin/shell": f"#!/bin/sh\npython - <<END\n{LEGACY}END\n",
            "README": f"Use it so:\n\n{LEGACY}",
        }
    )
    assert paths(workspace) == paths(workspace, "bin", "README") == ["bin/plain", "bin/train"]
    assert "tf.math.log" in workspace.fix().read("bin/train")


def test_a_script_does_not_hide_the_module_of_its_name(workspace):
    script = "#!/usr/bin/python\nfrom train import tf\ntf.log(1)\n"
    workspace.write({"train": script, "train.py": "import tensorflow as tf\n"})
    assert paths(workspace) == ["train"]


def skipped(workspace, *words):
    return [n["path"] for n in workspace.report(*words)["notes"] if n["rule"] == "skipped-file"]


@pytest.mark.parametrize("in_git", [True, False])
def test_ignored_files_are_read_if_imported_and_else_noted(workspace, in_git):
    legacy = ["local/__init__.py", "local/deep.py", "build/lib/a.py", "build/b.py", ".old/a.py"]
    workspace.write(dict.fromkeys([*legacy, "x.py"], LEGACY))
    workspace.write({"main.py": "from local import net", "local/net.py": "from . import deep"})
    workspace.write({"data/tool.py": "", ".gitignore": "local\nbuild\ndata\nx.py\n"})
    if in_git:
        git(workspace, "init")
    assert paths(workspace) == ["local/__init__.py", "local/deep.py"]
    assert skipped(workspace) == [".old", "build", "x.py"]
    assert skipped(workspace, ".", "build", "x.py") == [".old"]
    assert paths(workspace, "main.py") == skipped(workspace, "main.py") == []
    assert "math.log" in workspace.fix().read("local/deep.py")
    assert workspace.read("x.py") == LEGACY
    workspace.write({"pyproject.toml": "[tool.tfmod]\nexclude = ['.old', 'build/**', 'x.py']"})
    assert skipped(workspace) == []


def test_code_behind_a_link_is_checked_and_changed_only_if_named(tmp_path):
    shared = Workspace(tmp_path / "shared").write({"a.py": LEGACY})
    project = Workspace(tmp_path / "project").write({"main.py": "", "setup.py": ""})
    (project.folder / "lib").symlink_to(shared.folder, target_is_directory=True)
    (shared.folder / "loop").symlink_to(shared.folder, target_is_directory=True)
    assert (paths(project), skipped(project)) == ([], ["lib"])
    [finding] = project.write("import lib.a").report()["findings"]
    assert (finding["path"], finding["fix"], skipped(project)) == ("lib/a.py", None, [])
    assert (project.run("fix").exit_code, shared.read("a.py")) == (1, LEGACY)
    assert project.run("fix", ".", "lib").exit_code == 0
    assert "math.log" in shared.read("a.py")


def test_a_long_list_of_imports_is_no_burden(workspace):
    names = ", ".join(f"name{number}" for number in range(99))
    workspace.write({".a/x.py": f"import {names}\n", ".b/x.py": "import os as o, keras\n"})
    assert skipped(workspace) == [".b"]


def test_git_fetches_nothing_for_a_partial_clone(workspace):
    workspace.write({"a.py": LEGACY})
    git(workspace, "init")
    git(workspace, "update-index", "--add", "--cacheinfo", f"100644,{'1' * 40},.gitignore")
    git(workspace, "update-index", "--skip-worktree", ".gitignore")
    remote = {"url": ".", "promisor": "true", "uploadpack": "touch ran; false"}
    for key, value in remote.items():
        git(workspace, "config", f"remote.origin.{key}", value)
    assert paths(workspace) == ["a.py"]
    assert not (workspace.folder / "ran").exists()
