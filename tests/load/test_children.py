"""No delete or update reaches a row that is not ours."""

import pytest
from small_tables import fails, migrates, one_table, section, warned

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
    our_child = section(blank, legacy, child("ON UPDATE CASCADE"), "(9, 'A1')", name="c")
    blank.use_mapping(parent + our_child)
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


@pytest.fixture
def hidden(blank):
    """Maps two rows with an ordinary account, and gives one a child in another database."""

    def make(action):
        one_table(blank, f"{PARENT}, note CHAR(2)", rows="(1, 'A1', 'x'), (2, 'A2', 'x')")
        blank.use_account("ALL")
        blank.passes("map")
        definition = child(action, f"{blank.target.name}.t")
        blank.target("DROP DATABASE IF EXISTS `crm-é`; CREATE DATABASE `crm-é` CHARSET utf8mb4")
        blank.target(f"CREATE TABLE `crm-é`.`c 1` ({definition})")
        blank.target("INSERT INTO `crm-é`.`c 1` VALUES (9, 'A1')")
        return blank

    yield make
    blank.target("DROP DATABASE IF EXISTS `crm-é`")


GRANT = "SELECT ON `crm-é`.`c 1`"


@pytest.mark.parametrize("action", ["CASCADE", "SET NULL", "RESTRICT"])
def test_a_delete_is_refused_until_the_account_can_read_the_children(hidden, action):
    site = hidden(f"ON DELETE {action}")
    assert warned(site, "check") == [("", "hidden_children")]
    assert f"Grant the account {GRANT}," in site.refuses(2, "clean").err
    site.target(f"GRANT {GRANT} TO narrow")
    assert fails(site, "clean") == IN_USE
    assert site.target("SELECT * FROM `crm-é`.`c 1`") == [("9", "A1")]
    site.target("DELETE FROM `crm-é`.`c 1`")
    site.passes("clean")
    assert site.target.contents() == {}


@pytest.mark.parametrize("action", ["CASCADE", "SET NULL"])
def test_unreadable_children_block_only_an_update_of_the_value_that_they_point_to(hidden, action):
    site = hidden(f"ON UPDATE {action}")
    site.legacy("UPDATE t SET note = 'y'; INSERT INTO t VALUES (3, 'A3', 'x')")
    migrates(site)
    site.legacy("UPDATE t SET no = 'B1' WHERE id = 1")
    said = site.refuses(2, "map").err
    assert "A value of t.no is to be changed" in said and GRANT in said
    site.target(f"GRANT {GRANT} TO narrow")
    assert fails(site, "map") == IN_USE
    assert site.target("SELECT * FROM `crm-é`.`c 1`") == [("9", "A1")]


def test_mariadb_needs_process_to_delete_or_to_change_an_indexed_value(blank):
    if "MariaDB" not in blank.target.value("SELECT VERSION()"):
        pytest.skip("MySQL shows every account all foreign keys")
    one_table(blank, f"{PARENT}, note CHAR(2)", rows="(1, 'A1', 'x')")
    blank.use_account("ALL")
    blank.target("REVOKE PROCESS ON *.* FROM narrow")
    blank.passes("map")
    blank.legacy("UPDATE t SET note = 'y'")
    migrates(blank)
    blank.legacy("UPDATE t SET no = 'B1'")
    for command in ("map", "clean"):
        assert "Grant the account PROCESS ON *.*," in blank.refuses(2, command).err
