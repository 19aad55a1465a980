"""The ledger of changes between Keras 2 and 3 is closed, and says what tfmod really does."""

import importlib

import pytest
from survey import page, records, rows
from survey.migrating import migrated
from survey.probe import RELEASES

each_family = pytest.mark.parametrize("family", records.families())


@each_family
def test_every_difference_has_a_row(family):
    ledger = rows.read(family)
    assert [found for found in records.read(family) if rows.open_aspects(found, ledger)] == []


@each_family
def test_every_row_is_needed_and_its_rule_still_fires(family):
    module, differences = importlib.import_module(f"survey.families.{family}"), records.read(family)
    probes = {(p.api, p.variation, r.name): (p, r) for r in RELEASES for p in module.probes(r)}
    assert [found for found in differences if found[:3] not in probes] == []
    for row in rows.read(family):
        found = next(filter(row.closes, differences), None)
        assert found, row
        if row.rule:
            now = migrated(*probes[found[:3]])
            rules = now.reported_by if row.rule in found.reported_by else now.fixed_by
            assert row.rule in rules, (row, found)


def test_the_page_is_current():
    assert page.FILE.read_text(encoding="utf-8") == page.text()
