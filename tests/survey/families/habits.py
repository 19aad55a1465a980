"""Programs for the paths that a reading of the two sources suggested. They run in graphs.

`habits.txt` has them, in the form of `idioms.txt`.
"""

from dataclasses import replace
from pathlib import Path

from survey.families import idioms

BISECTED = True


def probes(release):
    for probe in idioms.probes(release, Path(__file__).with_suffix(".txt")):
        yield replace(probe, compiled=True)
