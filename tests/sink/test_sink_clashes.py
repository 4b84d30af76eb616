"""An upsert never turns two rows into one."""

import sqlite3
from datetime import datetime
from decimal import Decimal

import pytest
from sink_engines import before_statement, on, refused, run
from sqlalchemy import event

from fixture.sink import TableSink

pytestmark = pytest.mark.servers


def keyed(*keys):
    return [{"k": key, "a": n} for n, key in enumerate(keys)]


def upsert(bind, key="k", **options):
    return TableSink(bind, "t", "upsert", [key], **options)


def test_rows_that_clash_on_any_unique_index_are_refused_whatever_the_batch_size(db):
    db(f"CREATE TABLE t (id INT PRIMARY KEY, k {db.folded}, a INT, b INT, UNIQUE (k, a))")
    first = {"id": 1, "k": "ab", "a": 1}
    for batch_size in (1, 2, 1000):
        sink = upsert(db.engine, "id", batch_size=batch_size)
        for last, columns in [
            ({"id": 1}, "(id)"),
            ({"id": "01"}, "(id)"),
            ({"id": 3, "k": "ab", "a": 1, "b": 1}, "(k, a)"),
            ({"id": 3, "k": "AB", "a": 1}, "(k, a)"),
        ]:
            message = str(refused(sink, [first, {"id": 2, "k": "ab", "a": 2}, last]))
            assert "two rows are equal" in message
            assert columns in message
    assert db.rows() == []


def test_the_columns_own_type_and_collation_decide_what_is_equal(db):
    exact = db.pick(mysql="VARCHAR(9) COLLATE utf8mb4_bin", other="TEXT")
    padded = db.pick(sqlite="TEXT COLLATE RTRIM", mysql=exact, postgres="CHAR(9)")
    for kind, equal, apart in [
        (db.folded, ["ab", "AB"], ["ab", "ac"]),
        (exact, ["ab", "ab"], ["ab", "AB"]),
        (exact, [1, "1"], [Decimal("1.0"), Decimal("1.00")]),
        (padded, ["x", "x "], ["x", " x"]),
        ("DECIMAL(6,2)", ["1.5", "1.50"], ["1.5", "1.51"]),
        ("INT", ["7", "007"], ["7", "70"]),
        ("INT", [7, "7"], [7, "8"]),
    ]:
        db("DROP TABLE IF EXISTS t", f"CREATE TABLE t (k {kind} UNIQUE, a INT)")
        for encoded in (False, True):
            sink = upsert(db.engine, batch_size=1, encoded=encoded)
            assert "two rows are equal" in str(refused(sink, keyed(*equal)))
            sink.send(keyed(*apart))
            assert db.rows("a") == [(0,), (1,)]


@on("sqlite", "postgres")
def test_an_indexs_own_collation_counts(db):
    collation = db.pick(sqlite="NOCASE", postgres="folded")
    db("CREATE TABLE t (k TEXT, a INT)", f"CREATE UNIQUE INDEX u ON t (k COLLATE {collation} DESC)")
    assert "two rows are equal" in str(refused(upsert(db.engine, batch_size=1), keyed("ab", "AB")))


def test_a_unique_key_may_be_long_text(db):
    index = "UNIQUE (k(700))" if db.name == "mysql" and not db.mariadb else "UNIQUE (k)"
    db(f"CREATE TABLE t (k TEXT, a INT, {index})")
    upsert(db.engine).send(keyed("x" * 600, "y"))
    upsert(db.engine).send(keyed("y", "x" * 600))
    assert db.rows("a, LENGTH(k)") == [(0, 1), (1, 600)]


@on("mysql")
def test_a_prefix_index_counts_only_its_prefix(db):
    db("CREATE TABLE t (k TEXT, a INT, UNIQUE (k(3)))")
    sink = upsert(db.engine)
    assert "two rows are equal" in str(refused(sink, keyed("inv1", "inv2")))
    sink.send(keyed("inv1", "in2"))
    assert "hits the stored row ('inv1')" in str(refused(sink, keyed("inv2")))
    assert db.rows() == [("in2", 1), ("inv1", 0)]


def test_several_nulls_pass_an_ordinary_index_and_never_match_a_stored_row(db):
    db("CREATE TABLE t (k VARCHAR(9) UNIQUE, a INT)")
    for _ in range(2):
        upsert(db.engine).send(keyed(None, "x", None, "y"))
    assert db.rows("a") == [(0,), (0,), (1,), (2,), (2,), (3,)]


def test_a_key_that_the_server_numbers_is_not_overwritten_by_a_later_row(db):
    db(f"CREATE TABLE t (k {db.serial}, a INT)")
    refused(upsert(db.engine), keyed(None, 1))
    assert db.rows() == []


@on("postgres")
def test_nulls_not_distinct_is_honoured(db):
    for kind, value in [("INT", 1), ("TEXT", "x")]:
        db("DROP TABLE IF EXISTS t", f"CREATE TABLE t (k {kind} UNIQUE NULLS NOT DISTINCT, a INT)")
        sink = upsert(db.engine, batch_size=1)
        assert "two rows are equal" in str(refused(sink, keyed(None, value, None)))
        sink.send(keyed(None, value))
        sink.send({"k": None, "a": 5})
        assert db.rows("a") == [(1,), (5,)]


@on("sqlite", "postgres")
def test_a_partial_index_counts_only_rows_that_meet_its_predicate(db):
    db(
        f"CREATE TABLE t (k INT, state {db.folded} DEFAULT 'open', note TEXT, a INT)",
        "CREATE UNIQUE INDEX u ON t (k) WHERE t.state IN ('open', '5%?', 'note') -- a",
    )
    sink = upsert(db.engine, batch_size=1)

    def rows(*states):
        return [{"k": 1, "state": state, "a": n} for n, state in enumerate(states)]

    assert "two rows are equal" in str(refused(sink, rows("OPEN", "shut", "5%?")))
    assert "depends on state" in str(refused(sink, {"k": 1}))
    sink.send(rows("shut", "shut", "open"))
    sink.send({"k": 1, "state": "open", "a": 9})
    assert db.rows("a, state") == [(0, "shut"), (1, "shut"), (9, "open")]


def test_an_expression_index_is_left_to_the_write_itself(db):
    db("CREATE TABLE t (k INT PRIMARY KEY, a INT)")
    if db.mariadb:
        db("ALTER TABLE t ADD size INT AS (ABS(a)) VIRTUAL UNIQUE")
    else:
        db("CREATE UNIQUE INDEX u ON t ((ABS(a)))")
    refused(upsert(db.engine), [{"k": 1, "a": 1}, {"k": 2, "a": -1}])
    assert db.rows() == []


def test_exact_duplicates_and_integer_keys_need_no_temporary_table(db):
    db("CREATE TABLE t (id BIGINT PRIMARY KEY, k VARCHAR(9) UNIQUE)")
    engine, sent = db.watched()
    upsert(engine, "id").send([{"id": 1}, {"id": 2**62}])
    upsert(engine, "id", encoded=True).send([{"id": "1"}, {"id": "-2"}])
    refused(upsert(engine, "id"), [{"id": 3, "k": "x"}, {"id": 4, "k": "x"}])
    assert not any(b"CREATE TEMP" in sql for sql in sent)
    upsert(engine, "id").send([{"id": 3, "k": "x"}, {"id": 4, "k": "y"}])
    assert sum(b"CREATE TEMP" in sql for sql in sent) == 1


def test_a_clash_is_found_across_the_chunks_of_the_temporary_table(db):
    db(f"CREATE TABLE t (k {db.folded} UNIQUE, a INT)")
    rows = keyed(*(f"k{n}" for n in range(5_001)), "K0")
    assert "two rows are equal" in str(refused(upsert(db.engine), rows))


def test_the_check_has_none_of_the_targets_rows_sequences_foreign_keys_or_triggers(db):
    db(
        "CREATE TABLE log (a INT PRIMARY KEY)",
        "INSERT INTO log VALUES (0), (1)",
        f"CREATE TABLE t (id {db.serial}, k VARCHAR(9) UNIQUE, a INT NOT NULL CHECK (a < 5), "
        "FOREIGN KEY (a) REFERENCES log (a))",
    )
    db.trigger("AFTER INSERT", "INSERT INTO log VALUES (NEW.id + 10)")
    upsert(db.engine).send(keyed("x", "y"))
    upsert(db.engine).send(keyed("y", "x"))
    assert db.rows() == [(1, "x", 1), (2, "y", 0)]
    assert db("SELECT a FROM log ORDER BY a") == [(0,), (1,), (11,), (12,)]


@on("postgres")
def test_the_check_copes_with_domains_included_columns_and_partitions(db):
    db(
        "CREATE DOMAIN required AS INT NOT NULL",
        "CREATE TABLE t (k TEXT, a required, b INT, UNIQUE (k) INCLUDE (b)) PARTITION BY LIST (k)",
        "CREATE TABLE rest PARTITION OF t DEFAULT",
    )
    upsert(db.engine).send(keyed("x", "y"))
    assert db.rows() == [("x", 0, None), ("y", 1, None)]


def test_the_temporary_table_commits_nothing_and_is_dropped(db):
    db(f"CREATE TABLE t (k {db.folded} UNIQUE, a INT)")
    created = before_statement(db.engine, "CREATE TEMPORARY", lambda _: None)
    with db.engine.connect() as connection:
        run(connection, "INSERT INTO t VALUES ('mine', 0)")
        upsert(connection).send(keyed("x", "y"))
        refused(upsert(connection), keyed("z", "Z"))
        assert len(created) == 2
        for sql in created:
            probe = sql.split()[3].strip('`"')
            refused(TableSink(connection, probe), {"k": "x"}, "misconfigured")
        assert run(connection, "SELECT COUNT(*) FROM t") == [(3,)]
    assert db.rows() == []


@on("mysql", "postgres")
def test_a_connection_that_dies_during_the_check_gives_its_own_error(db):
    db("CREATE TABLE t (k VARCHAR(9) UNIQUE, a INT)")
    before_statement(db.engine, "INSERT", db.kill)
    with db.engine.connect() as connection:
        error = refused(upsert(connection), keyed("x", "y"), "disconnected")
    assert error.code in (2006, 2013, 1927, "57P01")
    assert error.transaction_lost


@on("mysql", "postgres")
def test_the_check_needs_only_the_privilege_to_create_temporary_tables(db):
    db(f"CREATE TABLE t (id INT UNIQUE, k {db.folded} UNIQUE, a INT)")
    with db.account(temporary_tables=False) as engine:
        assert refused(upsert(engine), keyed("x", "y"), "misconfigured").code in (1044, "42501")
        assert db.rows() == []
        upsert(engine, "id").send([{"id": 1, "a": 8}, {"id": 2, "a": 9}])
    with db.account(temporary_tables=True) as engine:
        assert "two rows are equal" in str(refused(upsert(engine), keyed("x", "X")))
        upsert(engine).send(keyed("x", "y"))
    assert db.rows("a") == [(0,), (1,), (8,), (9,)]


@on("sqlite")
def test_nothing_is_written_where_sqlite_forbids_temporary_tables(db):
    def authorise(action, *_):
        return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_CREATE_TEMP_TABLE else 0

    db("CREATE TABLE t (k TEXT UNIQUE, a INT)")
    event.listen(db.engine, "connect", lambda driver, _: driver.set_authorizer(authorise))
    refused(upsert(db.engine), keyed("x", "y"), "misconfigured")
    assert db.rows() == []


@pytest.mark.parametrize("key", ["id", "ref"])
def test_a_stored_row_is_never_overwritten_through_another_unique_key(db, key):
    db("CREATE TABLE t (id INT PRIMARY KEY, ref VARCHAR(9) UNIQUE, a INT)")
    sink = upsert(db.engine, key)
    sink.send({"id": 1, "ref": "r1", "a": 10})
    rival = {"id": 2, "ref": "r1"} if key == "id" else {"id": 1, "ref": "r2"}
    refused(sink, rival)
    error = refused(sink, [{"id": 5, "ref": "r5", "a": 5}, rival | {"a": 99}])
    if db.name == "mysql":
        named = {
            "id": "('2') hits the stored row ('1')",
            "ref": "('r2') hits the stored row ('r1')",
        }
        assert named[key] in str(error)
    assert db.rows() == [(1, "r1", 10)]


@on("mysql")
def test_the_guard_on_stored_rows_holds_for_every_type_of_key(db):
    for kind, stored, other in [
        ("VARBINARY(9)", b"\xff\x00", b"\xfe"),
        ("BIT(8)", 200, 201),
        ("ENUM('2','1')", "1", "2"),
        ("VARCHAR(9) CHARSET latin1", "é", "ü"),
        ("DECIMAL(30,2)", Decimal("12345678901234567890.01"), Decimal("12345678901234567890.02")),
        ("DATETIME(6)", datetime(2026, 1, 1), datetime(2026, 1, 1, microsecond=1)),
        ("INT", 1, None),
    ]:
        db("DROP TABLE IF EXISTS t", f"CREATE TABLE t (k {kind} UNIQUE, ref INT UNIQUE, a INT)")
        sink = upsert(db.engine)
        sink.send({"k": stored, "ref": 1, "a": 1})
        ((key, _, _),) = db.rows()
        sink.send({"k": stored, "ref": 1, "a": 2})
        assert "hits the stored row" in str(refused(sink, {"k": other, "ref": 1, "a": 3})), kind
        assert db.rows() == [(key, 1, 2)]


def test_a_key_equal_only_by_collation_is_refused_on_mysql_and_updated_elsewhere(db):
    db(f"CREATE TABLE t (k {db.folded} UNIQUE, a INT)", "INSERT INTO t VALUES ('ab', 5)")
    if db.name == "mysql":
        refused(upsert(db.engine), keyed("AB"))
    else:
        upsert(db.engine).send(keyed("AB"))
    assert db.rows() == [("ab", db.pick(mysql=5, other=0))]


@on("mysql")
def test_an_exhausted_auto_increment_does_not_overwrite_the_last_row(db):
    db("CREATE TABLE t (id TINYINT AUTO_INCREMENT PRIMARY KEY, k INT UNIQUE, a INT)")
    db("INSERT INTO t VALUES (127, 1, 10)")
    refused(upsert(db.engine), keyed(2))
    assert db.rows() == [(127, 1, 10)]


@on("sqlite")
def test_a_tables_own_conflict_clause_loses_no_row(db):
    db("CREATE TABLE t (k INT UNIQUE ON CONFLICT REPLACE, a INT UNIQUE ON CONFLICT IGNORE)")
    db("INSERT INTO t VALUES (1, 1), (2, 2)")
    refused(TableSink(db.engine, "t"), {"k": 1, "a": 3})
    refused(upsert(db.engine), {"k": 3, "a": 1})
    refused(TableSink(db.engine, "t", "update", ["a"]), {"k": 1, "a": 2})
    assert db.rows() == [(1, 1), (2, 2)]
