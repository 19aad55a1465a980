"""Writes the ledger as a page of the docs, by API."""

from collections import defaultdict
from pathlib import Path

from codemods.engine.catalogue import all_rules
from survey import records, rows
from survey.probe import RELEASES

FILE = Path(__file__).parents[2] / "docs/keras-changes.md"
INTRODUCTION = """\
# What changed between Keras 2 and 3

Each row is a difference that [the survey](survey.md) found by running the same program on an old
release and on today's. 2.2.4 is standalone Keras, and the other releases are TensorFlow's.
"Fixes" means that the program gave its old results again after `tfmod fix --unsafe`.
"Reports" means a finding or a note on that program. A rule needs the code to show what it depends
on, such as a dtype or a shape; where it does not, `verify` can tell.
`make docs` generates this page.
"""


def text():
    parts = [INTRODUCTION]
    for family in records.families():
        differences, ledger = records.read(family), rows.read(family)
        groups = [(row, list(filter(row.closes, differences))) for row in ledger]
        lines = sorted(line(*group) for group in groups + mended(differences, ledger) if group[1])
        probes = len({(found.api, found.variation) for found in differences})
        parts.append(
            f"## {family.capitalize()}\n\n"
            f"{probes} of {records.probe_count(family)} probes differ.\n\n"
            "| API | from | change | tfmod |\n| --- | --- | --- | --- |\n" + "".join(lines)
        )
    return "\n".join(parts)


def mended(differences, ledger):
    """What was fixed and has no row is described by its rule."""
    by_rule = defaultdict(list)
    for found in differences:
        if not any(row.closes(found) for row in ledger):
            for rule in found.fixed_by:
                by_rule[rule].append(found)
    rules = all_rules()
    return [(rows.Row("", rules[name].summary, rule=name), by_rule[name]) for name in by_rule]


def line(row, closed):
    members = defaultdict(list)
    for api in sorted({found.api for found in closed}):
        module, _, name = api.rpartition(".")
        members[module].append(name)
    apis = "; ".join(
        ", ".join(f"`{name}`" for name in [f"{module}.{first}".lstrip("."), *others])
        for module, (first, *others) in members.items()
    )
    releases = [r.name for r in RELEASES if any(found.release == r.name for found in closed)]
    since = "all" if len(releases) == len(RELEASES) else ", ".join(releases)
    verbs = {"reports" if row.rule in found.reported_by else "fixes" for found in closed}
    rule = f"[{row.rule}](rules/{row.rule}.md) {' or '.join(sorted(verbs))} it"
    answer = rule if row.rule else row.harmless
    return f"| {apis} | {since} | {row.change} | {answer} |\n"


if __name__ == "__main__":
    FILE.write_text(text(), encoding="utf-8")
