"""A function in users' SQL that would turn a value into NULL stops the run."""

import pytest
from small_tables import cannot_run, edit_mapping, migrates

pytestmark = pytest.mark.servers

ROWS = "(1, 86400, '2020-01-31'), (2, NULL, NULL)"


def with_select(site, expression, source="select"):
    site.legacy(f"CREATE TABLE t (id INT PRIMARY KEY, n BIGINT, d DATE); INSERT t VALUES {ROWS}")
    site.target("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(30))")
    select = f"SELECT id, {expression} AS v FROM t"
    site.legacy(f"CREATE VIEW inside AS {select}; CREATE VIEW outside AS SELECT * FROM inside")
    site.use_mapping(f"""[tables.t]
        {f'select = "{select}"' if source == "select" else 'from = "outside"'}
        key = ["id"]
        columns = {{ id = "id", v = {{ rule = "text", from = "v" }} }}""")


@pytest.mark.parametrize(
    ("expression", "value", "bad_row"),
    [
        ("FROM_UNIXTIME(n)", "1970-01-02 00:00:00", "-86400, NULL"),
        ("COALESCE(DATE_FORMAT(from_unixtime (n), '%d'), NULL)", "02", "-1, NULL"),
        ("UNIX_TIMESTAMP(t.d)", "1580428800", "NULL, '1960-01-01'"),
        ("DATE(t.`d`) + INTERVAL (id) MONTH + INTERVAL 1 DAY", "2020-03-01", "NULL, '2020-00-00'"),
        ("TIMESTAMPDIFF(DAY, d, DATE_ADD(d, INTERVAL id + 1 DAY))", "2", "NULL, '0000-00-00'"),
        ("INTERVAL 3 * QUARTER(d) MONTH + t.d", "2020-04-30", "NULL, '0000-00-00'"),
        ("CASE WHEN id THEN d END - INTERVAL 1 - DAY(d) DAY", "2020-03-01", "NULL, '0000-00-00'"),
        ("7 MOD n", "7", "0, NULL"),
    ],
)
def test_good_values_pass_and_a_lost_one_stops_the_run(blank, expression, value, bad_row):
    with_select(blank, expression)
    migrates(blank, "--all")
    assert blank.target("SELECT v FROM t ORDER BY id") == [(value,), (None,)]
    blank.legacy(f"INSERT t VALUES (3, {bad_row})")
    for command in ("map", "verify"):
        assert "warned" in cannot_run(blank, command, "--all")
    assert blank.target.value("SELECT COUNT(*) FROM t") == "2"


def test_a_value_lost_in_a_nested_view_stops_the_run(blank):
    with_select(blank, "FROM_UNIXTIME(n)", "view")
    migrates(blank, "--all")
    blank.legacy("INSERT t VALUES (3, -5, NULL)")
    error = cannot_run(blank, "map", "--all")
    assert "the view inside may lose a value" in error and "FROM_UNIXTIME cannot take -5" in error


def test_sql_that_tests_for_null_itself_may_return_it(blank):
    with_select(blank, "IF(FROM_UNIXTIME(n) IS NULL, NULL, FROM_UNIXTIME(n))")
    blank.legacy("UPDATE t SET n = -5")
    migrates(blank, "--all")
    assert blank.target("SELECT v FROM t") == [(None,), (None,)]


def test_a_guard_changes_no_result_and_mistakes_no_table_name_for_a_function(blank):
    with_select(blank, "n")
    month = "DATE_FORMAT({}d, '%m')"
    select = f"""WITH log (id, d) AS (SELECT id, d FROM t WHERE d IS NOT NULL)
        SELECT IF({month.format("")} IS NULL, 9, 1) AS id,
            IFNULL({month.format("log.")}, 'all') AS v
        FROM log GROUP BY {month.format("log.")}"""
    rollup = "" if "MariaDB" in blank.legacy.value("SELECT VERSION()") else " WITH ROLLUP"
    edit_mapping(blank, '"SELECT id, n AS v FROM t"', f"'''{select}{rollup}'''")
    migrates(blank, "--all")
    assert blank.target("SELECT * FROM t") == [("1", "01"), ("9", "all")][: 1 + bool(rollup)]


def test_a_json_value_that_does_not_fit_its_type_stops_the_run(blank):
    column = "JSON_TABLE(JSON_ARRAY(n), '$' COLUMNS (x DECIMAL(6,1) PATH '$[0]')) j"
    with_select(blank, "n")
    edit_mapping(blank, "n AS v FROM t", f"x AS v FROM t, {column} WHERE n")
    migrates(blank, "--all")
    blank.legacy("UPDATE t SET n = 1234567 WHERE id = 1")
    assert "out of range" in cannot_run(blank, "map", "--all").lower()


def test_a_view_needs_show_view_and_where_may_leave_its_bad_row_out(blank):
    with_select(blank, "FROM_UNIXTIME(n)", "view")
    blank.legacy("INSERT t VALUES (3, -5, NULL)")
    edit_mapping(blank, 'from = "outside"', 'from = "inside"\nwhere = "id < 3"')
    blank.legacy("DROP USER IF EXISTS reader; CREATE USER reader IDENTIFIED BY 'reader'")
    blank.legacy(f"GRANT SELECT ON {blank.legacy.name}.* TO reader")
    blank.setenv(AC15_LEGACY_USER="reader", AC15_LEGACY_PASS="reader")
    assert "Grant it SHOW VIEW ON `finance_bk`.`inside`" in cannot_run(blank, "map", "--all")
    blank.legacy(f"GRANT SHOW VIEW ON {blank.legacy.name}.* TO reader")
    migrates(blank, "--all")


def test_a_backfill_stops_at_a_lost_value_and_copies_every_digit_of_a_float(blank):
    blank.target("""CREATE TABLE t (id INT PRIMARY KEY, n BIGINT, d DATETIME, f FLOAT, s TEXT);
        INSERT t VALUES (1, -5, '2020-01-01', 123456.75, NULL)""")
    blank.setenv(AC15_BACKFILL_URL=blank.server.url(blank.target.name).render_as_string(False))
    head = 'format = 1\nname = "b"\ntable = "t"\nwhere = "id = 1"\nexpect = 1\n[set]\n'
    (blank.folder / "b.toml").write_text(head + 'd = "FROM_UNIXTIME(n)"')
    assert blank.run("backfill", "apply", "b.toml").code == 2
    (blank.folder / "b.toml").write_text(head + 's = "f"')
    blank.passes("backfill", "apply", "b.toml")
    assert blank.target("SELECT d, s FROM t") == [("2020-01-01 00:00:00", "123456.75")]
