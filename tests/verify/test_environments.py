"""Which TensorFlow and which packages a project is given."""

import pytest

from codemods.project.era import Era
from codemods.verify.dependencies import (
    ended_dependencies,
    for_old_side,
    new_dependencies,
    old_dependencies,
)
from codemods.verify.recipes import platform_limit, recipe, release_for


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
    assert new_dependencies(root) == ["pandas", "tensorboard", "tqdm[notebook]"]
    assert [p for p in recipe("1.15", old)[1] if p.startswith("keras")] == ["keras==2.3.1"]


@pytest.mark.parametrize(
    ("package", "release", "expected"),
    [
        ("Matplotlib", "1.15", "Matplotlib<3.3"),
        ("matplotlib>=3.4", "1.15", "matplotlib>=3.4"),
        ("matplotlib", "2.4", "matplotlib"),
        ("tensorflow_probability", "2.4", "tensorflow_probability<0.13"),
        ("./vendor/tool", "1.15", "./vendor/tool"),
    ],
)
def test_an_added_package_comes_in_a_release_of_its_time(package, release, expected):
    assert for_old_side(package, release) == expected


def test_the_new_side_keeps_addresses_extras_and_tensorboard(workspace):
    lines = [
        "gym[atari]==0.10",
        "tensorboardX==1.2",
        "-e git+https://example.org/a/tool.git@v1#egg=tool",
        "git+https://example.org/keras-team/keras.git",
        "other @ git+https://example.org/a/other.git",
        "tensorflow_addons",
        "tensorflow-probability",
    ]
    root = workspace.write({"requirements.txt": "\n".join(lines)}).folder
    assert [package.replace(" ", "") for package in new_dependencies(root)] == [
        "git+https://example.org/a/tool.git@v1#egg=tool",
        "gym[atari]",
        "other@git+https://example.org/a/other.git",
        "tensorboardx",
        "tensorflow-probability>=0.25.0",
        "tf-keras",
    ]
    assert list(ended_dependencies(root)) == ["tensorflow-addons"]
    old = old_dependencies(root, "2.4")
    assert {"tensorflow-probability<0.13", "tensorboardx==1.2"} <= set(recipe("2.4", old)[1])


@pytest.mark.parametrize(
    ("era", "system", "machine", "words"),
    [
        ("1.15", "darwin", "arm64", "no build for Apple silicon, where the first is 2.13"),
        ("2.4", "linux", "aarch64", "no build for Linux on Arm, where the first is 2.10"),
        ("2.10", "linux", "aarch64", None),
        ("today", "darwin", "arm64", None),
        ("1.15", "linux", "x86_64", None),
    ],
)
def test_a_platform_with_no_old_build_is_named(era, system, machine, words):
    limit = platform_limit(era, system, machine)
    assert words in limit if words else limit is None
