"""What each kind of join writes, refuses and counts, with literal values."""

import pytest
from bills import BUYER, FACT, LINES, SUM, TOTAL, with_bills, written
from pymysql.cursors import Cursor
from small_tables import cannot_run, edit_mapping, fails, migrates, small_chunks, warned

pytestmark = pytest.mark.servers


def test_a_join_to_one_row_needs_a_match_unless_it_is_optional(any_blank):
    with_bills(any_blank, BUYER, 'columns.mail = "buyer.mail"')
    assert written(any_blank, "mail") == ["ida@", "olaf@", None]
    any_blank.legacy("DELETE FROM person WHERE n = 2")
    assert fails(any_blank, "map", "--all") == [("mail", "no_match", 1)]
    edit_mapping(any_blank, '"person",', '"person", optional = true,')
    assert fails(any_blank, "verify", "--all")
    assert written(any_blank, "mail") == ["ida@", None, None]


@pytest.mark.parametrize(("pick", "cents"), [("first", "71464"), ("last", "9900")])
def test_a_name_that_stands_twice_is_refused_or_picked_and_counted(blank, pick, cents):
    with_bills(blank, FACT, TOTAL)
    blank.legacy("INSERT INTO fact VALUES (9, 1, 'total', '99.00')")
    assert fails(blank, "map", "--all") == [("cents", "several_matches", 1)]
    assert blank.target.contents() == {}
    edit_mapping(blank, '"said"', f'"said", pick = "{pick}"')
    assert written(blank, "cents") == [cents, "400", None]
    assert warned(blank, "verify", "--all") == [("bill", "picked")]
    mutants = blank.passes("mutate", "--all", "--json").json["mutants"]
    assert [m["outcome"] for m in mutants if m["kind"] == "the other pick"] == ["killed"]


@pytest.mark.parametrize(("way", "mail"), [("one", "olaf@"), ("apart", None)])
def test_a_key_that_only_the_collation_matches_needs_a_decision(blank, way, mail):
    with_bills(blank, BUYER, 'columns.mail = "buyer.mail"')
    blank.legacy("UPDATE doc SET login = 'OLAF' WHERE id = 2")
    assert fails(blank, "map", "--all") == [("mail", "equal_ids", 1)]
    edit_mapping(blank, '"person",', f'"person", optional = true, equal_ids = "{way}",')
    assert written(blank, "mail") == ["ida@", mail, None]


def test_a_key_that_the_joined_column_cannot_hold_matches_no_row(any_blank):
    with_bills(
        any_blank, BUYER.replace("on =", "optional = true, on ="), 'columns.mail = "buyer.mail"'
    )
    any_blank.legacy(
        "ALTER TABLE person CONVERT TO CHARSET latin1; UPDATE doc SET login = '中' WHERE id = 2;"
        "UPDATE person SET login = '?' WHERE n = 2"
    )
    assert written(any_blank, "mail") == ["ida@", None, None]


@pytest.mark.parametrize(("more", "cents"), [("", "1"), ('round = "each", ', "2")])
def test_a_sum_is_rounded_once_unless_each_row_is_to_be(any_blank, more, cents):
    with_bills(any_blank, LINES, SUM.replace("scale", f"{more}scale"))
    assert written(any_blank, "cents") == [cents, "150", None]


def test_a_sum_has_the_places_of_its_one_currency(blank):
    with_bills(blank, LINES, SUM.replace("scale = 2", 'currency = "lines.money", if_null = 0'))
    assert written(blank, "cents") == ["1", "2", "0"]
    blank.legacy("INSERT INTO line VALUES (4, 1, 5, 'JPY')")
    assert fails(blank, "map", "--all") == [("cents", "mixed_currencies", 1)]


@pytest.mark.parametrize("is_indexed", [True, False])
def test_chunks_and_a_missing_index_change_no_value(blank, monkeypatch, is_indexed):
    with_bills(blank, LINES, SUM, BUYER, 'columns.mail = "buyer.mail"')
    small_chunks(monkeypatch, 1)
    monkeypatch.setattr("fixture.load.source_rows.BLOCK_ROWS", 1)
    if not is_indexed:
        blank.legacy("ALTER TABLE line DROP KEY doc")
    assert warned(blank, "check") == [("bill", "no_index")] * (not is_indexed)
    assert written(blank, "CONCAT(mail, cents)") == ["ida@1", "olaf@150", None]


def test_a_value_of_any_type_can_be_counted(blank):
    counted = 'columns.cents = { rule = "integer", from = "lines.at", aggregate = "count" }'
    with_bills(blank, LINES, counted)
    for kind in ("date", "binary(16)", "json"):
        value = "'[]'" if kind == "json" else "'2025-01-01'"
        blank.legacy(f"ALTER TABLE line ADD at {kind}; UPDATE line SET at = {value} WHERE n > 1")
        assert written(blank, "cents") == ["1", "1", "0"]
        blank.legacy("ALTER TABLE line DROP at")


def test_a_name_that_no_row_has_is_warned_of(blank):
    with_bills(blank, FACT, TOTAL.replace("total", "totl"))
    assert warned(blank, "map", "--all") == [("bill", "unknown_name")]
    assert warned(blank, "verify", "--all") == [("bill", "unknown_name")]


def test_a_row_that_belongs_to_no_month_is_not_set_aside(blank):
    blank.legacy("CREATE TABLE t (at date); INSERT INTO t VALUES ('2025-01-05'), ('2025-01-00')")
    blank.target("CREATE TABLE t (month date PRIMARY KEY, n int)")
    blank.use_mapping("""
        [tables.t]
        from = "t"
        group_by = "month"
        key = "month"
        set_aside = { bad_date = 9, null_refused = 9 }
        columns.month = { rule = "datetime", from = "at", floor = "month" }
        columns.n = { rule = "integer", from = "at", aggregate = "count" }
    """)
    assert ("month", "bad_date", 1) in fails(blank, "map", "--all")


def test_workers_share_the_search_for_fatal_rows(blank, monkeypatch):
    with_bills(blank, FACT, TOTAL)
    monkeypatch.setattr("fixture.workers.PARALLEL_FROM_ROWS", 1)
    monkeypatch.setattr("fixture.commands.parallel_census.CENSUS_ROWS", 1)
    blank.legacy("INSERT INTO fact VALUES (8, 1, 'total', '1'), (9, 2, 'total', '2')")
    assert fails(blank, "map", "--all", "--jobs", 2) == [("cents", "several_matches", 2)]
    assert blank.target.contents() == {}
    blank.legacy("DELETE FROM fact WHERE n > 7")
    assert warned(blank, "map", "--all", "--jobs", 2) == []


def test_a_select_whose_rows_may_be_set_aside_is_run_five_times(blank, monkeypatch):
    with_bills(blank)
    blank.legacy("UPDATE fact SET said = '7,50' WHERE n = 1")
    blank.target("CREATE TABLE payer (id int PRIMARY KEY, FOREIGN KEY (id) REFERENCES bill (id))")
    blank.use_mapping("""
        [tables.bill]
        select = "SELECT doc AS id, MAX(said) AS total FROM fact WHERE name = 'total' GROUP BY doc"
        key = "id"
        generated = "mail"
        set_aside = { not_a_number = 5, out_of_range = 5, clash = 5 }
        columns = { id = "id", cents = { rule = "money", from = "total", scale = 2 } }
        [tables.payer]
        from = "doc"
        key = "id"
        ignore = "login"
        set_aside = { orphan = 5 }
        columns.id = "id"
    """)
    sent, execute = [], Cursor.execute
    monkeypatch.setattr(
        Cursor, "execute", lambda c, sql, *a: sent.append(sql) or execute(c, sql, *a)
    )
    blank.passes("map", "--all")
    assert len([sql for sql in map(str, sent) if "MAX(said)" in sql and "LIMIT 0" not in sql]) == 5
    assert blank.target("SELECT * FROM payer JOIN bill USING (id)") == [("2", None, "400")]


def test_groups_are_written_verified_pruned_and_cleaned(any_blank):
    with_bills(any_blank)
    any_blank.target("CREATE TABLE sold (money char(3) PRIMARY KEY, minor bigint, n int)")
    any_blank.use_mapping("""
        [currencies]
        EUR = 2
        JPY = 0
        [tables.sold]
        from = "line"
        group_by = "money"
        key = "money"
        ignore = "doc"
        columns.money = "money"
        columns.minor = { rule = "money", from = "price", aggregate = "sum", currency = "money" }
        columns.n = { rule = "integer", from = "n", aggregate = "count" }
    """)
    migrates(any_blank, "--all")
    assert any_blank.target("SELECT * FROM sold") == [("EUR", "1", "2"), ("JPY", "2", "1")]
    any_blank.passes("idem", "--all")
    any_blank.legacy("UPDATE line SET money = 'EUR'")
    any_blank.passes("map", "--all", "--prune")
    assert any_blank.target("SELECT * FROM sold") == [("EUR", "151", "3")]
    any_blank.passes("clean", "--all")
    assert any_blank.target.contents() == {}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ((BUYER,), "join.buyer: nothing reads it"),
        ((BUYER, 'columns.mail = "buyer.mial"'), "person has no column 'mial'. Did you mean"),
        ((LINES, 'columns.mail = "lines.money"'), "give it an `aggregate`"),
        ((FACT, TOTAL.replace("scale", 'aggregate = "sum", scale')), "`aggregate` needs"),
        ((LINES, SUM.replace('"sum"', '"count"')), "has no aggregate 'count'"),
        ((LINES.replace("doc =", "price ="), SUM), "price is double, and cannot be matched"),
        ((LINES.replace('"id"', '"buyer.n"'), SUM), "no column of the section or of an earlier"),
    ],
)
def test_a_wrong_join_is_named(blank, lines, message):
    with_bills(blank, *lines)
    assert message in cannot_run(blank, "map", "--all")
