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
