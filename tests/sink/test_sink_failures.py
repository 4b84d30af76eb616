"""Only what is known to be about the rows is permanent, and a server's settings are not."""

import os
from contextlib import closing, contextmanager

import pytest
from sink_engines import Db, on, refused, run
from sqlalchemy import NullPool, create_engine

from fixture.sandbox.mysql import mysql_server
from fixture.sink import TableSink, transactions

pytestmark = pytest.mark.servers

TABLE = "CREATE TABLE t (id INT PRIMARY KEY, a INT NOT NULL)"
ROW = {"id": 1, "a": 1}
LOGGED = ["--log-bin=log", "--server-id=1", "--binlog-format=STATEMENT"]
NO_GTIDS = ["--loose-gtid-mode=OFF", "--loose-enforce-gtid-consistency=OFF"]  # MySQL 9.6 has them
REFS = "CREATE TABLE t (ref VARCHAR(9) PRIMARY KEY, my_row_id VARCHAR(9) UNIQUE, a DECIMAL(4,2))"
TWO_REFS = [{"ref": "a", "my_row_id": "a", "a": "1"}, {"ref": "b", "my_row_id": "b", "a": "2"}]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(transactions, "pause_before_retry", lambda _: None)


def test_a_message_gives_the_table_the_servers_text_and_the_code(db):
    db(TABLE)
    error = refused(TableSink(db.engine, "t"), {"id": 1, "a": None})
    assert (str(error), error.code) == db.pick(
        mysql=("t: Column 'a' cannot be null (1048).", 1048),
        sqlite=("t: NOT NULL constraint failed: t.a (1299).", 1299),
        postgres=(
            't: null value in column "a" of relation "t" violates not-null constraint. '
            "DETAIL:  Failing row contains (1, null) (23502).",
            "23502",
        ),
    )


@on("mysql")
def test_a_clash_that_the_server_finds_is_told_in_its_words(db):
    db(f"CREATE TABLE t (ref {db.folded} PRIMARY KEY)")
    error = refused(TableSink(db.engine, "t", "upsert", ["ref"]), [{"ref": "a"}, {"ref": "A"}])
    assert str(error).startswith(
        "t: two rows are equal on the unique index PRIMARY (ref): Duplicate entry 'A' for key "
    )
    assert str(error).endswith("' (1062).")


@on("mysql")
def test_each_mysql_code_has_its_kind(db):
    db(TABLE)
    for state, codes, kind in [
        ("HY000", [1226, 1969, 3024, 3032], "transient"),
        ("HY000", [1021, 1114, 1820, 1862, 3118, 3159, 4151, 29999], "misconfigured"),
        ("HY000", [1467, 1644], "permanent"),
        ("45000", [29999], "permanent"),
    ]:
        for code in codes:
            db.trigger("BEFORE INSERT", f"SIGNAL SQLSTATE '{state}' SET MYSQL_ERRNO = {code}")
            assert refused(TableSink(db.engine, "t"), ROW, kind).code == code
            db("DROP TRIGGER fire")


@on("postgres")
def test_each_postgres_code_has_its_kind(db):
    db(TABLE)
    for codes, kind in [
        (["53100", "53200", "54000", "58030", "0A000", "XX001"], "misconfigured"),
        (["53300", "57014"], "transient"),
        (["P0001", "22003", "23514", "ZZ123"], "permanent"),
    ]:
        for code in codes:
            db.trigger("BEFORE INSERT", f"RAISE SQLSTATE '{code}'")
            assert refused(TableSink(db.engine, "t"), ROW, kind).code == code
            db("DROP FUNCTION fire CASCADE")


@on("postgres")
@pytest.mark.parametrize("digests", [200, 600])
def test_a_value_too_large_for_its_index_is_permanent(db, digests):
    db("CREATE TABLE t (ref TEXT PRIMARY KEY)")
    ((ref,),) = db(f"SELECT string_agg(md5(n::text), '') FROM generate_series(1, {digests}) n")
    assert refused(TableSink(db.engine, "t"), {"ref": ref}).code == "54000"


@on("sqlite")
def test_a_full_file_is_misconfigured(db):
    db("CREATE TABLE t (note TEXT)")
    with db.engine.connect() as connection:
        run(connection, "PRAGMA max_page_count = 3")
        error = refused(TableSink(connection, "t"), {"note": "x" * 50_000}, "misconfigured")
    assert error.code == 13


@on("mysql", "postgres")
def test_running_out_of_ids_is_permanent(db):
    db(f"CREATE TABLE t (id {db.serial}, a INT)")
    last = 2**31 - 1
    db(db.pick(f"INSERT INTO t VALUES ({last}, 0)", postgres=f"SELECT setval('t_id_seq', {last})"))
    refused(TableSink(db.engine, "t"), [{"a": 1}, {"a": 2}])


@on("mysql", "postgres")
def test_an_account_with_no_connection_left_is_transient(db):
    db(TABLE)
    with db.account(temporary_tables=False) as engine:
        limit = db.pick(mysql="WITH MAX_USER_CONNECTIONS 1", postgres="CONNECTION LIMIT 1")
        db(f"ALTER USER clerk {limit}")
        with engine.connect():
            refused(TableSink(engine, "t"), ROW, "transient")


@on("mysql")
def test_a_locked_or_expired_account_is_misconfigured(db):
    db(TABLE)
    for change in ("ACCOUNT LOCK", "PASSWORD EXPIRE"):
        with db.account(temporary_tables=False) as engine:
            db(f"ALTER USER clerk {change}")
            refused(TableSink(engine, "t"), ROW, "misconfigured")


@on("postgres")
def test_a_table_of_the_same_name_in_a_forbidden_schema_does_no_harm(db):
    db(TABLE, "CREATE SCHEMA forbidden CREATE TABLE t (a NUMERIC(4,2))")
    try:
        with db.account(temporary_tables=False) as engine:
            assert TableSink(engine, "t").send(ROW).rows == 1
    finally:
        db("DROP SCHEMA forbidden CASCADE")


def upserts_through_the_probe(db):
    for encoded in (False, True):
        sink = TableSink(db.new_engine(), "t", "upsert", ["ref"], encoded=encoded)
        assert sink.send(TWO_REFS).rows == 2
        assert refused(sink, [TWO_REFS[0], TWO_REFS[1] | {"ref": "A"}]).code == 1062
    assert refused(sink, TWO_REFS[0] | {"a": "1.005"}).code == 1265
    assert db.rows("ref, a") == [("a", 1), ("b", 2)]


@on("mysql")
@pytest.mark.parametrize(
    "setting",
    ["sql_require_primary_key", "sql_generate_invisible_primary_key", "innodb_force_primary_key"],
)
def test_the_clash_check_works_on_a_server_that_requires_primary_keys(db, setting):
    if not db(f"SHOW VARIABLES LIKE '{setting}'"):
        pytest.skip("this server lacks the setting")
    db(REFS, f"SET GLOBAL {setting} = ON")
    try:
        upserts_through_the_probe(db)
    finally:
        db(f"SET GLOBAL {setting} = OFF")


@contextmanager
def refs_on(version, options):
    with mysql_server(version, options) as server:
        with create_engine(server.url(), poolclass=NullPool).connect() as root:
            run(root, "CREATE DATABASE sink CHARSET utf8mb4")
        with closing(Db("mysql", server.url("sink"))) as db:
            db(REFS)
            yield db


def test_a_note_about_statement_logging_does_not_refuse_a_send():
    with refs_on(os.environ.get("AC15_TEST_SERVER"), LOGGED + NO_GTIDS) as db:
        upserts_through_the_probe(db)
        committed = db.new_engine(isolation_level="READ COMMITTED")
        assert refused(TableSink(committed, "t"), {"ref": "c"}, "misconfigured").code == 1665


@pytest.mark.sweep
@pytest.mark.parametrize(("version", "code"), [("5.7", 1787), ("8.4", 3748)])
def test_gtids_that_forbid_the_probe_are_named(version, code):
    with refs_on(version, [*LOGGED, "--gtid-mode=ON", "--enforce-gtid-consistency"]) as db:
        error = refused(TableSink(db.engine, "t", "upsert", ["ref"]), TWO_REFS, "misconfigured")
        assert f"({code}). Under enforce_gtid_consistency" in str(error)
        assert db.rows() == []
