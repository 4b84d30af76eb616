"""A table keyed by biz_no is cut into slices, and no row is lost between them."""

import pytest
from small_tables import one_table, small_chunks

from fixture.verify import rows

pytestmark = pytest.mark.servers

IDS = [start.ljust(32, "0") for start in ("0", "2", "55", "9", "a0", "aa", "ab", "c", "ff")]
# With those ids and three rows a slice, the boundaries are 3fc0…0g, 7f80…0g and bf40…0g.
EXTRA_IDS = [
    *(None, "", "\t", "3FC0000000000000G\t", "7f80000000000000g", "bf40000000000000g\0"),
    *("7f80000000000000", "B" * 32, "é", "ａ1", "_", "~", "😀"),
]
COLLATIONS = [
    ("utf8mb3_general_ci", "utf8mb4_unicode_ci", 4),
    ("latin1_swedish_ci", "utf8mb4_bin", 4),
    ("utf16_bin", None, 4),
    ("utf8mb4_bin", "utf8mb4_danish_ci", 1),
    ("utf8mb4_danish_ci", "utf8mb4_general_ci", 1),
]


@pytest.fixture
def tallies(monkeypatch):
    """Collects the tally of every slice that is compared."""
    small_chunks(monkeypatch, 3)
    collected, compare_slice = [], rows.compare_slice

    def compare_and_collect(*arguments):
        collected.append(compare_slice(*arguments))
        return collected[-1]

    monkeypatch.setattr(rows, "compare_slice", compare_and_collect)
    return collected


def mapped(site, legacy, target, more=""):
    collate = f"COLLATE {target}" if target else ""
    one_table(
        site,
        f"id VARCHAR(32) COLLATE {legacy} UNIQUE, n INT PRIMARY KEY",
        f"id VARCHAR(32) {collate} UNIQUE, n INT",
        ", ".join(f"('{biz_no}', {n})" for n, biz_no in enumerate(IDS)),
        more=more,
        id='rule = "biz_no"',
    )
    site.passes("map", "--all")


def counts(site):
    outcome = site.run("verify", "--all", "--json")
    return outcome.code, *outcome.tables("rows", "missing", "extra", "differing")["t"]


@pytest.mark.parametrize(("legacy", "target", "slices"), COLLATIONS)
def test_each_row_is_in_one_slice_with_its_partner(blank, tallies, legacy, target, slices):
    mapped(blank, legacy, target)
    assert (counts(blank), len(tallies)) == ((0, 9, 0, 0, 0), slices)
    assert all(tally.counts["rows"] == tally.counts["target_rows"] for tally in tallies)
    for extra_id in EXTRA_IDS:
        blank.target("INSERT INTO t VALUES (%s, 99)", extra_id)
    blank.target("DELETE FROM t WHERE n = 0; UPDATE t SET id = UPPER(id) WHERE n = 5")
    blank.target("UPDATE t SET n = 80 WHERE n = 8")
    assert counts(blank) == (1, 9, 2, 14, 1)


def test_an_extra_row_does_not_make_up_for_a_missing_one(any_blank, tallies):
    mapped(any_blank, "utf8mb3_general_ci", None)
    any_blank.target("UPDATE t SET id = CONCAT(LEFT(id, 31), '1')")
    assert (counts(any_blank), len(tallies)) == ((1, 9, 9, 9, 0), 4)


@pytest.mark.parametrize("odd", ["C".ljust(32, "0"), "é" * 32, "7f80000000000000g\t"])
def test_a_legacy_id_that_collations_may_place_apart_keeps_the_table_whole(blank, tallies, odd):
    mapped(blank, "utf8mb3_bin", "utf8mb4_general_ci")
    blank.legacy("INSERT INTO t VALUES (%s, 50)", odd)
    assert (counts(blank), len(tallies)) == ((1, 10, 1, 0, 0), 1)


def test_a_null_id_is_in_a_slice_and_an_id_that_is_left_out_is_in_none(blank, tallies):
    mapped(blank, "utf8mb3_bin", None, more='where = "n < 60"')
    blank.legacy("INSERT INTO t VALUES (NULL, 50), ('ZZ', 60)")
    assert (counts(blank), len(tallies)) == ((1, 10, 1, 0, 0), 4)
