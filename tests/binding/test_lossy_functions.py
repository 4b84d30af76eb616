"""A function in users' SQL that would turn a value into NULL stops the run."""

import pytest
from small_tables import cannot_run, migrates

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


def test_so_it_does_beneath_views(blank):
    with_select(blank, "FROM_UNIXTIME(n)", "view")
    migrates(blank, "--all")
    blank.legacy("INSERT t VALUES (3, -5, NULL)")
    said = cannot_run(blank, "map", "--all")
    assert "the view inside may lose a value" in said and "FROM_UNIXTIME cannot take -5" in said


def test_null_may_be_asked_for(blank):
    with_select(blank, "IF(FROM_UNIXTIME(n) IS NULL, NULL, FROM_UNIXTIME(n))")
    blank.legacy("UPDATE t SET n = -5")
    migrates(blank, "--all")
    assert blank.target("SELECT v FROM t") == [(None,), (None,)]
