"""Each file in pairs/ is a legacy program, the edits that port it, and faults to put in the port.

A fault is listed under the words that the report on it must hold.
"""

import tomllib
from pathlib import Path

import pytest

from codemods.report.verdict_text import verdict_text
from codemods.verify.measures import Tolerance
from codemods.verify.runs import Program, Side
from codemods.verify.verdict import Status
from codemods.verify.verification import Verification

PAIRS = sorted(Path(__file__).with_name("pairs").glob("*.toml"))


def edited(text, edits):
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.legacy
@pytest.mark.parametrize("path", PAIRS, ids=lambda path: path.stem)
def test_a_right_port_is_the_same_and_each_fault_is_named(path, workspace, tmp_path, tensorflow):
    pair = tomllib.loads(path.read_text())
    root = workspace.write({"train.py": pair["program"]}).folder
    program = Program(["python", "train.py"], pair.get("steps", 6), 300, tmp_path, [root], None)
    verification = Verification(program, Tolerance(), print)
    recording = verification.record(Side(root, tensorflow(pair["legacy"])))

    def verdict_on(text):
        new = Side(root, tensorflow("today"), {Path("train.py"): text.encode()})
        return verification.replay(recording, new)

    port = edited(pair["program"], pair.get("port", {}))
    verdict = verdict_on(port)
    assert verdict.status is Status.SAME, verdict_text(verdict)
    for words, edits in pair["faults"].items():
        verdict = verdict_on(edited(port, edits))
        assert verdict.status is Status.DIFFERS, words
        assert verdict.new_failure is None
        assert words in verdict_text(verdict)
