"""Rows that go wrong with no event of their own. `--final` agrees with `verify --all` on each."""

import pytest
from sites import LEGACY

from fixture.binlog.statements import Statement

PARENT, CHILD = "p (id int PRIMARY KEY, code int UNIQUE)", "k (id int PRIMARY KEY, code int"
ROWS = "INSERT INTO p VALUES (1, 1); INSERT INTO k VALUES (1, 1)"
MAPPING = """
[tables.p]
from = "p"
key = ["id"]
columns = { id = "id", code = "code" }
[tables.k]
from = "k"
key = ["id"]
columns = { id = "id", code = "code" }
"""
LOOKED_UP = (
    MAPPING[: MAPPING.rindex('"code" }')]
    + """{ rule = "identity", from = "code", of = "p" } }
batch = 2
[identities.p]
table = "p"
legacy_id = "id"
canonical_id = "code"
"""
)
PLAIN = f"CREATE TABLE {PARENT}; CREATE TABLE {CHILD})"
POINTING = f"CREATE TABLE {PARENT}; "
POINTING += f"CREATE TABLE {CHILD}, FOREIGN KEY (code) REFERENCES p (code) ON UPDATE CASCADE)"
FIRING = f"{PLAIN}; CREATE TRIGGER t AFTER UPDATE ON p FOR EACH ROW UPDATE k SET code = 7"
COMPUTED = POINTING.replace("UNIQUE", ", g int AS (code) STORED UNIQUE").replace(
    "p (code)", "p (g)"
)
THROUGH_VIEW = FIRING.replace("UPDATE k", "UPDATE w") + "; CREATE VIEW w AS SELECT * FROM k"
NUMBERED = POINTING.replace("UNIQUE", "AUTO_INCREMENT UNIQUE")
FIRING_ABOVE = f"""CREATE TABLE {PARENT}; CREATE TABLE m (code int PRIMARY KEY) SELECT 1 AS code;
    CREATE TABLE {CHILD}, FOREIGN KEY (code) REFERENCES m (code) ON UPDATE CASCADE);
    CREATE TRIGGER t AFTER UPDATE ON p FOR EACH ROW UPDATE m SET code = 7"""
MERGED = f"CREATE TABLE {PARENT}; CREATE TABLE part (id int PRIMARY KEY, code int) ENGINE=MyISAM;"
MERGED += f"CREATE TABLE {CHILD}) ENGINE=MERGE UNION=(part) INSERT_METHOD=LAST"
VIEWED = f"CREATE TABLE {PARENT}; CREATE DATABASE crm;"
VIEWED += "CREATE TABLE crm.x (id int PRIMARY KEY, code int);"
VIEWED += "CREATE VIEW k AS SELECT * FROM crm.x"


@pytest.mark.parametrize(
    ("legacy", "target", "mapping", "change", "status", "code"),
    [
        (PLAIN, POINTING, MAPPING, "UPDATE p SET code = 2", 1, "2"),
        (PLAIN, NUMBERED, MAPPING, "UPDATE p SET code = 2", 1, "2"),
        (PLAIN, FIRING_ABOVE, MAPPING, "UPDATE p SET code = 2", 1, "7"),
        (PLAIN, FIRING, MAPPING, "UPDATE p SET code = 2", 1, "7"),
        (PLAIN, COMPUTED, MAPPING, "UPDATE p SET code = 2", 1, "2"),
        (PLAIN, THROUGH_VIEW, MAPPING, "UPDATE p SET code = 2", 1, "7"),
        (PLAIN, PLAIN, LOOKED_UP, "UPDATE p SET code = 2", 0, "2"),
        (MERGED, PLAIN, MAPPING, "UPDATE part SET code = 2", 0, "2"),
        (VIEWED, PLAIN, MAPPING, "UPDATE crm.x SET code = 2", 0, "2"),
        (
            POINTING,
            PLAIN,
            MAPPING,
            "UPDATE p SET code = 2; SET GLOBAL sql_quote_show_create = 0",
            0,
            "2",
        ),
    ],
    ids=[
        "the target's cascade",
        "a kept id",
        "a trigger above a cascade",
        "its trigger",
        "a computed parent",
        "a trigger's view",
        "a mapped identity",
        "MERGE",
        "a hidden database",
        "no quotes",
    ],
)
def test_the_child_is_mended_or_fails_the_run(
    logged, legacy, target, mapping, change, status, code
):
    logged.legacy(f"DROP DATABASE IF EXISTS crm; {legacy}; {ROWS}")
    logged.legacy(f"""DROP USER IF EXISTS reader; CREATE USER reader IDENTIFIED BY 'reader';
        GRANT SELECT, SHOW VIEW ON {LEGACY}.* TO reader;
        GRANT REPLICATION SLAVE, REPLICATION CLIENT, PROCESS ON *.* TO reader""")
    logged.setenv(AC15_LEGACY_USER="reader", AC15_LEGACY_PASS="reader")
    logged.target(target)
    logged.use_mapping(mapping)
    logged.passes("follow", "--final")
    logged.legacy(change)
    statuses = [
        logged.run(*each).code
        for each in (
            ["follow", "--final"],
            ["verify", "--all", "--batch", 1 + mapping.count("batch")],
        )
    ]
    logged.legacy("SET GLOBAL sql_quote_show_create = 1")
    assert (statuses, logged.target.value("SELECT code FROM k")) == ([status, status], code)


def test_children_of_a_parent_that_came_back_under_a_new_id_are_found(shop):
    shop.target("ALTER TABLE item DROP FOREIGN KEY item_ibfk_1")
    shop.passes("follow", "--final")
    shop.target("DELETE FROM purchase WHERE price = 10")
    shop.legacy("UPDATE orders SET uid = 2")
    assert shop.run("follow", "--final", "--json").findings[0] == (
        "item",
        "purchase_id",
        "dangling",
        2,
    )
    shop.passes("follow", "--final")
    shop.passes("verify", "--all", "--batch", 2)


@pytest.mark.parametrize(
    ("sql", "is_harmless", "is_definition"),
    [
        ("/* app */ begin", True, False),
        ("analyze table a", True, False),
        ("ANALYZE UPDATE a SET v = 2", False, False),
        ("/**/ update a set v = 2 /* app */", False, False),
        ("/*!50000 update a set v = 2 */", False, False),
        ("-- why\ntruncate a", False, True),
        ("create table b as select f()", False, False),
    ],
)
def test_a_statement_is_harmless_only_if_it_is_known_to_be(sql, is_harmless, is_definition):
    statement = Statement("", sql)
    assert (statement.changes_nothing, statement.is_definition) == (is_harmless, is_definition)
