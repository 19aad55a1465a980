import sys

import pytest

from codemods.commands import sides


@pytest.fixture
def verify(workspace, tensorflow, monkeypatch):
    """Runs `tfmod verify` on the workspace, with warm runners in place of new ones.

    They fork from a process that is not isolated. test_isolation.py has the guarded runs.
    """

    def run(*words, legacy="2.15", command="verify"):
        warm = {r.python: r for r in map(tensorflow, (legacy, "today"))}
        monkeypatch.setattr(sides, "Runner", lambda python, fork=True: warm[str(python)])
        pythons = ["--legacy-python", tensorflow(legacy).python, "--python", sys.executable]
        return workspace.run(command, *pythons, "--unguarded", *words)

    return run
