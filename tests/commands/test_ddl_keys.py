"""`ac15 ddl` gives a new table the keys that its script adds afterwards, and spares legacy."""

import os
import socket

import pytest
from sites import LEGACY, TARGET

from fixture.sandbox.mysql import mysql_server

pytestmark = pytest.mark.servers

PHPMYADMIN = """
CREATE TABLE `child` (
  `id` int(11) NOT NULL, -- its key; added below
  `parent_id` int(11) DEFAULT NULL,
  `key` varchar(9) DEFAULT 'a,b)' # the last
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
CREATE TABLE `parent` (`id` int(11) NOT NULL) ENGINE=InnoDB;

ALTER TABLE `child`
  ADD PRIMARY KEY (`id`),
  ADD UNIQUE KEY `pair` (`parent_id`,`key`(3)) USING BTREE;
ALTER TABLE `parent` ADD PRIMARY KEY (`id`);
ALTER TABLE `child`
  MODIFY `id` int(11) NOT NULL AUTO_INCREMENT COMMENT '主键', AUTO_INCREMENT=41;
ALTER TABLE `child`
  ADD CONSTRAINT `fk` FOREIGN KEY (`parent_id`) REFERENCES `parent` (`id`) ON DELETE CASCADE;
"""
SYNTAX_VARIANTS = f"""
create table a (id int primary key, u int unique, t text) auto_increment=3;
alter table {TARGET}.a change column id ID bigint auto_increment, auto_increment 7;
create fulltext index words on a (t);
create unique index twice using btree on `a` (u desc, id) comment 'on' algorithm=default;
alter table a add (index one (u), index other (u, id)), add constraint plus check (u > 0);
CREATE TABLE b (id int NOT NULL) /*!50100 PARTITION BY HASH (id) PARTITIONS 2 */;
CREATE TABLE c (id int NOT NULL UNIQUE) PARTITION BY HASH (id) PARTITIONS 2;
ALTER TABLE b ADD PRIMARY KEY (id), MODIFY id int AUTO_INCREMENT, AUTO_INCREMENT=5, LOCK=DEFAULT;
ALTER TABLE c MODIFY COLUMN id int NOT NULL AUTO_INCREMENT, AUTO_INCREMENT=6;
"""
COPIES = f"""
CREATE TABLE a (id int NOT NULL, v int, CONSTRAINT plus CHECK (v > 0)) AUTO_INCREMENT=9;
CREATE TABLE early LIKE a;
ALTER TABLE a ADD PRIMARY KEY (id), MODIFY id int NOT NULL AUTO_INCREMENT;
CREATE TABLE late (LIKE a);
CREATE TABLE outside LIKE {LEGACY}.old;
CREATE UNIQUE INDEX v ON late (v);
CREATE UNIQUE INDEX v ON outside (v);
"""


def write(site, script):
    (site.folder / "schema.sql").write_text(script, encoding="utf-8")
    site.setenv(AC15_CORE_DDL="schema.sql")


def definitions(database):
    names = [table for (table,) in database("SHOW TABLES")]
    return {table: database(f"SHOW CREATE TABLE `{table}`")[0][1] for table in names}


def keys(database):
    names = [table for (table,) in database("SHOW TABLES")]
    return {table: {row[2] for row in database(f"SHOW KEYS FROM `{table}`")} for table in names}


@pytest.mark.parametrize(
    "script", [PHPMYADMIN, SYNTAX_VARIANTS], ids=["phpMyAdmin", "syntax variants"]
)
def test_the_tables_are_those_that_the_server_makes_of_the_script(blank, script):
    blank.target(script)
    expected = definitions(blank.target)
    blank.target(f"DROP DATABASE {TARGET}; CREATE DATABASE {TARGET} CHARSET utf8mb4; USE {TARGET}")
    write(blank, script)
    blank.use_account("CREATE, REFERENCES")
    assert blank.passes("ddl", "--json").json["skipped"] == []
    assert blank.passes("ddl", "--json").json["created"] == []
    assert definitions(blank.target) == expected


def test_a_copy_has_the_keys_that_its_original_had_then_and_its_own(blank):
    blank.legacy("CREATE TABLE old (id int PRIMARY KEY, v int, up int, KEY up (up))")
    blank.legacy("ALTER TABLE old ADD FOREIGN KEY (up) REFERENCES old (id)")
    write(blank, COPIES)
    blank.passes("ddl")
    assert keys(blank.target) == {
        "a": {"PRIMARY"},
        "early": set(),
        "late": {"PRIMARY", "v"},
        "outside": {"PRIMARY", "up", "v"},
    }
    assert "FOREIGN" not in definitions(blank.target)["outside"]
    assert blank.target("INSERT INTO late (v) VALUES (5); SELECT * FROM late") == [("1", "5")]


def test_a_table_that_was_there_is_never_altered(blank):
    blank.target("CREATE TABLE kept (id int); CREATE TABLE other (id int)")
    skipped = [
        "ALTER TABLE kept ADD PRIMARY KEY (id)",
        "CREATE INDEX i ON other (id)",
        f"CREATE INDEX i ON {LEGACY}.t (id)",
        "ALTER TABLE kept ADD more int",
        "DROP TABLE other",
    ]
    write(blank, ";".join(["CREATE TABLE kept (id int); CREATE TABLE t (id int, v int)", *skipped]))
    assert blank.passes("ddl").out.splitlines() == [
        *(f"skipped: {statement}" for statement in skipped),
        f"{TARGET}, created: t",
        f"{TARGET}, already there: kept",
    ]
    assert keys(blank.target) == {"kept": set(), "other": set(), "t": set()}
    assert blank.target("SELECT v FROM t") == []


def test_a_failed_run_leaves_no_table_without_its_keys(blank):
    script = """CREATE TABLE a (id int); CREATE TABLE b (id int);
        ALTER TABLE b ADD PRIMARY KEY (id); CREATE INDEX i ON b ({}); CREATE INDEX i ON a (id)"""
    write(blank, script.format("typo"))
    assert "b cannot be created" in blank.refuses(2, "ddl").err
    assert keys(blank.target) == {"a": {"i"}}
    write(blank, script.format("id"))
    blank.passes("ddl")
    assert keys(blank.target) == {"a": {"i"}, "b": {"PRIMARY", "i"}}
    write(blank, "CREATE TABLE c (id int KEY); ALTER TABLE c MODIFY typo int AUTO_INCREMENT")
    assert "Unknown column 'typo' in 'c'" in blank.refuses(2, "ddl").err
    assert [*keys(blank.target)] == ["a", "b"]


def test_legacy_is_not_written_under_another_host_name_or_in_doubt(blank):
    blank.target("CREATE TABLE old (id int)")
    write(blank, "CREATE TABLE stray (id int)")
    blank.setenv(AC15_LEGACY_HOST="localhost", AC15_LEGACY_DB=TARGET)
    assert "are the same database" in blank.refuses(2, "ddl").err
    blank.setenv(AC15_LEGACY_PASS="wrong")
    assert "only a connection to legacy can show" in blank.refuses(2, "ddl").err
    assert [*keys(blank.target)] == ["old"]


def test_legacy_is_not_needed_where_it_cannot_be_the_target(blank):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        blank.setenv(AC15_LEGACY_PORT=closed.getsockname()[1], AC15_LEGACY_DB=TARGET)
        write(blank, "CREATE TABLE a (id int)")
        blank.passes("ddl")
        blank.passes("ddl")
        blank.setenv(AC15_LEGACY_DB=TARGET.upper())
        write(blank, "CREATE TABLE b (id int)")
        blank.passes("ddl")
    assert [*keys(blank.target)] == ["a", "b"]


def test_another_server_may_have_a_legacy_of_the_same_name_or_none(
    make_site, server, second_server
):
    site = make_site(server, second_server)
    site.legacy(f"DROP DATABASE IF EXISTS {TARGET}")
    site.target("CREATE TABLE a (id int)")
    site.setenv(AC15_LEGACY_DB=TARGET)
    write(site, "CREATE TABLE b (id int)")
    assert site.passes("ddl", "--json").json["created"] == ["b"]


def test_names_are_compared_as_a_server_that_lowers_them_does(make_site):
    options = ["--lower-case-table-names=1"]
    with mysql_server(os.environ.get("AC15_TEST_SERVER"), options) as lowering:
        site = make_site(lowering)
        write(site, "CREATE TABLE Pay (id int); ALTER TABLE PAY ADD PRIMARY KEY (id)")
        site.setenv(AC15_LEGACY_DB=TARGET.upper())
        assert "are the same database" in site.refuses(2, "ddl").err
        site.setenv(AC15_LEGACY_DB=LEGACY)
        assert site.passes("ddl", "--json").json["created"] == ["Pay"]
        assert site.passes("ddl", "--json").json["existing"] == ["Pay"]
        assert keys(site.target) == {"pay": {"PRIMARY"}}
