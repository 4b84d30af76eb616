"""A private database is put back as it was."""

import pytest
from sites import LEGACY

from fixture.saved.mysql_baseline import MySQLBaseline


@pytest.mark.servers
@pytest.mark.parametrize(
    "change",
    [
        "UPDATE a SET n = 3 - n",
        "DELETE FROM a",
        "INSERT INTO a (n) VALUES (9); DELETE FROM a WHERE n = 9",
        "INSERT INTO b VALUES (3, 1)",
        "ALTER TABLE a ADD m INT; CREATE TABLE c (n INT); DROP TRIGGER counted",
        f"DROP DATABASE {LEGACY}",
    ],
)
def test_rows_counters_and_definitions_come_back_and_no_trigger_fires(blank, change):
    blank.legacy(
        "CREATE TABLE a (id INT AUTO_INCREMENT PRIMARY KEY, n INT) AUTO_INCREMENT = 50;"
        "CREATE TABLE b (id INT PRIMARY KEY, a INT, "
        "FOREIGN KEY (a) REFERENCES a (id) ON DELETE CASCADE);"
        "INSERT INTO a VALUES (1, 1), (2, 2); INSERT INTO b VALUES (1, 2);"
        "CREATE TRIGGER counted AFTER INSERT ON b FOR EACH ROW UPDATE a SET n = n + 10"
    )
    baseline = MySQLBaseline(blank.legacy_server.endpoint, LEGACY)
    blank.legacy(change)
    baseline.reset()
    blank.legacy(f"USE {LEGACY}; INSERT INTO a (n) VALUES (0); INSERT INTO b VALUES (2, 1)")
    assert blank.legacy("SHOW TABLES") == [("a",), ("b",)]
    assert blank.legacy.contents() == {
        "a": [("1", "11"), ("2", "12"), ("50", "10")],
        "b": [("1", "2"), ("2", "1")],
    }
