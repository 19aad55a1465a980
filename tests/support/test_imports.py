"""Each import of support code works, in each way that its file is loaded.

The piece used here is plain Python, so the programs run without TensorFlow.
"""

import json
import os
import subprocess
import sys

import pytest

from codemods.examples import all_examples, files_in

USE = "from keras.utils.generic_utils import to_list\n\nassert to_list(1) == [1]\n"
LIBRARY = "from keras.utils.generic_utils import unpack_singleton\n\nONE = unpack_singleton([1])\n"
MAIN = '\nif __name__ == "__main__":\n    pass\n'
OLD = "--from", "2.4"


def python(workspace, *words):
    command = [sys.executable, "-B", *words]
    return subprocess.run(command, cwd=workspace.folder, capture_output=True, text=True)


def assert_runs(workspace, *commands):
    assert workspace.report(*OLD)["findings"] == []
    for command in commands:
        done = python(workspace, *command.split())
        assert done.returncode == 0, f"{command}: {done.stderr}"


def copies(workspace):
    found = workspace.folder.rglob("tf_legacy*.py")
    return sorted(path.relative_to(workspace.folder).as_posix() for path in found)


def messages(workspace, *words):
    found = workspace.report(*OLD, *words)["findings"]
    return [entry["message"] for entry in found if entry["rule"] == "support-import"]


def adding(folder):
    return f"import sys\nsys.path.append({folder!r})\n"


LAYOUTS = {
    "scripts in a folder with an __init__": (
        {
            "src/__init__.py": "",
            "src/main.py": f"import parts.gates\n{USE}",
            "src/parts/__init__.py": "",
            "src/parts/sizes.py": "",
            "src/parts/gates.py": f"from . import sizes\n{LIBRARY}",
        },
        ["src/main.py"],
    ),
    "a module that is imported by a computed name": (
        {
            "src/__init__.py": "",
            "src/main.py": f"import importlib\nimportlib.import_module('nets.' + 'a')\n{MAIN}",
            "src/nets/__init__.py": "",
            "src/nets/a.py": LIBRARY,
        },
        ["src/main.py"],
    ),
    "the same with no __init__": (
        {"main.py": "__import__('nets.' + 'a')\n", "nets/a.py": f"{LIBRARY}def build(): pass\n"},
        ["main.py", "nets/a.py"],
    ),
    "a package's module with a main block": (
        {"shop/__init__.py": "", "shop/net.py": USE + MAIN, "main.py": "import shop.net\n"},
        ["main.py", "shop/net.py", "-m shop.net"],
    ),
    "the same without an __init__": (
        {"shop/net.py": USE + MAIN, "main.py": "from shop import net\n"},
        ["main.py", "shop/net.py", "-m shop.net"],
    ),
    "a package's tool that nothing imports": (
        {"shop/__init__.py": "", "shop/tool.py": USE + MAIN},
        ["shop/tool.py", "-m shop.tool"],
    ),
    "a module that is imported under two names": (
        {
            "shop/__init__.py": "",
            "shop/net.py": LIBRARY,
            "shop/train.py": "import net\n",
            "main.py": "import shop.net\n",
        },
        ["main.py", "shop/train.py"],
    ),
    "relative imports without an __init__": (
        {"a/b/net.py": f"from . import x\n{USE}", "a/b/x.py": "", "main.py": "import a.b.net\n"},
        ["main.py"],
    ),
    "a package that is reachable only after the path is set": (
        {
            "shop/__init__.py": "",
            "shop/tools/run.py": f"import os\n{USE}HERE = os.getcwd()\n"
            "import sys\nsys.path.append(HERE)\nimport shop\n",
        },
        ["shop/tools/run.py"],
    ),
    "a folder that is added to the path": (
        {"main.py": f"{USE}{adding('lib')}import net\n", "lib/net.py": LIBRARY},
        ["main.py", "lib/net.py"],
    ),
    "the same, imported first": (
        {"a/main.py": f"{adding('lib')}import net\n{USE}", "lib/net.py": LIBRARY},
        ["a/main.py"],
    ),
    "one of two such folders": (
        {
            "main.py": f"{USE}{adding('new')}import net\n",
            "new/net.py": LIBRARY,
            "old/net.py": "",
        },
        ["main.py"],
    ),
    "the folder above, put first on the path": (
        {
            "demos/main.py": f"import sys\nsys.path.insert(0, '.')\n{USE}",
            "net.py": LIBRARY,
        },
        ["demos/main.py"],
    ),
    "tests in two folders": (
        {
            "a/test_a.py": f"{USE}\ndef test(): pass\n",
            "b/test_b.py": f"{LIBRARY}\ndef test(): pass\n",
        },
        ["-m pytest -p no:cacheprovider"],
    ),
    "the user's own module": (
        {"main.py": f"from tf_legacy import X\n{USE}", "tf_legacy.py": "X = 1\n"},
        ["main.py"],
    ),
    "the user's own package": (
        {"main.py": f"import tf_legacy\n{USE}tf_legacy.X\n", "tf_legacy/__init__.py": "X = 1\n"},
        ["main.py"],
    ),
    "the user's own module in another folder on the path": (
        {
            "main.py": f"import tf_legacy\n{adding('lib')}import net\n",
            "tf_legacy.py": "X = 1\n",
            "lib/net.py": LIBRARY,
        },
        ["main.py"],
    ),
    "the user's own module, excluded": (
        {
            "main.py": USE,
            "tf_legacy.py": "X = 1\n",
            "pyproject.toml": '[tool.tfmod]\nexclude = ["tf_legacy.py"]\n',
        },
        ["main.py"],
    ),
}


@pytest.mark.parametrize(("files", "commands"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_migrated_program_starts(workspace, files, commands):
    assert_runs(workspace.write(files).fix(*OLD), *commands)


@pytest.mark.parametrize(("files", "commands"), LAYOUTS.values(), ids=LAYOUTS)
def test_it_also_starts_when_fixed_file_by_file(workspace, files, commands):
    workspace.write({"setup.cfg": "", **files})
    for name in reversed(files):
        workspace.run("fix", name, *OLD)
    assert_runs(workspace, *commands)


@pytest.mark.parametrize(("files", "commands"), LAYOUTS.values(), ids=LAYOUTS)
def test_lost_modules_are_reported_and_put_back(workspace, files, commands):
    written = set(copies(workspace.write(files).fix(*OLD))) - files.keys()
    for name in written:
        (workspace.folder / name).unlink()
    assert messages(workspace)
    assert set(copies(workspace.fix(*OLD))) - files.keys() == written
    assert_runs(workspace, *commands)


@pytest.mark.parametrize("outside", [{}, {"main.py": "import src.train\n"}])
def test_python_2_imports_become_relative_only_in_a_package_that_is_imported(workspace, outside):
    net, train = f"import sizes\nprint 1\n{USE}", f"import net\nprint 2\n{MAIN}"
    files = {"src/__init__.py": "", "src/sizes.py": "", "src/net.py": net, "src/train.py": train}
    workspace.write(files | outside).fix("--unsafe", *OLD)
    assert_runs(workspace, "main.py" if outside else "src/train.py")


def test_programs_that_never_meet_hold_only_their_own(workspace):
    workspace.write({"a/main.py": USE, "b/main.py": LIBRARY}).fix(*OLD)
    assert "unpack_singleton" not in workspace.read("a/tf_legacy.py")
    assert "to_list" not in workspace.read("b/tf_legacy.py")


def test_a_package_has_one_module(workspace):
    files = {f"shop/{name}__init__.py": "" for name in ("", "a/", "b/")}
    workspace.write(files | {"shop/a/x.py": LIBRARY, "shop/b/y.py": LIBRARY}).fix(*OLD)
    assert copies(workspace) == ["shop/tf_legacy.py"]


PROGRAM = {
    "main.py": f"import nets.a\nimport tools.b\n{USE}",
    "nets/__init__.py": "",
    "nets/a.py": LIBRARY,
    "tools/__init__.py": "",
    "tools/b.py": LIBRARY,
}
TOOL = {"tools/__init__.py": "", "tools/run.py": f"import shop.a\n{USE}{MAIN}"}
SHOP = {"shop/__init__.py": "", "shop/a.py": LIBRARY, "main.py": f"import shop.a\n{USE}"}


@pytest.mark.parametrize(
    ("files", "home"),
    [
        (PROGRAM, "tf_legacy.py"),
        (SHOP | {"setup.py": "import setuptools\n"}, "shop/tf_legacy.py"),
        (SHOP | {"pyproject.toml": '[project]\nname = "shop"\n'}, "shop/tf_legacy.py"),
        (SHOP | {"setup.py": "import setuptools\n", **TOOL}, "shop/tf_legacy.py"),
        (SHOP | {"shop/__init__.py": "from . import a\n"}, "shop/tf_legacy.py"),
    ],
)
def test_an_import_root_has_one_module(workspace, files, home):
    assert copies(workspace.write(files).fix(*OLD)) == [home]
    assert_runs(workspace, "main.py")


@pytest.mark.parametrize(
    ("first_cell", "written"),
    [("import sizes", ["tf_legacy.py"]), ("import os", []), ("%cd shop\nimport sizes", [])],
)
def test_a_notebook_that_imports_from_its_folder_shares_the_module(workspace, first_cell, written):
    cells = [{"cell_type": "code", "metadata": {}, "source": code} for code in (first_cell, USE)]
    notebook = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 2})
    workspace.write({"a.ipynb": notebook, "b.ipynb": notebook, "sizes.py": ""}).fix(*OLD)
    assert copies(workspace) == written
    cells = ("".join(cell["source"]) for cell in json.loads(workspace.read("a.ipynb"))["cells"])
    workspace.write({"main.py": "\n".join(cells).replace("%cd", "# cd")})
    assert python(workspace, "main.py").returncode == 0


@pytest.mark.parametrize(("metadata", "written"), [({}, ["tf_legacy.py"]), ({"colab": {}}, [])])
def test_so_does_one_beside_a_program_unless_it_runs_elsewhere(workspace, metadata, written):
    cells = [{"cell_type": "code", "metadata": {}, "source": USE}]
    notebook = json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4})
    workspace.write({"a.ipynb": notebook, "main.py": "import sizes", "sizes.py": ""}).fix(*OLD)
    assert copies(workspace) == written


@pytest.mark.parametrize(
    ("first_cell", "written"),
    [
        ("sys.path.append('../shop')\nimport sizes", ["shop/tf_legacy.py"]),
        ('sys.path.insert(0, "..")\nfrom shop import sizes', ["shop/tf_legacy.py"]),
        ("sys.path.append('../shop')\nprint()\nimport sizes", []),
        ("sys.path.append('../shop')\nimport json", []),
        ("sys.path.append(os.path.abspath('../shop'))\nimport sizes", []),
    ],
)
def test_so_does_one_that_names_the_folder_that_it_imports_from(workspace, first_cell, written):
    codes = (f"import os, sys\n{first_cell}", USE)
    cells = [{"cell_type": "code", "metadata": {}, "source": code} for code in codes]
    notebook = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})
    shop = {"shop/__init__.py": "", "shop/sizes.py": ""}
    workspace.write({"a/a.ipynb": notebook, "b/b.ipynb": notebook, **shop}).fix(*OLD)
    assert (copies(workspace), messages(workspace)) == (written, [])
    cells = ("".join(cell["source"]) for cell in json.loads(workspace.read("a/a.ipynb"))["cells"])
    ran = subprocess.run([sys.executable, "-Bc", "\n".join(cells)], cwd=workspace.folder / "a")
    assert ran.returncode == 0


def test_a_copy_in_another_programs_folder_does_not_count(workspace):
    workspace.write({"a/main.py": USE, "b/main.py": USE}).fix(*OLD)
    (workspace.folder / "a/tf_legacy.py").unlink()
    assert messages(workspace) == ["a/tf_legacy.py is missing; put that back, and commit it"]


@pytest.mark.parametrize(
    ("line", "name", "commands"),
    [
        ("from .. import tf_legacy", "tf_legacy.to_list", ["src/main.py"]),
        ("from ..tf_legacy import to_list as listed", "listed", ["src/main.py"]),
        ("from . import tf_legacy as old", "old.to_list", ["src/main.py", "src/parts/net.py"]),
        ("from .tf_legacy import to_list", "to_list", ["src/main.py", "src/parts/net.py"]),
    ],
)
def test_an_import_that_cannot_work_is_corrected(workspace, line, name, commands):
    files = {"src/__init__.py": "", "src/parts/__init__.py": "", "src/main.py": "import parts.net"}
    net = f"{line}\n\nassert {name}(1) == [1]\n" + MAIN * (len(commands) > 1)
    assert messages(workspace.write(files | {"src/parts/net.py": net}))
    assert_runs(workspace.fix(*OLD), *commands)


def test_a_package_of_the_users_that_hides_the_module_is_got_round(workspace):
    workspace.write(USE).fix(*OLD).write({"tf_legacy/__init__.py": "X = 1\n"})
    assert "the project's own tf_legacy/__init__.py" in messages(workspace)[0]
    assert_runs(workspace.fix(*OLD), "main.py")


@pytest.mark.parametrize("left", ["", "# Copyright Example", '"""{header}"""\nOURS = 1'])
def test_a_lost_definition_is_put_back(workspace, left):
    header = workspace.write(USE).fix(*OLD).read("tf_legacy.py").split('"""')[1]
    workspace.write({"tf_legacy.py": left.format(header=header)})
    assert messages(workspace) == ["tf_legacy.py lacks to_list; put that back, and commit it"]
    assert_runs(workspace.fix(*OLD), "main.py")


def test_a_lost_base_class_goes_back_ahead_of_its_subclass(workspace):
    whole = workspace.write("from tf_legacy import LegacySGD\n").fix().read("tf_legacy.py")
    start, end = whole.index("class RateDecay"), whole.index("@keras.saving")
    workspace.write({"tf_legacy.py": whole[:start] + whole[end:]})
    assert "lacks RateDecay" in messages(workspace)[0]
    assert workspace.fix().read("tf_legacy.py") == whole


def test_a_name_that_tfmod_never_wrote_is_only_reported(workspace):
    workspace.write(USE).fix(*OLD).write(workspace.read() + "import tf_legacy as t\nt.ours()\n")
    assert messages(workspace.fix(*OLD)) == [
        "tf_legacy.py lacks ours; put that back, or remove its use"
    ]


def test_an_installed_library_of_that_name_is_left_alone(workspace):
    assert workspace.write("import tf_legacy\ntf_legacy.theirs()\n").report()["findings"] == []


def test_a_module_that_does_not_parse_is_named(workspace):
    broken = workspace.write(USE).fix(*OLD).read("tf_legacy.py") + "<<<<<<< HEAD\n"
    workspace.write({"tf_legacy.py": broken, "more.py": LIBRARY})
    assert "does not parse" in messages(workspace, "main.py")[0]
    result = workspace.run("fix", *OLD)
    assert result.exit_code == 2
    assert "tf_legacy.py" in result.output
    assert workspace.read("more.py") == LIBRARY


@pytest.mark.parametrize(
    "setting",
    [{"pyproject.toml": '[tool.tfmod]\nexclude = ["tf_*"]\n'}, {".gitignore": "tf_legacy.py\n"}],
)
def test_an_excluded_module_is_still_extended(workspace, setting):
    workspace.write(USE).fix(*OLD).write(setting | {"more.py": LIBRARY}).fix(*OLD)
    assert_runs(workspace, "main.py", "more.py")


def git(workspace, *words):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    quiet = {"GIT_CONFIG_GLOBAL": os.devnull, "TFMOD_CACHE_DIR": str(workspace.folder.parent)}
    command = ["git", *identity, *words]
    options = {"cwd": workspace.folder, "env": os.environ | quiet}
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.fixture
def checkout(workspace):
    workspace.write({"src/main.py": USE})
    for words in (["init"], ["add", "."], ["commit", "-m", "old"]):
        assert git(workspace, *words).returncode == 0
    return workspace.fix(*OLD)


def test_an_untracked_module_is_reported_once_its_importer_is_staged(checkout):
    assert messages(checkout) == []
    git(checkout, "add", "-u")
    assert "does not track src/tf_legacy.py" in messages(checkout)[0]
    git(checkout, "add", ".")
    assert messages(checkout) == []


@pytest.mark.parametrize("command", ["check", "fix"])
@pytest.mark.parametrize("how", ["-a", "src/main.py"])
def test_a_hook_stops_a_commit_that_leaves_the_module_behind(checkout, command, how):
    start = "from codemods.commands.main import main; main()"
    hook = f"#!/bin/sh\n'{sys.executable}' -c '{start}' {command} src/main.py\n"
    checkout.write({".git/hooks/pre-commit": hook})
    (checkout.folder / ".git/hooks/pre-commit").chmod(0o755)
    refused = git(checkout, "commit", "-m", "new", how)
    assert refused.returncode == 1
    assert "does not track src/tf_legacy.py" in refused.stderr
    git(checkout, "add", "src/tf_legacy.py")
    assert git(checkout, "commit", "-am", "new").returncode == 0


# That one starts with an earlier release's module, whose type hints a new copy lacks.
WITH_SUPPORT = [
    example
    for example in all_examples()
    if (example.after / "tf_legacy.py").exists()
    and example.name != "unregistered-class/separate-script"
]


@pytest.mark.parametrize("example", WITH_SUPPORT, ids=lambda example: example.name)
def test_fix_puts_an_examples_module_back_and_changes_nothing_else(example, workspace):
    after = files_in(example.after)
    workspace.write({name: data for name, data in after.items() if name != "tf_legacy.py"})
    workspace.run("fix", *["--unsafe"] * example.unsafe)
    restored = files_in(workspace.folder)
    assert sorted(restored.pop("tf_legacy.py").split()) == sorted(after.pop("tf_legacy.py").split())
    assert restored == after
