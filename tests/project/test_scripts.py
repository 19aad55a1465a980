"""Which files a script's values can reach."""

import pytest
from snippets import module_from

from codemods.project.scripts import running_with

FILES = {
    "main.py": "import helper\nmodel = 1",
    "helper.py": "import deeper\nmodel = 2",
    "deeper.py": "model = 3",
    "other.py": "import helper\nmodel = 4",
}


def names(files):
    return sorted(module.path.stem for module in running_with(module_from(files), "model"))


def test_a_script_runs_with_what_it_imports():
    assert names(FILES) == ["deeper", "helper", "main"]


@pytest.mark.parametrize(
    "line", ["import main", "importlib.import_module(name)", "exec(open(name).read())"]
)
def test_one_that_may_be_loaded_runs_with_all(line):
    assert "other" in names(FILES | {"other.py": f"{FILES['other.py']}\n{line}"})
