"""`ac15 ddl` gives the tables that the server has after the whole script, or refuses."""

import random
import re
from contextlib import suppress

import pymysql
import pytest
from sites import LEGACY, TARGET, Database

from fixture.commands.ddl.folding import Unfoldable, fold_into_creates
from fixture.commands.ddl.plan import read_plan
from fixture.db.mysql.session import MySQLSession
from fixture.errors import Ac15Error

pytestmark = pytest.mark.servers

ONLY_CREATE = r"""
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='ANSI_QUOTES,REAL_AS_FLOAT' */;
CREATE DATABASE /*!32312 IF NOT EXISTS*/ shop /*!40100 DEFAULT CHARACTER SET latin1 */;
USE shop;
CREATE TABLE "quoted\" ("id" int NOT NULL, "r" real, t text /*!99999 , never int */);
SET sql_mode = 'NO_BACKSLASH_ESCAPES';
CREATE TABLE paths (p varchar(9) DEFAULT 'C:\', q varchar(9) DEFAULT 'a\n') COLLATE utf8mb4_bin;
SET SQL_MODE=@OLD_SQL_MODE;
ALTER TABLE `quoted\` ADD PRIMARY KEY (id);
CREATE TABLE IF NOT EXISTS `shop`.`child` (p int, FOREIGN KEY (p) REFERENCES `shop`.`parent` (id));
ALTER DATABASE shop COLLATE ascii_bin;
CREATE TABLE parent (id int KEY, old int); DROP TABLE IF EXISTS none, parent;
/*!40101 CREATE TABLE parent (id int PRIMARY KEY, t text) AUTO_INCREMENT=7 */;
CREATE TABLE IF NOT EXISTS parent (other int);
CREATE TABLE early LIKE parent; CREATE INDEX t ON parent (t(3)); CREATE TABLE late LIKE parent;
CREATE TEMPORARY TABLE parent (x int); ALTER TABLE parent ADD y int; DROP TABLE parent;
/*!50001 CREATE TABLE v (n tinyint) ENGINE=MyISAM */; /*!50001 DROP TABLE IF EXISTS v*/;
/*!50001 CREATE ALGORITHM=UNDEFINED */ /*!50001 VIEW v AS SELECT 1 AS n */;
CREATE TABLE IF NOT EXISTS v (n int);
SET NAMES latin1; SET @@session.time_zone = '+05:00', explicit_defaults_for_timestamp = 0;
CREATE TABLE stamps (a timestamp, b timestamp NULL DEFAULT '2020-01-01') COMMENT 'é';
"""
CHANGES = """
CREATE DATABASE shop CHARSET utf8mb4; USE shop;
CREATE TABLE p (id int PRIMARY KEY, gone int, t varchar(9), KEY gone (gone), KEY t (t));
CREATE TABLE c (id int, p int, q int, CONSTRAINT c_ibfk_1 FOREIGN KEY (p) REFERENCES p (id));
ALTER TABLE c ADD FOREIGN KEY (q) REFERENCES p (id), ADD CHECK (id > 0);
ALTER TABLE p DROP COLUMN gone, ADD more decimal(9,2) FIRST, CONVERT TO CHARACTER SET latin1;
DROP INDEX t ON p; ALTER TABLE p CHANGE id number int NOT NULL;
RENAME TABLE p TO parent, c TO p; ALTER TABLE p MODIFY id bigint;
ALTER TABLE p ALTER id SET DEFAULT 1, RENAME TO child;
ALTER TABLE child /*!80000 DROP FOREIGN KEY child_ibfk_2 */;
CREATE TABLE c (id int AUTO_INCREMENT KEY, CHECK (1 > 0)) AUTO_INCREMENT 9; TRUNCATE c;
CREATE TEMPORARY TABLE model (id int UNIQUE, CHECK (id > 0)); CREATE TABLE copy LIKE model;
ALTER TABLE copy ADD v int PARTITION BY HASH (id) PARTITIONS 2;
CREATE TABLE a (id int KEY);
CREATE TABLE b (a int, CONSTRAINT fk FOREIGN KEY (a) REFERENCES a (id));
CREATE TABLE b2 LIKE b; DROP TABLE b; RENAME TABLE b2 TO b;
ALTER TABLE b ADD CONSTRAINT fk FOREIGN KEY (a) REFERENCES a (id);
"""


def definitions(database):
    names = [table for table, kind in database("SHOW FULL TABLES") if kind == "BASE TABLE"]
    return {table: database(f"SHOW CREATE TABLE `{table}`")[0][1] for table in names}


def tables_the_server_makes(site, script):
    """The tables that the script leaves in `shop`."""
    site.target("DROP DATABASE IF EXISTS shop")
    client, reader = Database(site.server.endpoint), Database(site.server.endpoint)
    try:
        client(f"SET foreign_key_checks = 0; {script}")
        reader("USE shop")
        return definitions(reader)
    finally:
        client.connection.close()
        reader("DROP DATABASE IF EXISTS shop")
        reader.connection.close()


def write(site, script):
    (site.folder / "s.sql").write_bytes(script.encode(errors="surrogateescape"))
    return "ddl", "s.sql"


@pytest.mark.parametrize(
    "script, rights, tables",
    [
        (
            ONLY_CREATE,
            "CREATE",
            ["child", "early", "late", "parent", "paths", "quoted\\", "stamps"],
        ),
        (CHANGES, "CREATE, ALTER, DROP, INSERT", ["a", "b", "c", "child", "copy", "parent"]),
    ],
    ids=["only CREATE", "changes"],
)
def test_the_tables_are_exactly_what_the_server_makes_of_the_script(blank, script, rights, tables):
    expected = tables_the_server_makes(blank, script)
    blank.use_account(f"{rights}, REFERENCES, SELECT")  # for foreign keys, and for LIKE
    blank.passes(*write(blank, script))
    assert definitions(blank.target) == expected
    assert sorted(expected) == tables
    assert blank.passes("ddl", "s.sql", "--json").json["created"] == []


def test_the_clients_commands_and_rows_of_raw_bytes_are_read(blank):
    script = """use shop
CREATE TABLE a (id int, `delimiter` text COMMENT '
DELIMITER $$
');
INSERT INTO a VALUES (1, _binary '\udc9f\udce3\\'');
SET sql_mode = 'STRICT_TRANS_TABLES,NO_AUTO_CREATE_USER,NO_ENGINE_SUBSTITUTION';
DELIMITER $$
INSERT INTO a VALUES (2, ''); CREATE TABLE b (id int);
CREATE PROCEDURE p() BEGIN DO 1; DO 2; END; CREATE TABLE c (id int)$$
CALL p()$$
DELIMITER ;
SET NAMES latin1; CREATE TABLE d (id int) COMMENT '\udce9'"""
    blank.passes(*write(blank, script))
    created = definitions(blank.target)
    assert (sorted(created), blank.target.contents()) == (["a", "b", "c", "d"], {})
    assert "COMMENT='é'" in created["d"]


def test_a_databases_character_set_holds_only_for_the_tables_that_follow(blank):
    blank.target(f"DROP DATABASE {TARGET}")
    script = "CREATE TABLE a (t text); ALTER DATABASE CHARSET latin1; CREATE TABLE b (t text)"
    blank.passes(*write(blank, script))
    blank.target(f"USE {TARGET}")
    created = definitions(blank.target).values()
    assert [re.findall(r"CHARSET=(\w+)", table) for table in created] == [["utf8mb4"], ["latin1"]]


def test_of_several_databases_the_one_with_the_targets_name_is_taken(blank):
    script = (
        "USE {}; CREATE TABLE a (id int); USE tool; CREATE TABLE b (id int); ALTER TABLE x FORCE"
    )
    refused = blank.refuses(2, *write(blank, script.format("shop"))).err
    assert f"several databases (shop, tool), and none is named {TARGET}" in refused
    blank.passes(*write(blank, script.format(TARGET)))
    blank.passes(*write(blank, f"USE {LEGACY}; CREATE TABLE c (id int)"))
    assert ([*definitions(blank.target)], definitions(blank.legacy)) == (["a", "c"], {})


def test_what_cannot_be_carried_out_is_refused_before_any_table_is_made(blank):
    blank.target("CREATE TABLE kept (id int); INSERT INTO kept VALUES (1)")
    for statement, message in {
        "CREATE TABLE u SELECT 1 AS id": "line 2: u cannot be created: it is made from a query",
        "CREATE TABLE u (id int) AS TABLE kept": "it is made from a query",
        "CREATE TABLE u (id int) VALUES ROW(1)": "it is made from a query",
        "CREATE TABLE t (v int)": "t is created a second time",
        "CREATE VIEW t AS SELECT 1": "t is already a table",
        "ALTER TABLE typo ADD KEY (id)": "nor the target has a table typo",
        "ALTER TABLE t DROP typo": "line 2: t cannot be created",
        "ALTER TABLE t EXCHANGE PARTITION p WITH TABLE kept": "moves rows into or out of it",
        f"ALTER TABLE t NOWAIT RENAME {LEGACY}.t": "not understood",
        "RENAME TABLE kept TO u": "it is renamed from kept, which the script has not created",
        "ALTER TABLE kept ADD v int; CREATE TABLE u LIKE kept": "which line 2 changes",
        "SET @s = 'ALTER TABLE t ADD v int'; PREPARE s FROM @s; EXECUTE s": "only running it",
        "CREATE PROCEDURE p() DROP TABLE t; CREATE PROCEDURE q() CALL p; CALL q": "only running it",
        "CALL unknown()": "only running it",
        "SET @m = f(); SET sql_mode = @m; CREATE TABLE u (id int)": "line 2 sets sql_mode",
        "SET default_storage_engine = none; CREATE TABLE u (id int)": "the server refuses that",
        "SET NAMES gbk; INSERT INTO t VALUES ('\udcd5\\'')": "its text is in gbk",
        "source more.sql": "line 2: source more.sql: this is not understood",
    }.items():
        script = f"CREATE TABLE t (id int);\n{statement}"
        assert message in blank.refuses(2, *write(blank, script)).err
        assert ([*definitions(blank.target)], definitions(blank.legacy)) == (["kept"], {})
    blank.use_account("CREATE, ALTER, INSERT, SELECT")
    script = "CREATE TABLE t (id int); ALTER TABLE t ADD v int"
    assert "takes ALTER, DROP, CREATE and INSERT" in blank.refuses(2, *write(blank, script)).err
    assert [*definitions(blank.target)] == ["kept"]


def test_a_run_that_dies_leaves_only_drafts_and_the_next_drops_them(blank, monkeypatch):
    blank.target("CREATE TABLE kept (id int PRIMARY KEY)")
    script = """CREATE TABLE kept (id int PRIMARY KEY); ALTER TABLE kept ADD v int;
        CREATE TABLE t (id int, CONSTRAINT fk FOREIGN KEY (id) REFERENCES kept (id));
        ALTER TABLE t ADD v int UNIQUE"""
    send = MySQLSession.send

    def die_at_alter(session, sql):
        if sql.startswith(b"ALTER"):
            session.close()
        send(session, sql)

    with monkeypatch.context() as patched:
        patched.setattr(MySQLSession, "send", die_at_alter)
        blank.refuses(2, *write(blank, script))
    assert [table[:11] for table in definitions(blank.target)] == ["ac15_draft_", "kept"]
    blank.passes("ddl", "s.sql")
    created = definitions(blank.target)
    assert [*created] == ["kept", "t"]
    assert "`v`" not in created["kept"]
    assert "UNIQUE KEY `v`" in created["t"]
    assert "REFERENCES `kept`" in created["t"]


SCRIPTS = 40
STATEMENTS = """CREATE TABLE {a} (id int NOT NULL, v int, t varchar(9) DEFAULT 'a;b')
CREATE TABLE IF NOT EXISTS {a} (id int PRIMARY KEY, v int UNIQUE, t text) CHARSET latin1
CREATE TABLE {a} (id int KEY, v int, FOREIGN KEY (v) REFERENCES shop.{b} (id))
CREATE TABLE {a} (id int, v int, CONSTRAINT {a}_chk_1 CHECK (v > 0)) AUTO_INCREMENT=5
CREATE OR REPLACE TABLE {a} (id int KEY, v real)
CREATE TEMPORARY TABLE {a} (id int, v int)
CREATE TABLE {a} LIKE {b}
CREATE VIEW {a} AS SELECT 1 AS id
DROP VIEW {a}
DROP TABLE IF EXISTS {a}
RENAME TABLE {a} TO {b}
ALTER TABLE {a} RENAME {b}
ALTER TABLE {a} ADD PRIMARY KEY (id)
ALTER TABLE {a} ADD UNIQUE (v), ADD KEY (id, v)
ALTER TABLE {a} ADD FOREIGN KEY (v) REFERENCES {b} (id)
ALTER TABLE {a} ADD CHECK (id < 9)
ALTER TABLE {a} DROP FOREIGN KEY {a}_ibfk_1
ALTER TABLE {a} MODIFY id int AUTO_INCREMENT, AUTO_INCREMENT = 3
/*!50001 ALTER TABLE {a} ADD w real AFTER id */
ALTER TABLE {a} DROP t
ALTER TABLE {a} CONVERT TO CHARACTER SET ascii
CREATE INDEX i ON {a} (v)
DROP INDEX i ON {a}
TRUNCATE {a}
ALTER DATABASE CHARSET latin2
SET sql_mode = 'REAL_AS_FLOAT'""".splitlines()


def accepted_script(site, chance):
    """Random statements, without those that the server refuses."""
    script = ["CREATE DATABASE shop CHARSET utf8mb4", "USE shop"]
    client = Database(site.server.endpoint)
    client(f"DROP DATABASE IF EXISTS shop; SET foreign_key_checks = 0; {';'.join(script)}")
    for statement in chance.choices(STATEMENTS, k=chance.choice([10, 30])):
        a, b = chance.sample("abc", 2)
        try:
            client(statement.format(a=a, b=b))
        except pymysql.Error:
            continue
        script.append(statement.format(a=a, b=b))
    client.connection.close()
    return ";\n".join(script)


def empty_the_target(site):
    site.target(f"DROP DATABASE {TARGET}; CREATE DATABASE {TARGET} CHARSET utf8mb4; USE {TARGET}")


@pytest.mark.sweep
def test_random_scripts_give_the_servers_tables(blank):
    for seed in range(SCRIPTS):
        script = accepted_script(blank, random.Random(seed))
        expected = tables_the_server_makes(blank, script)
        empty_the_target(blank)
        outcome = blank.run(*write(blank, script))
        assert outcome.code == (0 if expected else 2), script + outcome.err
        assert definitions(blank.target) == expected, script


@pytest.mark.sweep
def test_a_damaged_script_gives_tables_or_a_refusal(blank):
    chance = random.Random(1)
    words = [*re.findall(r"\w+|\S", ONLY_CREATE + CHANGES), "\udcff", "\0", "\nDELIMITER ", "#"]
    with MySQLSession("target", blank.server.endpoint, None) as reader:
        for _ in range(1500):
            pieces = re.findall(r"\w+|\W", chance.choice([ONLY_CREATE, CHANGES]))
            for _ in range(chance.randint(1, 3)):
                start = chance.randrange(len(pieces))
                pieces[start : start + chance.choice([0, 1, 2, 9])] = chance.choice(
                    [[], [";"], [f" {chance.choice(words)} "]]
                )
            reader.run("SET NAMES utf8mb4, sql_mode = ''")
            with suppress(Ac15Error, Unfoldable):
                fold_into_creates(read_plan("".join(pieces), reader, TARGET, ()))
