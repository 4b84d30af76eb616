"""Both halves share the user's own SQL, so the server must not silently lose a value in it."""

import pytest
from small_tables import cannot_run, edit_mapping, fails, migrates, one_table

pytestmark = pytest.mark.servers


def computing(site, source, expression, kind, rows, **rule):
    one_table(site, "id INT PRIMARY KEY, v BIGINT", f"id INT PRIMARY KEY, v {kind}", **rule)
    site.legacy("ALTER TABLE t ADD at DATETIME, ADD zone VARCHAR(20)")
    site.legacy(f"INSERT INTO t VALUES {rows}")
    select = f"SELECT id, {expression} AS v FROM t"
    site.legacy(f"CREATE VIEW seen AS {select}")
    edit_mapping(
        site, 'from = "t"', 'from = "seen"' if source == "view" else f'select = "{select}"'
    )


@pytest.mark.parametrize("source", ["select", "view"])
def test_a_quotient_keeps_its_digits_and_rounding_it_is_counted(any_blank, source):
    rows = "(1, 1234567, NULL, NULL)"
    computing(any_blank, source, "v / 1000000", "DECIMAL(9,5)", rows, v='rule = "money"')
    (rounded,) = migrates(any_blank)["warnings"]
    assert (rounded["kind"], any_blank.target("SELECT v FROM t")) == ("rounded", [("1.23457",)])


def test_a_division_by_zero_stops_the_run(blank):
    computing(blank, "select", "1 / v", "DECIMAL(9,5)", "(1, 0, NULL, NULL)", v='rule = "money"')
    assert "Division by 0" in cannot_run(blank, "map")


@pytest.mark.parametrize(
    ("source", "expression", "kind", "rule", "stored"),
    [
        ("select", "v / 100 / 12 * 6", "DECIMAL(9,2)", "money", "50.01"),
        ("select", "(SELECT AVG(v * 0.01) FROM t)", "DECIMAL(9,2)", "copy", "100.01"),
        ("select", "CONCAT(v / 8, '%')", "VARCHAR(20)", "copy", "1250.1250%"),
        ("view", "CONCAT(v / 8, '%')", "VARCHAR(20)", "copy", "1250.1250%"),
    ],
)
def test_both_halves_see_one_quotient(blank, source, expression, kind, rule, stored):
    computing(blank, source, expression, kind, "(1, 10001, NULL, NULL)", v=f'rule = "{rule}"')
    migrates(blank)
    assert blank.target("SELECT v FROM t") == [(stored,)]


def test_a_time_that_convert_tz_does_not_convert_stops_the_run(blank):
    rows = "(1, 0, '2024-01-15 12:00', '+01:00'), (2, 0, NULL, NULL)"
    computing(blank, "select", "convert_tz(at, zone, '+00:00')", "DATETIME", rows)
    migrates(blank)
    assert blank.target("SELECT v FROM t ORDER BY id") == [("2024-01-15 11:00:00",), (None,)]
    for spoiled in ("zone = 'Nowhere/Land'", "zone = '+01:00', at = '1970-01-01 00:30'"):
        blank.legacy(f"UPDATE t SET {spoiled} WHERE id = 1")
        for command in ("plan", "verify"):
            assert "CONVERT_TZ cannot take" in cannot_run(blank, command)


@pytest.mark.parametrize("source", ["select", "view"])
def test_check_names_a_zone_that_the_server_lacks(blank, source):
    expression = "CONVERT_TZ(at, 'Nowhere/Land', '+00:00')"
    computing(blank, source, expression, "DATETIME", "(1, 0, NULL, NULL)")
    assert "does not know the time zone 'Nowhere/Land'" in blank.refuses(2, "check").out


@pytest.mark.parametrize(
    ("where", "command"), [("load", "verify"), ("sql", "verify"), ("convert", "map")]
)
def test_a_custom_rule_that_exits_does_not_pass(blank, where, command):
    (blank.folder / "own.py").write_text(
        f"import sys\ndef at(place): return place == {where!r} and sys.exit(0)\nat('load')\n"
        "class Own:\n"
        "    def sql(self, column): return at('sql') or column\n"
        "    def convert(self, text): return at('convert') or text\n"
    )
    rule = 'rule = "custom", use = "own.py:Own"'
    one_table(blank, "id INT PRIMARY KEY, v INT", rows="(1, 1)", v=rule)
    assert "SystemExit(0)" in cannot_run(blank, command)


def test_a_lone_surrogate_from_a_custom_rule_is_a_finding(blank):
    (blank.folder / "own.py").write_text(
        "class Own:\n"
        "    def sql(self, column): return column\n"
        "    def convert(self, text): return chr(0xD800)\n"
    )
    rule = 'rule = "custom", use = "own.py:Own"'
    one_table(blank, "id INT PRIMARY KEY, v TEXT", rows="(1, 'a')", v=rule)
    assert fails(blank, "map") == [("v", "bad_character", 0)]
