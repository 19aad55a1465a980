"""Which statements a port has edited, and which of them ran."""

import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codemods.sources.source import Source
from codemods.verify.edited import edited_since
from codemods.verify.lines import Lines

ROOT, PATH = Path("/project"), Path("a.py")
PROGRAM = '''\
"""Text 0."""
from __future__ import annotations
total = 0
def used(step=0):
    """Text."""
    return step
def unused():
    return [
        0,
    ]
class Holder(dict):  # 0
    size = 0
for number in 0, 1:
    if number > 0: total += used()
    elif not number + 0: pass
try:
    total += 0
except (ValueError, KeyError)[0]:
    total -= 0
'''


def sources(text):
    return {PATH: Source(ROOT / PATH, text.encode())}


def edits(new):
    """The lines of the edits that ran and of the others, and what the marked program computes."""
    edited, ran, names = edited_since(Lines.of(sources(PROGRAM)), ROOT, sources(new)), set(), {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "tfmod_ran", ran.add, raising=False)
        exec(edited.marked.get(PATH, new), names)
    lines = [int(place.partition(":")[2]) for place in edited.places]
    others = [line for mark, line in enumerate(lines) if mark not in ran]
    return [lines[mark] for mark in sorted(ran)], others, names["total"]


def test_each_kind_of_statement_is_marked():
    assert edits(PROGRAM.replace("0", "-1")) == ([3, 4, 11, 12, 13, 14, 17, 18], [9, 15, 19], -3)


def test_a_deletion_counts_at_the_next_line_and_comments_do_not_count():
    assert edits("# New.\n" + PROGRAM.replace("    size = 0\n", "    pass\n\n"))[:2] == ([13], [])
    assert edits(PROGRAM.replace('    """Text."""\n', ""))[:2] == ([5], [])


@given(st.sets(st.integers(0, 18)), st.sampled_from(["\n", "\r\n"]))
def test_marks_change_nothing_that_is_computed(chosen, end):
    lines = enumerate(PROGRAM.splitlines())
    new = end.join(line.replace("0", "2") if at in chosen else line for at, line in lines)
    exec(new, names := {})
    assert edits(new)[2] == names["total"]
