"""`python -m survey [FAMILY...]` runs the probes, fixes those that differ, and runs them again."""

import importlib
import pkgutil
import re
import sys
from collections import defaultdict

import click

from codemods.api.snapshot import TODAY
from survey import families, page, records, rows
from survey.comparing import differences, ran
from survey.migrating import migrated
from survey.probe import RELEASES
from survey.running import Job, results

FAMILIES = {
    found.name: importlib.import_module(f"survey.families.{found.name}")
    for found in pkgutil.iter_modules(families.__path__)
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(FAMILIES)))
@click.option("--only", default="", help="A regular expression for `api variation`.")
@click.option("--open", "only_open", is_flag=True, help="Fix again only what is new or open.")
@click.option("--thorough", is_flag=True, help="Run all probes on the older releases too.")
def main(names, only, only_open, thorough):
    """List the differences that no row of the ledger closes. Exit with 1 if there are any."""
    usual = [name for name, family in FAMILIES.items() if not hasattr(family, "COSTLY")]
    still_open = sum(survey(name, only, only_open, thorough) for name in names or usual)
    page.FILE.write_text(page.text(), encoding="utf-8")
    sys.exit(bool(still_open))


def survey(family, only, only_open, thorough):
    ledger, known = rows.read(family), {found[:3]: found for found in records.read(family)}
    pairs = [(p, r) for r in RELEASES for p in FAMILIES[family].probes(r)]
    assert len(set(map(label, pairs))) == len(pairs), "two probes have one name"
    chosen = [pair for pair in pairs if re.search(only, " ".join(label(pair)[:2]))]
    old = on_old_releases(family, chosen, thorough)
    unfixed = {pair: on_today(*pair) for pair in old}
    today = results(family, "today", list(unfixed.values()))
    differing = {pair: differences(old[pair], today[job]) for pair, job in unfixed.items()}
    differing = {pair: aspects for pair, aspects in differing.items() if aspects}

    kept = set(map(label, pairs)) - set(map(label, chosen))
    for pair, aspects in differing.items() if only_open else ():
        if (was := known.get(label(pair))) and set(was.aspects) == set(aspects):
            kept |= set() if rows.open_aspects(was, ledger) else {label(pair)}
    migrations = {pair: migrated(*pair) for pair in differing if label(pair) not in kept}
    fixed = {
        pair: Job(new.source, pair[0].compiled, support=new.support)
        if new.fixed_by
        else unfixed[pair]
        for pair, new in migrations.items()
    }
    today = results(family, "today", list(fixed.values()))

    found, reports = [known[name] for name in kept & known.keys()], defaultdict(list)
    for pair, new in migrations.items():
        left = differences(old[pair], today[fixed[pair]])
        lists = (differing[pair], new.fixed_by, left, new.reported_by)
        found.append(one := records.Difference(*label(pair), *(tuple(sorted(x)) for x in lists)))
        if aspects := rows.open_aspects(one, ledger):
            rules = one.fixed_by, one.reported_by
            reports[one.api, tuple(aspects), rules].append((one, left))
    count = len({label(pair)[:2] for pair in old})
    records.write(family, found, records.probe_count(family) if only and known else count)
    for (_, aspects, _), alike in sorted(reports.items()):
        print("\n    ".join(report(aspects, alike)))
    print(f"{family}: {count} probes, {len(differing)} differences, {len(reports)} open")
    return len(reports)


def label(pair):
    probe, release = pair
    return probe.api, probe.variation, release.name


def on_today(probe, release):
    """`keras` and `tf.keras` hold the same objects today, so one run can serve all releases."""
    is_shared = TODAY.has(f"tensorflow.keras.{probe.api}") or not TODAY.has(f"keras.{probe.api}")
    return Job(probe.source(RELEASES[-1] if is_shared else release), probe.compiled)


def on_old_releases(family, pairs, thorough=False):
    """What each probe sees on its release, if it runs there."""
    seen = defaultdict(dict)
    for release in [RELEASES[-1], *RELEASES[:-1]]:
        probes = [probe for probe, other in pairs if other is release]
        if release is not RELEASES[-1] and not thorough:
            probes = [p for p in probes if is_worth_asking(FAMILIES[family], release, p, seen[p])]
        jobs = [Job(p.source(release), p.compiled, release.package == "keras") for p in probes]
        stored = results(family, release.snapshot.era, jobs)
        for probe, job in zip(probes, jobs, strict=True):
            seen[probe] |= {release: stored[job]} if ran(stored[job]) else {}
    return {(probe, release): one for probe in seen for release, one in seen[probe].items()}


def is_worth_asking(family, release, probe, seen):
    """Graphs are slow to build, so a large family asks the older releases less."""
    if not re.search(getattr(family, "ON_OLDER", ""), f"{probe.api} {probe.variation}"):
        return False
    return not (hasattr(family, "BISECTED") and agree_around(release, seen))


def agree_around(release, seen):
    """Whether an older and a newer release saw the same, so that this one need not be asked."""
    older = [seen[other] for other in RELEASES[: RELEASES.index(release)] if other in seen]
    newest = seen.get(RELEASES[-1])
    return bool(older and newest) and not differences(older[-1], newest)


def report(aspects, alike):
    """The probes of one API that are open in the same aspects, with what the first one saw."""
    (first, left), releases = alike[0], defaultdict(list)
    for found, _ in alike:
        releases[found.variation].append(found.release)
    named = [f"{variation} [{' '.join(names)}]" for variation, names in releases.items()]
    more = [f"and {len(named) - 8} more"] * (len(named) > 8)
    yield f"{first.api} {'; '.join(named[:8] + more)}"
    if first.fixed_by or first.reported_by:
        yield f"fixed by {list(first.fixed_by)}, reported by {list(first.reported_by)}"
    yield from (f"{aspect}: {left[aspect]}" for aspect in aspects)


if __name__ == "__main__":
    main()
