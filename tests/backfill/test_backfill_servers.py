"""Settings that production servers have, and a sandbox has not."""

import os

import pytest
from backfill_engines import UNTOUCHED, Database, administrator, on, run

from fixture import Ac15Error, backfill
from fixture.sandbox.mysql import mysql_server

pytestmark = pytest.mark.servers

LOGGED = ["--log-bin=log", "--server-id=1", "--binlog-format=STATEMENT"]
NO_GTIDS = ["--loose-gtid-mode=OFF", "--loose-enforce-gtid-consistency=OFF"]  # MySQL 9.6 has them


def use_every_table(db):
    file = db.file(set={"n": "n + 100"}, undo={"n": "n - 100"})
    assert db.call(backfill.apply, file).updated == 2
    db("UPDATE t SET n = 105 WHERE id = 20")
    assert db.call(backfill.undo, file, keep=[20]).restored == 1
    assert db.call(backfill.apply, file).updated == 1
    assert db.call(backfill.undo, file).restored == 2
    assert db("SELECT n FROM t ORDER BY id") == [(1,), (5,), (0,)]


@on("postgres")
def test_a_published_record_is_undone(db):
    db("CREATE PUBLICATION everything FOR ALL TABLES")
    try:
        use_every_table(db)
        db.call(backfill.apply, db.file(expect=1))
        assert db.call(backfill.undo, db.file()).restored == 1
    finally:
        db("DROP PUBLICATION everything")


@on("mysql")
@pytest.mark.parametrize(
    "setting",
    ["sql_require_primary_key", "sql_generate_invisible_primary_key", "innodb_force_primary_key"],
)
def test_backfills_work_on_a_server_that_requires_primary_keys(db, setting):
    if not db(f"SHOW VARIABLES LIKE '{setting}'"):
        pytest.skip("this server lacks the setting")
    db(f"SET GLOBAL {setting} = ON")
    db.engine = db.new_engine()
    try:
        use_every_table(db)
    finally:
        db(f"SET GLOBAL {setting} = OFF")


def database_on(server, capsys):
    with administrator(server.url()).connect() as connection:
        run(connection, "CREATE DATABASE backfills")
    db = Database("mysql", server.url("backfills"), capsys)
    db(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, note VARCHAR(60))",
        "INSERT INTO t VALUES (10, 1, 'a'), (20, 1, NULL), (30, 0, 'c')",
    )
    return db


def test_a_statement_log_works_under_repeatable_read(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mysql_server(os.environ.get("AC15_TEST_SERVER"), LOGGED + NO_GTIDS) as server:
        db = database_on(server, capsys)
        use_every_table(db)
        db.engine = db.new_engine(isolation_level="READ COMMITTED")
        with pytest.raises(Ac15Error, match=r"\(1665\)\. .* under REPEATABLE READ"):
            db.call(backfill.apply, db.file(expect=1))


@pytest.mark.sweep
@pytest.mark.parametrize("version", ["5.7", "8.4"])
def test_gtids_that_forbid_temporary_tables_are_named(version, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mysql_server(version, [*LOGGED, "--gtid-mode=ON", "--enforce-gtid-consistency"]) as server:
        db = database_on(server, capsys)
        with pytest.raises(Ac15Error, match="Under enforce_gtid_consistency"):
            db.call(backfill.apply, db.file())
        assert db.notes() == UNTOUCHED and db.tables() == ["t"]
        if version == "8.4":
            db("SET binlog_format = ROW", "SET GLOBAL binlog_format = ROW")
            use_every_table(db)


def test_an_error_gives_the_servers_text_and_then_its_code(db):
    db.file(where="nonsense")
    assert (
        db.cli(2, "plan").err.replace("'WHERE'", "'where clause'")
        == {
            "mysql": "b: where: Unknown column 'nonsense' in 'where clause' (1054).\n",
            "postgres": 'b: where: column "nonsense" does not exist (42703).\n',
            "sqlite": "b: where: no such column: nonsense (1).\n",
        }[db.kind]
    )
