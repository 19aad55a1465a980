import os
import sys
from contextlib import ExitStack
from functools import cache

import pytest
from hypothesis import settings
from workspace import Workspace

from codemods.errors import TfmodError
from codemods.verify.runner import Runner
from codemods.verify.runtimes import runtime

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--update", action="store_true", help="rewrite the snapshots of the examples")
    parser.addoption("--costly", action="store_true", help="run every probe of the libraries")


@pytest.fixture(autouse=True, scope="session")
def checks_leave_the_users_cache_alone(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("cache")
        patch.setattr("codemods.engine.cache.cache_folder", lambda: folder)
        yield


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "project")


@pytest.fixture(scope="session")
def tensorflow():
    """`tensorflow("today")` or `tensorflow("1.15")` is a Runner on that real TensorFlow."""
    with ExitStack() as stack:

        @cache
        def runner(era):
            try:
                return stack.enter_context(
                    Runner(sys.executable if era == "today" else runtime(era))
                )
            except TfmodError as error:
                give_up = pytest.fail if os.environ.get("CI") else pytest.skip
                give_up(f"TensorFlow {era} cannot be built here: {error}")

        yield runner
