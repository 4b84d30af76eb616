"""Each recipe in docs/recipes.md runs as it is written, and gives what the page says."""

import re
from pathlib import Path

import pytest
from manual_pages import blocks, run_as_shown
from small_tables import fails, migrates

pytestmark = pytest.mark.servers

PAGE = (Path(__file__).parents[2] / "docs/recipes.md").read_text(encoding="utf-8")
RECIPES = dict(part.split("\n", 1) for part in PAGE.split("\n## ")[1:])


def set_up_recipe(site, heading):
    sql, toml = re.findall(r"```(?:sql|toml)\n(.*?)```", RECIPES[heading], re.DOTALL)
    legacy, target = sql.split("-- target\n")
    site.legacy(legacy)
    site.target(target)
    site.use_mapping(toml)


def run_recipe(site, heading):
    """Makes the recipe's tables, maps them, and returns what `verify` reports."""
    set_up_recipe(site, heading)
    return migrates(site, "--all")


def trusted(report):
    return [column for select in report["not_covered"]["selects"] for column in select["trusted"]]


def reconciled(report):
    return [(t["table"], t["migrated"], t["left_out"]) for t in report["reconciliation"]]


def test_the_first_recipe_prints_what_the_page_shows(blank):
    set_up_recipe(blank, "One row into two ledger lines")
    (transcript,) = blocks("docs/recipes.md", "console")
    run_as_shown(blank, transcript)


def test_one_row_becomes_two_lines_and_nothing_is_trusted(blank):
    report = run_recipe(blank, "One row into two ledger lines")
    assert blank.target.contents()["line"] == [
        ("1", "in", "20", "1250"),
        ("1", "out", "10", "-1250"),
        ("2", "in", "30", "101"),
        ("2", "out", "20", "-101"),
    ]
    assert (trusted(report), reconciled(report)) == ([], [("transfer", 2, 0)])


def test_many_rows_become_one_whose_exact_total_is_rounded_once(blank):
    report = run_recipe(blank, "Many rows into one")
    # As DOUBLEs, 0.7 + 0.1 + 0.005 is just under 0.805.
    assert blank.target.contents()["balance"] == [("10", "3", "81"), ("20", "1", "-500")]
    assert (trusted(report), reconciled(report)) == ([], [("movement", 4, 0)])


def test_a_key_value_table_becomes_columns_and_the_other_total_shows(blank):
    report = run_recipe(blank, "A key/value table into columns")
    assert blank.target.contents()["bill"] == [("1", None, "71464"), ("2", "Ulm", "500")]
    assert (trusted(report), reconciled(report)) == ([], [("post", 2, 0), ("meta", 3, 1)])
    assert report["reconciliation"][1]["money"][0]["left_out"] == "99.00"


def test_the_page_on_joins_prints_what_it_shows(blank):
    (sql,), (toml,), (shown,) = (blocks("docs/joins.md", of) for of in ("sql", "toml", "console"))
    legacy, target = sql.split("-- target\n")
    blank.legacy(legacy)
    blank.target(target)
    blank.use_mapping(toml)
    run_as_shown(blank, shown)
    assert blank.target("SELECT * FROM orders") == [
        ("1", "ida@example.org", "1999", "1999"),
        ("2", None, None, None),
    ]


def test_a_rounding_line_balances_its_entry_and_hides_no_fault_of_legacy(blank):
    report = run_recipe(blank, "A rounding line")
    assert blank.target.contents()["line"] == [
        ("1", "0", "1"),
        ("1", "1", "120"),
        ("1", "2", "-101"),
        ("1", "3", "-20"),
        ("2", "1", "700"),
        ("2", "2", "-700"),
    ]
    assert trusted(report) == ["difference"]
    blank.legacy("UPDATE posting SET amount = 7.01 WHERE amount = 7")
    blank.passes("map", "--all")
    assert fails(blank, "verify", "--all") == [(None, "check", 1)]


def test_identical_rows_of_a_table_with_no_key_all_arrive(blank):
    report = run_recipe(blank, "A table with no key")
    assert blank.target.contents()["sale"] == [
        ("2025-05-02", "1", "350"),
        ("2025-05-02", "2", "350"),
        ("2025-05-02", "3", "990"),
        ("2025-05-03", "1", "350"),
    ]
    assert trusted(report) == ["sale_no"]


def test_the_fallback_column_is_read_in_its_own_zone(blank):
    report = run_recipe(blank, "A fallback column in another zone")
    assert blank.target.contents()["booking"] == [
        ("1", "2025-07-01 10:00:00"),
        ("2", "2025-07-01 10:00:00"),
        ("3", "2025-10-26 00:30:00"),
        ("4", "2025-12-01 11:00:00"),
    ]
    assert (trusted(report), reconciled(report)) == ([], [("booking", 4, 0)])
