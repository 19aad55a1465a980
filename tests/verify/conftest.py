import sys

import pytest

from codemods.commands import sides


@pytest.fixture
def verify(workspace, tensorflow, monkeypatch):
    """Runs `tfmod verify` on the workspace, with warm runners in place of new ones."""

    def run(*words, legacy="2.15", command="verify"):
        warm = {r.python: r for r in map(tensorflow, (legacy, "today"))}
        monkeypatch.setattr(sides, "Runner", lambda python, fork=True: warm[str(python)])
        pythons = ["--legacy-python", tensorflow(legacy).python, "--python", sys.executable]
        return workspace.run(command, *pythons, *words)

    return run
