"""How the reconciliation accounts for the rows and amounts of a joined table."""

import pytest
from bills import BUYER, FACT, LINES, SUM, TOTAL, with_bills, written
from small_tables import migrates, warned

pytestmark = pytest.mark.servers


def money(report):
    entries = ((table["table"], m) for table in report["reconciliation"] for m in table["money"])
    return [(table, m["column"], m["migrated"], m["left_out"]) for table, m in entries]


def test_a_fallback_that_is_not_taken_is_not_called_migrated(blank):
    with_bills(blank, FACT, TOTAL.replace('"fact.total"', '["fact.total", "fact.was"]'))
    blank.legacy("INSERT INTO fact VALUES (9, 1, 'was', '999')")
    assert money(migrates(blank, "--all")) == [("bill", "fact.total or fact.was", "718.64", "0.00")]


def test_a_table_with_one_row_for_each_row_may_have_an_orphan_too(blank):
    one_line = 'join.lines = { table = "line", on = { n = "id" } }'
    with_bills(blank, one_line, SUM.replace('aggregate = "sum", ', ""))
    blank.legacy("INSERT INTO line VALUES (99, 1, 700, 'EUR')")
    assert money(migrates(blank, "--all")) == [("line", "price", "1.51", "700.00")]
    assert ("line", "orphaned_amount") in warned(blank, "verify", "--all")


def test_an_amount_that_counts_twice_is_warned_of(blank):
    with_bills(blank, LINES.replace('doc = "id"', 'money = "login"'), SUM)
    blank.legacy(
        "ALTER TABLE line ADD KEY (money); UPDATE doc SET login = IF(id = 3, 'EUR', 'JPY')"
    )
    assert written(blank, "cents") == ["150", "150", "1"]
    report = blank.passes("verify", "--all", "--json").json
    assert [(w["kind"], w["rows"]) for w in report["warnings"]] == [("shared_amount", 1)]


def test_an_amount_that_another_join_takes_is_no_orphan(blank):
    by_number = 'join.other = { table = "line", on = { n = "id" }, many = true }'
    as_mail = SUM.replace("cents", "mail").replace("lines", "other")
    with_bills(blank, LINES, SUM, by_number, as_mail)
    blank.target("ALTER TABLE bill MODIFY mail bigint")
    blank.legacy("UPDATE line SET doc = NULL, price = 1")
    assert migrates(blank, "--all")["warnings"] == []


def test_a_join_that_reads_no_amount_does_not_make_an_orphan_owned(blank):
    lines = """[tables.item]
        from = "line"
        key = "n"
        ignore = ["price", "money"]
        join.fact = { table = "fact", on = { doc = "doc" }, name = "name", value = "said" }
        columns = { n = "n", note = "fact.note" }"""
    with_bills(blank, FACT, TOTAL, lines)
    blank.target("CREATE TABLE item (n int PRIMARY KEY, note text)")
    blank.legacy("DELETE FROM doc WHERE id = 1")
    assert [w["kind"] for w in migrates(blank, "--all")["warnings"]] == ["orphaned_amount"]


def test_the_reconciliation_counts_joined_rows_and_names_an_amount_with_no_owner(blank):
    with_bills(blank, FACT, TOTAL, BUYER, 'columns.mail = "buyer.mail"')
    blank.legacy("INSERT INTO fact VALUES (9, 99, 'total', '700.00')")
    report = migrates(blank, "--all")
    tables = {table["table"]: table for table in report["reconciliation"]}
    counts = {name: (table["migrated"], table["left_out"]) for name, table in tables.items()}
    assert counts == {"doc": (3, 0), "fact": (2, 2), "person": (2, 1)}
    assert [(m["column"], m["migrated"], m["left_out"]) for m in tables["fact"]["money"]] == [
        ("total", "718.64", "700.00")
    ]
    assert tables["fact"]["left_out_names"] == [{"name": n, "rows": 1} for n in ("note", "total")]
    (warning,) = report["warnings"]
    assert (warning["kind"], warning["examples"][0]["key"]) == ("orphaned_amount", {"doc": "99"})


@pytest.mark.parametrize(
    "total",
    [
        "s.said AS total FROM doc d LEFT JOIN fact s ON s.doc = d.id AND s.name = 'total'",
        "(SELECT said FROM fact WHERE doc = d.id AND name = 'total') AS total FROM doc d",
    ],
    ids=["a join", "a subquery"],
)
def test_the_rows_that_a_select_joins_are_trusted_and_not_called_left_out(blank, total):
    with_bills(blank)
    blank.legacy("INSERT INTO fact VALUES (9, 99, 'total', '700.00')")
    blank.target("CREATE TABLE note (n int PRIMARY KEY)")
    blank.use_mapping(f"""
        [tables.bill]
        select = "SELECT d.id, {total}"
        key = "id"
        generated = "mail"
        columns = {{ id = "id", cents = {{ rule = "money", from = "total", scale = 2 }} }}
        [tables.note]
        from = "fact"
        key = "n"
        where = "name = 'note'"
        ignore = ["doc", "name", "said"]
        columns.n = "n"
    """)
    (fact,) = (t for t in migrates(blank, "--all")["reconciliation"] if t["table"] == "fact")
    assert (fact["migrated"], fact["left_out"], fact["trusted"]) == (1, 1, 2)
    assert "1 row left out; 2 rows trusted to a `select`." in blank.passes("verify", "--all").out
