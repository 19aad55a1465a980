"""`found/<family>.tsv`: each difference that the survey found, and what tfmod does about it."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).with_name("found")
HEAD = "# {} probes ran on an old release. `make survey` writes this file.\n"


class Difference(NamedTuple):
    api: str
    variation: str
    release: str
    aspects: tuple[str, ...]
    """How today's run of the probe differs."""
    fixed_by: tuple[str, ...]
    left: tuple[str, ...]
    """How it differs after `fix`."""
    reported_by: tuple[str, ...]


def families():
    return sorted(file.stem for file in FOLDER.glob("*.tsv"))


def probe_count(family):
    return int(re.search(r"\d+", (FOLDER / f"{family}.tsv").read_text())[0])


def read(family):
    file = FOLDER / f"{family}.tsv"
    found = []
    for line in file.read_text().splitlines()[2:] if file.exists() else []:
        api, variation, *cells = line.split("\t")
        releases, *lists = (tuple(filter(None, cell.split(","))) for cell in cells)
        lists += [()] * (4 - len(lists))
        found += [Difference(api, variation, release, *lists) for release in releases]
    return found


def write(family, differences, count):
    """Releases that differ from today's in the same way share a line."""
    releases = defaultdict(list)
    for difference in sorted(differences):
        releases[difference._replace(release="")].append(difference.release)
    lines = [
        "\t".join([one.api, one.variation, *map(",".join, [names, *one[3:]])]).rstrip()
        for one, names in releases.items()
    ]
    text = "".join(f"{line}\n" for line in ["\t".join(Difference._fields), *lines])
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{family}.tsv").write_text(HEAD.format(count) + text)
