"""No delete or update reaches a row that is not ours."""

import pytest
from sites import LEAST_PRIVILEGES
from small_tables import fails, migrates, one_table, section

pytestmark = pytest.mark.servers

PARENT = "id INT PRIMARY KEY, no CHAR(2) NOT NULL UNIQUE"
IN_USE = [(None, "in_use", 1)]


def child(action, parent="t"):
    return f"id INT PRIMARY KEY, no CHAR(2), FOREIGN KEY (no) REFERENCES {parent} (NO) {action}"


@pytest.mark.parametrize("action", ["CASCADE", "SET NULL"])
def test_an_update_is_not_carried_into_a_child_of_others(blank, action):
    one_table(blank, PARENT, rows="(1, 'A1'), (2, 'A2')")
    blank.passes("map")
    blank.target(f"CREATE TABLE c ({child(f'ON UPDATE {action}')}); INSERT INTO c VALUES (9, 'A2')")
    blank.legacy("UPDATE t SET no = 'B1' WHERE id = 1")
    migrates(blank)
    blank.legacy("UPDATE t SET no = 'B2' WHERE id = 2")
    assert fails(blank, "map", "--overwrite") == IN_USE
    assert blank.target("SELECT * FROM c") == [("9", "A2")]


def test_a_restore_is_not_carried_into_a_child_of_others(blank):
    one_table(blank, PARENT, rows="(1, 'A1')")
    blank.target("INSERT INTO t VALUES (1, 'Z9')")
    blank.passes("map", "--overwrite")
    blank.target(f"CREATE TABLE c ({child('ON UPDATE CASCADE')}); INSERT INTO c VALUES (9, 'A1')")
    assert fails(blank, "clean") == IN_USE
    assert blank.target("SELECT * FROM c") == [("9", "A1")]


def test_an_update_may_be_carried_into_our_own_children(blank):
    parent = section(blank, PARENT, rows="(1, 'A1')")
    legacy = "id INT PRIMARY KEY, no CHAR(2)"
    own = section(blank, legacy, child("ON UPDATE CASCADE"), "(9, 'A1')", name="c")
    blank.use_mapping(parent + own)
    blank.passes("map")
    blank.legacy("UPDATE t SET no = 'B1'; UPDATE c SET no = 'B1'")
    migrates(blank)
    blank.passes("clean")
    assert blank.target.contents() == {}


def test_a_trigger_that_removes_children_does_not_hide_them(blank):
    one_table(blank, PARENT, rows="(1, 'A1')")
    blank.passes("map")
    blank.target(f"CREATE TABLE c ({child('')}); INSERT INTO c VALUES (9, 'A1')")
    blank.target("CREATE TRIGGER tidy BEFORE DELETE ON t FOR EACH ROW DELETE FROM c")
    assert fails(blank, "clean") == IN_USE


@pytest.mark.parametrize(("action", "status"), [("CASCADE", 0), ("RESTRICT", 1)])
def test_a_child_that_the_account_cannot_see_is_not_lost(blank, action, status):
    one_table(blank, PARENT, rows="(1, 'A1')")
    blank.use_account(LEAST_PRIVILEGES)
    blank.passes("map")
    hidden = child(f"ON DELETE {action}", f"{blank.target.name}.t")
    blank.legacy(f"CREATE TABLE c ({hidden}); INSERT INTO c VALUES (9, 'A1')")
    assert blank.run("clean").code == status
    assert blank.legacy("SELECT * FROM c") == [("9", "A1")]
    assert len(blank.target("SELECT * FROM t")) == status
