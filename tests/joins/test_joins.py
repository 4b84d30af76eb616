"""What each kind of join writes, refuses and counts, with literal values."""

import pytest
from pymysql.cursors import Cursor
from saving import add_to_mapping, saved_as_suggested, saved_rows
from small_tables import cannot_run, edit_mapping, fails, migrates, small_chunks, warned

pytestmark = pytest.mark.servers

CI = "COLLATE utf8mb4_general_ci"
BUYER = 'join.buyer = { table = "person", on = { login = "login" } }'
FACT = 'join.fact = { table = "fact", on = { doc = "id" }, name = "name", value = "said" }'
LINES = 'join.lines = { table = "line", on = { doc = "id" }, many = true }'
TOTAL = 'columns.cents = { rule = "money", from = "fact.total", scale = 2 }'
SUM = 'columns.cents = { rule = "money", from = "lines.price", aggregate = "sum", scale = 2 }'


def with_bills(site, *lines):
    site.legacy(f"""
    CREATE TABLE doc (id int PRIMARY KEY, login varchar(9) {CI});
    CREATE TABLE person (n int PRIMARY KEY, login varchar(9) {CI}, mail text, KEY (login));
    CREATE TABLE fact (n int PRIMARY KEY, doc int, name varchar(9) {CI}, said text, KEY (doc));
    CREATE TABLE line (n int PRIMARY KEY, doc int, price double, money char(3), KEY (doc));
    INSERT INTO doc VALUES (1, 'ida'), (2, 'olaf'), (3, NULL);
    INSERT INTO person VALUES (1, 'ida', 'ida@'), (2, 'olaf', 'olaf@'), (3, 'ken', 'ken@');
    INSERT INTO fact VALUES (1, 1, 'total', '714.64'), (2, 2, 'total', '4'), (3, 2, 'note', 'x');
    INSERT INTO line VALUES (1, 1, 0.005, 'EUR'), (2, 1, 0.005, 'EUR'), (3, 2, 1.5, 'JPY')""")
    site.target("CREATE TABLE bill (id int PRIMARY KEY, mail text, cents bigint)")
    rules = "\n".join(lines)
    unused = [column for column in ("mail", "cents") if f"columns.{column}" not in rules]
    site.use_mapping(
        '[currencies]\nEUR = 2\nJPY = 0\n[tables.bill]\nfrom = "doc"\nkey = "id"\n'
        f'ignore = "login"\ngenerated = {unused}\ncolumns.id = "id"\n{rules}'
    )


def written(site, column):
    migrates(site, "--all")
    return [value for (value,) in site.target(f"SELECT {column} FROM bill ORDER BY id")]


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


def test_a_masked_sample_keeps_no_number_of_a_name_that_holds_no_money(blank):
    with_bills(
        blank, FACT, TOTAL, 'columns.mail = { rule = "text", from = "fact.prefs", path = "$.a" }'
    )
    edit_mapping(blank, 'columns.id = "id"', 'columns.id = "id"\ncolumns.phone = "fact.phone"')
    blank.target("ALTER TABLE bill ADD phone text")
    blank.legacy(
        """INSERT INTO fact VALUES (8, 1, 'prefs', '{"a": 1}'), (9, 1, 'phone', '4917155501')"""
    )
    saved_as_suggested(blank, "--all")
    said = {name: value for _, _, name, value in saved_rows("fact")}
    assert (said["total"], len(said["phone"])) == ("4", 10)
    assert said["phone"] != "4917155501"


@pytest.mark.parametrize("kind", ["bigint", "decimal(20,0)", "text"])
def test_each_name_is_masked_like_a_column_of_its_own(blank, kind):
    rules = [
        'columns.mail = { rule = "text", from = "fact.phone" }',
        'columns.dob = { rule = "datetime", from = "fact.dob", unit = "seconds" }',
        'columns.paid = { rule = "datetime", from = "fact.paid", unit = "seconds" }',
    ]
    with_bills(blank, FACT, TOTAL, *rules[: 3 if kind == "bigint" else 1])
    if kind == "bigint":
        blank.target("ALTER TABLE bill ADD dob datetime, ADD paid datetime")
    blank.legacy(
        f"DELETE FROM fact; ALTER TABLE fact MODIFY said {kind}; INSERT INTO fact VALUES "
        "(1, 1, 'total', 714), (2, 1, 'phone', 4917155501), (3, 1, 'dob', 864000000), "
        "(4, 1, 'paid', 864000000)"
    )
    blank.setenv(AC15_MASK_KEY="a key that repeats")
    masks, _ = saved_as_suggested(blank, "--all")
    assert masks["fact.said"] == {"by": "name", "keep": ["total"], "else": "scramble"}
    said = {name: int(value) for _, _, name, value in saved_rows("fact")}
    assert said["total"] == 714
    assert (said["phone"] - 4917155501) % 86400  # it is not moved like a date
    if kind == "bigint":
        assert (said["dob"] % 86400, said["paid"] % 86400) == (0, 0)
        assert len({said["dob"], said["paid"], 864000000}) == 3


def test_amounts_in_text_that_are_added_up_stay_in_a_masked_sample(blank):
    with_bills(blank, LINES, SUM)
    blank.legacy("ALTER TABLE line MODIFY price text")
    blank.target("CREATE TABLE sold (doc int PRIMARY KEY, cents int)")
    add_to_mapping(
        blank,
        """
        [tables.sold]
        from = "line"
        group_by = "doc"
        key = "doc"
        ignore = ["n", "money"]
        columns.doc = "doc"
        columns.cents = { rule = "money", from = "price", aggregate = "sum", scale = 2 }""",
    )
    saved_as_suggested(blank, "--all")
    assert [row[2] for row in saved_rows("line")] == ["0.005", "0.005", "1.5"]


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


WITH_IDS = """
CREATE TABLE ids (old varchar(99) COLLATE utf8mb4_bin PRIMARY KEY, new char(26) NOT NULL);
CREATE TABLE t (n int PRIMARY KEY, owner char(26), label text)"""
PARTS = """
[identities.party]
table = "ids"
legacy_id = "old"
canonical_id = "new"
mint = { namespace = "party", at = 2026-01-01T00:00:00Z }
[tables.t]
from = "t"
key = "n"
columns.n = "n"
columns.owner = { rule = "identity", parts = ["a", "b"], of = "party" }
columns.label = { rule = "concat", parts = ["a", "b"], separator = "/" }
"""


def test_each_part_of_an_id_is_compared_under_its_own_collation(any_blank):
    any_blank.legacy(f"""
    CREATE TABLE t (n int PRIMARY KEY, a varchar(9) {CI}, b varchar(9) COLLATE utf8mb4_bin);
    INSERT INTO t VALUES (1, 'ulm', 'x'), (2, 'ulm ', 'x'), (3, 'ULM', 'x'), (4, 'ulm', 'X')""")
    any_blank.target(WITH_IDS)
    any_blank.use_mapping(PARTS)
    assert fails(any_blank, "map", "--all") == [("owner", "equal_ids", 3)]
    any_blank.use_mapping(PARTS.replace("mint =", 'equal_ids = "one"\nmint ='))
    migrates(any_blank, "--all")
    parties = "SELECT GROUP_CONCAT(n ORDER BY n) FROM t GROUP BY owner ORDER BY 1"
    assert any_blank.target(parties) == [("1,2,3",), ("4",)]


def test_two_different_keys_of_parts_never_give_one_id(any_blank):
    any_blank.legacy(f"""
    CREATE TABLE t (n int PRIMARY KEY, a varchar(9) {CI}, b varchar(9) {CI});
    INSERT INTO t VALUES (1, '1', '23'), (2, '12', '3'), (3, '1,2', '3'), (4, '1', '2,3'),
      (5, '1:2', ''), (6, '', '1:2'), (7, '1', '23'), (8, NULL, '3')""")
    any_blank.target(WITH_IDS)
    any_blank.use_mapping(PARTS)
    migrates(any_blank, "--all")
    rows = "SELECT GROUP_CONCAT(n ORDER BY n), MIN(label) FROM t GROUP BY owner ORDER BY 1"
    assert any_blank.target(rows) == [
        *(("1,7", "1/23"), ("2", "12/3"), ("3", "1,2/3"), ("4", "1/2,3")),
        *(("5", "1:2/"), ("6", "/1:2"), ("8", None)),
    ]
    assert any_blank.target("SELECT owner FROM t WHERE n = 8") == [(None,)]
