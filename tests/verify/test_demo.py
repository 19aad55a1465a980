"""The demo's project is wholly migrated, and its bundled recording still serves."""

import zipfile

import pytest

from codemods.commands.demo import COMMAND, PROJECT, RECORDING
from codemods.examples import files_in


@pytest.mark.legacy
def test_the_migrated_demo_is_the_same_as_its_recording(workspace, verify):
    assert zipfile.ZipFile(RECORDING).read("format") == b"tfmod recording 1\n"  # As released.
    workspace.write(files_in(PROJECT)).fix()
    assert workspace.report()["findings"] == []
    result = verify("--against", RECORDING.name, "--", *COMMAND)
    assert result.exit_code == 0, result.output
    assert "12 training steps" in result.stdout
