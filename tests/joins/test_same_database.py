"""Legacy and the target may be one database, if ac15 reads no table that it writes."""

import pytest
from manual_pages import blocks
from sites import LEGACY
from small_tables import cannot_run, edit_mapping, migrates

pytestmark = pytest.mark.servers

MAPPING = f"""format = 1
[databases]
legacy = "{LEGACY}"
target = "{LEGACY}"
same_database = true
[tables.new]
from = "old"
key = "id"
columns.id = "id"
"""


@pytest.fixture
def one_database(blank):
    blank.legacy("""
    CREATE TABLE old (id int PRIMARY KEY); INSERT INTO old VALUES (1), (2);
    CREATE TABLE new (id int PRIMARY KEY); CREATE VIEW recent AS SELECT id FROM new""")
    blank.use_mapping(MAPPING)
    return blank


def test_it_has_to_be_asked_for(one_database):
    edit_mapping(one_database, "same_database = true", "")
    assert "same_database" in cannot_run(one_database, "map", "--all")


def test_our_tables_are_not_taken_for_legacy_s(one_database):
    assert migrates(one_database, "--all")["not_covered"]["unread_tables"] == []
    one_database.passes("clean", "--all")
    assert one_database.legacy.contents() == {"old": [("1",), ("2",)]}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('from = "old"', 'from = "old"\ninto = "old"'),
        ('from = "old"', 'from = "recent"'),
        ('from = "old"', 'select = "SELECT id FROM old UNION SELECT id FROM new"'),
        ('key = "id"', 'key = "id"\nwhere = "id NOT IN (SELECT id FROM recent)"'),
        ("[tables.new]", '[tables.b]\nbatch = 2\nfrom = "new"\nkey = "id"\ncolumns.id = "id"\n&'),
    ],
    ids=["into", "a view", "a select", "a subquery", "another batch"],
)
def test_a_table_that_is_read_is_never_written(one_database, old, new):
    edit_mapping(one_database, old, new.replace("&", old))
    assert "may not read it" in cannot_run(one_database, "map", "--all")
    assert one_database.legacy.contents() == {"old": [("1",), ("2",)]}


def test_a_column_may_have_the_name_of_a_new_table(one_database):
    one_database.legacy("ALTER TABLE old ADD new int")
    edit_mapping(one_database, 'from = "old"', 'select = "SELECT id FROM old WHERE new IS NULL"')
    assert migrates(one_database, "--all")["tables"][0]["rows"] == 2


@pytest.mark.parametrize(
    ("body", "way"),
    [
        ("DELETE FROM old", "old"),
        ("DELETE FROM same", "same"),
        ("INSERT INTO audit VALUES (NEW.id)", "audit"),
        ("SET @n = wipe()", "wipe"),
    ],
)
def test_a_trigger_may_not_write_to_legacy_for_us(one_database, body, way):
    one_database.legacy(
        "CREATE VIEW same AS SELECT id FROM old; CREATE TABLE audit (id int);"
        "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM old; RETURN 1; END;"
        f"CREATE TRIGGER back AFTER INSERT ON new FOR EACH ROW {body}"
    )
    assert f"may write to legacy, by way of {way}." in cannot_run(one_database, "map", "--all")


def test_the_manual_s_grants_are_enough_and_hidden_triggers_are_refused(one_database):
    grants = blocks("docs/joins.md", "mysql")[0].replace("shop.", f"{LEGACY}.")
    one_database.legacy("DROP USER IF EXISTS mover; CREATE USER mover IDENTIFIED BY 'mover'")
    one_database.legacy(grants.replace(".orders", ".new"))
    if "MariaDB" in one_database.legacy.value("SELECT VERSION()"):
        one_database.legacy("GRANT PROCESS ON *.* TO mover")
    one_database.setenv(AC15_DB_USER="mover", AC15_DB_PASS="mover")
    migrates(one_database, "--all")
    one_database.passes("seal")
    one_database.passes("unseal", "--reason", "a test")
    one_database.passes("clean", "--all")
    one_database.legacy(f"REVOKE TRIGGER ON {LEGACY}.new FROM mover")
    assert "grant TRIGGER on new" in cannot_run(one_database, "map", "--all")
