"""Each folder of before_after/ as a snapshot, as a proof, and as a doc."""

import shutil
from pathlib import Path

import pytest

from codemods.engine.catalogue import all_rules
from codemods.examples import NO_PART, all_examples, files_in
from codemods.report.rule_docs import pages
from codemods.verify.proof import disproof, fault, runnable_examples


def each(examples):
    return pytest.mark.parametrize("example", examples, ids=lambda example: example.name)


def listed(report):
    entries = [("", e) for e in report["findings"]] + [("note: ", e) for e in report["notes"]]
    return "".join(
        f"{e['path']}:{e['line']}:{e['column']}: {kind}{e['rule']}: {e['message']}\n"
        for kind, e in entries
    )


@each(all_examples())
def test_fix_turns_before_into_after(example, workspace, request):
    before = files_in(example.before)
    found = listed(workspace.write(before).report())
    after = files_in(workspace.fix(*["--unsafe"] * example.unsafe).folder)
    if request.config.getoption("--update"):
        (example.folder / "findings.txt").write_text(found, encoding="utf-8")
        shutil.rmtree(example.after, ignore_errors=True)
        if after != before:
            shutil.copytree(workspace.folder, example.after, ignore=lambda *_: NO_PART)

    assert found == (example.folder / "findings.txt").read_text(encoding="utf-8")
    assert after == files_in(example.after if example.after.is_dir() else example.before)
    assert f" {example.rule}: " in found or (example.runs_unfixed and not found)
    if after != before:
        assert workspace.report()["findings"] == []


@pytest.mark.tensorflow
@each(runnable_examples())
def test_after_gives_the_recorded_numbers_and_before_does_not(example, tensorflow):
    assert disproof(tensorflow("today"), example) is None


@pytest.mark.legacy
@each(runnable_examples())
def test_the_recorded_numbers_are_those_of_the_legacy_tensorflow(example, tensorflow):
    assert fault(tensorflow(example.legacy), example.truth, example) is None


def test_all_rules_have_an_example():
    assert {example.rule for example in all_examples()} == set(all_rules())


def test_generated_docs_are_current():
    folder = Path(__file__).parent.parent / "docs" / "rules"
    written = {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}
    assert written == pages(), "run `make docs`"
