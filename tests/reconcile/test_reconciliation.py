"""Every legacy row and cent is migrated, left out or set aside, and a PASS says what it omits."""

import pytest
from small_tables import edit_mapping, migrates, one_table, section

pytestmark = pytest.mark.servers

PAYMENTS = "id int PRIMARY KEY, status varchar(9), amount double"
STORED = "id int PRIMARY KEY, status varchar(9), amount decimal(9,2)"
ROWS = "(1, 'paid', 300), (2, NULL, 50), (3, 'void', 7)"
MONEY = 'rule = "money"'
PARTS = ("migrated", "left_out", "set_aside")


def figures(report):
    """By table, or by table, column and currency: the total, then its parts."""
    found = {}
    for entry in report["reconciliation"]:
        found[entry["table"]] = tuple(entry[part] for part in ("rows", *PARTS))
        for money in entry["money"]:
            label = " ".join(filter(None, (entry["table"], money["column"], money["currency"])))
            found[label] = tuple(money[part] for part in ("total", *PARTS))
    return found


def test_what_where_leaves_out_is_shown_everywhere(any_blank):
    site = any_blank
    one_table(site, PAYMENTS, STORED, ROWS, more="where = \"status <> 'void'\"", amount=MONEY)
    expected = {"t": (3, 1, 2, 0), "t amount": ("357.00", "300.00", "57.00", "0.00")}
    for report in (site.passes("plan", "--all", "--json").json, migrates(site, "--all")):
        assert figures(report) == expected
        assert [(w["kind"], w["rows"]) for w in report["warnings"]] == [("where_null", 1)]
        assert report["not_covered"]["where"] == [
            {"table": "t", "sql": "status <> 'void'", "rows": 2}
        ]
    for command in (("plan",), ("verify", "--html", "page.html")):
        lines = [line.split() for line in site.passes(*command, "--all").out.splitlines()]
        assert lines[1:3] == [["t", "3", "1", "2", "0"], ["amount", *expected["t amount"]]]
        assert lines[-1][-4:] == ["2", "rows", "left", "out."]
    page = (site.folder / "page.html").read_text(encoding="utf-8")
    assert page.index("It leaves out 2 rows.") < page.index(">57.00<") < page.index("<dt>Scope")
    assert "`" not in page


def test_a_row_is_left_out_only_if_no_section_of_the_file_takes_it(blank):
    def taking(table, status, more=""):
        blank.target(f"CREATE TABLE {table} ({STORED})")
        return (
            f'[tables.{table}]\nfrom = "t"\nkey = "id"\nwhere = "status = \'{status}\'"\n{more}\n'
            'columns = { id = "id", status = "status", '
            'amount = { rule = "money", from = "amount" } }\n'
        )

    blank.legacy(
        f"CREATE TABLE t ({PAYMENTS}); CREATE TABLE log (n int); INSERT INTO log VALUES (1), (2);"
        "INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 20), (3, 'c', 300), (4, 'd', 4000), "
        "(5, 'e', 999999)"
    )
    blank.use_mapping(
        "[params]\nold = false\n"
        + taking("a", "a")
        + taking("b", "b")
        + taking("c", "c", "batch = 2")
        + taking("d", "d", 'enabled_by = "old"')
    )
    report = migrates(blank, "--all")
    assert figures(report) == {
        "t": (5, 3, 2, 0),
        "t amount": ("1004320.00", "321.00", "1003999.00", "0.00"),
    }
    left = report["not_covered"]
    assert report["reconciliation"][0]["other_batches"] == 1
    assert (left["switched_off"], left["other_batches"]) == (["d"], ["c"])
    assert [(table["table"], table["rows"]) for table in left["unread_tables"]] == [("log", 2)]


def test_a_sample_counts_within_its_owners(blank):
    rows = "(1, 'ann', 1), (2, 'ann', -20), (3, 'bob', 300), (4, 'bob', -4000)"
    more = 'where = "amount > 0"\nsample = { column = "status", param = "who" }'
    text = section(blank, PAYMENTS, STORED, rows, more=more, amount=MONEY)
    blank.use_mapping(f'[params]\nwho = ["ann"]\n{text}')
    assert figures(migrates(blank)) == {
        "t": (2, 1, 1, 0),
        "t amount": ("-19.00", "1.00", "-20.00", "0.00"),
    }


def test_money_on_a_side_that_no_column_takes_is_left_out(blank):
    rule = f'{MONEY}, side = "positive", negate = true'
    one_table(blank, PAYMENTS, STORED, "(1, '', 5), (2, '', -0.125)", amount=rule)
    assert figures(migrates(blank, "--all"))["t amount"] == ("4.875", "-0.125", "5.000", "0.000")


def test_currencies_are_never_added_up(any_blank):
    rows = "(1, 'USD', 1.005), (2, 'JPY', 99.5), (3, 'KWD', 1.0005), (4, 'XXX', 7), (5, 'USD', 2)"
    text = section(
        any_blank, PAYMENTS, STORED.replace("decimal(9,2)", "bigint"), rows,
        more="set_aside = { unlisted = 1 }", amount=f'{MONEY}, currency = "status"',
    )  # fmt: skip
    any_blank.use_mapping(f"[currencies]\nUSD = 2\nJPY = 0\nKWD = 3\n{text}")
    assert figures(migrates(any_blank, "--all")) == {
        "t": (5, 4, 0, 1),
        "t amount JPY": ("99.5", "99.5", "0.0", "0.0"),
        "t amount KWD": ("1.0005", "1.0005", "0.0000", "0.0000"),
        "t amount USD": ("3.005", "3.005", "0.000", "0.000"),
        "t amount XXX": ("7", "0", "0", "7"),
    }
    # A yen more and a cent less would cancel in one total.
    any_blank.target("UPDATE t SET amount = amount + (id = 2) - (id = 1)")
    (table,) = any_blank.run("verify", "--all", "--json").json["tables"]
    assert [
        (m["currency"], m["expected"], m["gap"], m["rounded_rows"]) for m in table["money"]
    ] == [
        ("JPY", "100", "1", 1),
        ("KWD", "1.001", "0.000", 1),
        ("USD", "3.01", "-0.01", 1),
    ]


def test_rows_that_are_left_out_may_hold_anything(blank):
    deep = "[" * 200 + "]" * 200
    rows = """(1, '{"a": "1.50"}'), (2, '{"a": "n/a"}'), (3, '{')"""
    legacy, target = "id int PRIMARY KEY, v text", "id int PRIMARY KEY, v decimal(9,2)"
    one_table(blank, legacy, target, rows, more='where = "id = 1"', v=f"{MONEY}, path = '$.a'")
    (money,) = migrates(blank, "--all")["reconciliation"][0]["money"]
    assert (money["column"], money["total"], money["unreadable"]) == ("v $.a", "1.50", 2)
    blank.legacy(f"INSERT INTO t VALUES (4, '{deep}')")
    assert figures(migrates(blank, "--all"))["t"] == (4, 1, 3, 0)


def test_is_null_on_a_zero_date_counts_as_the_mapper_takes_it(blank):
    rows, columns = "(1, '0000-00-00'), (2, '2020-01-01')", "id int PRIMARY KEY, day date NOT NULL"
    one_table(
        blank,
        columns,
        "id int PRIMARY KEY",
        rows,
        more='where = "day IS NULL"\nignore = ["day", "id"]',
    )
    report = migrates(blank, "--all")
    assert (figures(report), report["warnings"]) == ({"t": (2, 1, 1, 0)}, [])
    assert report["not_covered"]["ignored"] == [{"table": "t", "columns": ["day"]}]


JOINED = "SELECT p.ID, p.amount, u.name AS status FROM pay p JOIN users u ON u.id = p.user_id"


@pytest.fixture
def joined(blank):
    blank.legacy(
        "CREATE TABLE users (id int PRIMARY KEY, name varchar(9), phone text);"
        "CREATE TABLE pay (id int PRIMARY KEY, user_id int, amount double, fee double);"
        "INSERT INTO users VALUES (7, 'ann', '');"
        "INSERT INTO pay VALUES (1, 7, 5, 1), (2, 8, 99, 1)"
    )
    one_table(blank, PAYMENTS, STORED, amount=MONEY)
    blank.legacy("DROP TABLE t")
    edit_mapping(blank, 'from = "t"', f'select = "{JOINED.replace("p.ID", "p.ID AS id")}"')
    return blank


def test_rows_that_a_join_drops_are_left_out(joined):
    report = migrates(joined, "--all")
    assert figures(report) == {
        "pay": (2, 1, 1, 0),
        "pay amount": ("104.00", "5.00", "99.00", "0.00"),
    }
    assert report["not_covered"]["selects"] == [
        {
            "table": "t",
            "verified": {"id": "pay.id", "amount": "pay.amount", "status": "users.name"},
            "trusted": {},
            "base_tables": [
                {"table": "pay", "rows": 2, "estimated": False, "unread_columns": ["fee"]},
                {"table": "users", "rows": 1, "estimated": False, "unread_columns": ["phone"]},
            ],
            "counted_in": "pay",
        }
    ]


def test_an_expression_is_listed_as_trusted_also_inside_a_view(joined):
    edit_mapping(joined, "p.amount,", "p.amount - fee AS amount,")
    report = migrates(joined, "--all")
    assert figures(report) == {
        "pay": (2, 1, 1, 0),
        "t": (1, 1, 0, 0),
        "t amount": ("4.00", "4.00", "0.00", "0.00"),
    }
    assert report["not_covered"]["selects"][0]["trusted"] == {"amount": "p.amount - p.fee"}
    assert "trusted for amount = p.amount - p.fee" in " ".join(joined.passes("verify").out.split())
    joined.legacy(
        "RENAME TABLE pay TO old;"
        "CREATE VIEW pay AS SELECT id, user_id, -amount amount, fee FROM old"
    )
    edit_mapping(joined, "p.amount - fee AS amount,", "p.amount,")
    (select,) = migrates(joined, "--all")["not_covered"]["selects"]
    assert select["trusted"] in ({"amount": "-(old.amount)"}, {"amount": "-old.amount"})  # MariaDB
    assert select["verified"]["id"] == "old.id"


def test_rows_that_a_view_drops_are_left_out_and_counted_once(joined):
    select = JOINED.replace("p.ID", "p.ID AS id")
    joined.legacy(f"CREATE VIEW v AS {select.replace('p.amount', 'p.amount - fee AS amount')}")
    joined.legacy("INSERT INTO pay VALUES (3, 7, 1, 1)")
    edit_mapping(joined, f'select = "{select}"', 'from = "v"\nwhere = "id < 3"')
    assert figures(migrates(joined, "--all")) == {
        "pay": (3, 1, 2, 0),
        "v": (2, 1, 1, 0),
        "v amount": ("4.00", "4.00", "0.00", "0.00"),
    }
    assert joined.passes("verify", "--html", "p.html").out.endswith("; 2 rows left out.\n")
    assert "It leaves out 2 rows." in (joined.folder / "p.html").read_text(encoding="utf-8")


def test_a_select_that_no_table_accounts_for_says_so(joined):
    edit_mapping(joined, "p.ID AS id", "p.id + 0 AS id")
    assert migrates(joined)["not_covered"]["selects"][0]["counted_in"] is None
    assert "rows that it drops are not counted" in " ".join(joined.passes("verify").out.split())


def test_sql_that_fails_on_rows_outside_the_scope_stops_nothing(blank):
    first = section(blank, "id int PRIMARY KEY", rows="(1), (2)", more='where = "id = 1"')
    other = first.replace("tables.t", "tables.u").replace("id = 1", "EXP(id * 400) > 0")
    blank.use_mapping(first + other.replace("where =", "batch = 2\nwhere ="))
    report = migrates(blank, "--all")
    assert {warning["kind"] for warning in report["warnings"]} == {"not_reconciled"}


def test_a_locked_table_that_no_section_reads_holds_nothing_up(blank):
    one_table(blank, PAYMENTS, STORED, ROWS, amount=MONEY)
    blank.passes("map")
    blank.legacy("CREATE TABLE log (id int PRIMARY KEY); LOCK TABLES log WRITE")
    (log,) = blank.passes("verify", "--json").json["not_covered"]["unread_tables"]
    blank.legacy("UNLOCK TABLES")
    assert (log["table"], log["estimated"]) == ("log", True)
