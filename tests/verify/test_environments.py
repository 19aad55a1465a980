"""Which TensorFlow and which packages a project is given."""

import pytest

from codemods.project.era import Era
from codemods.verify.dependencies import new_dependencies, old_dependencies
from codemods.verify.recipes import recipe, release_for


@pytest.mark.parametrize(
    ("eras", "release"),
    [
        ([], "2.15"),
        ([Era()], "2.15"),
        ([Era(), Era(newest=(1, 12))], "1.15"),
        ([Era((2, 1), (2, 1))], "2.4"),
        ([Era((2, 8), (2, 8))], "2.8"),
        ([Era(newest=(2, 10))], "2.10"),
        ([Era(newest=(2, 1), keras=(2, 3))], "1.15"),
    ],
)
def test_the_newest_release_that_fits_is_taken(eras, release):
    assert release_for(eras) == release


def test_the_old_side_keeps_its_pins_and_the_new_side_drops_them(workspace):
    root = workspace.write(
        {
            "requirements.txt": "-r base.txt\ntensorflow-gpu==1.14\nKeras==2.3.1  # old\n-e .\n",
            "base.txt": "pandas==0.25.3\n-r requirements.txt\n",
            "setup.py": "setup(install_requires=['tqdm[notebook]>=4', 'tensorboard'])",
        }
    ).folder
    old = old_dependencies(root, "1.15")
    assert old == ["keras==2.3.1", "pandas==0.25.3", "tqdm[notebook]>=4"]
    assert new_dependencies(root) == ["pandas", "tqdm"]
    assert [p for p in recipe("1.15", old)[1] if p.startswith("keras")] == ["keras==2.3.1"]
