"""A send is all or nothing, and its failure says what became of the transaction."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
from sink_engines import before_statement, on, refused, run
from sqlalchemy import event
from sqlalchemy.exc import PendingRollbackError

from fixture.sink import TableSink, transactions

pytestmark = pytest.mark.servers

TABLE = "CREATE TABLE t (id INT PRIMARY KEY, a INT CHECK (a >= 0))"
GOOD = [{"id": 1, "a": 1}, {"id": 2, "a": 2}]
BAD = [*GOOD, {"id": 3, "a": -1}]


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses between attempts, noted instead of taken."""
    monkeypatch.setattr(transactions, "pause_before_retry", (noted := []).append)
    return noted


def test_a_failure_in_the_last_statement_undoes_the_first(db, pauses):
    db(TABLE, "INSERT INTO t VALUES (7, 7), (8, 8)")
    autocommit = db.new_engine(isolation_level="AUTOCOMMIT")
    changes = [{"id": 7, "a": 0}, {"id": 7, "a": None}, {"id": 8, "a": -1}]
    with autocommit.connect() as connection:
        for bind in (db.engine, autocommit, connection):
            refused(TableSink(bind, "t", batch_size=1), BAD)
            refused(TableSink(bind, "t", "upsert", ["id"], batch_size=1), BAD)
            error = refused(TableSink(bind, "t", "update", ["id"], {"a": "skip_null"}), changes)
            assert not error.transaction_lost
            assert db.rows() == [(7, 7), (8, 8)]
            TableSink(bind, "t").send(GOOD)
            assert db.rows("id") == [(1,), (2,), (7,), (8,)]
            db("DELETE FROM t WHERE id < 7")
    assert pauses == []


def test_a_send_on_a_connection_commits_and_rolls_back_with_the_caller(db):
    db(TABLE)
    with db.engine.connect() as connection:
        sink = TableSink(connection, "t")
        sink.send(GOOD)
        assert db.rows() == []
        connection.rollback()
        sink.send({"id": 3, "a": 3})
        connection.commit()
    assert db.rows() == [(3, 3)]


def test_a_failure_on_a_connection_undoes_the_send_alone(db):
    db(TABLE)
    with db.engine.begin() as connection:
        run(connection, "INSERT INTO t VALUES (8, 8)")
        with connection.begin_nested():
            sink = TableSink(connection, "t", batch_size=1)
            assert not refused(sink, BAD).transaction_lost
            sink.send({"id": 9, "a": 9})
    assert db.rows() == [(8, 8), (9, 9)]


def test_a_send_joins_a_transaction_begun_by_hand_under_autocommit(db):
    db(TABLE)
    with db.new_engine(isolation_level="AUTOCOMMIT").connect() as connection:
        run(connection, "BEGIN")
        TableSink(connection, "t").send(GOOD)
        run(connection, "ROLLBACK")
    assert db.rows() == []


@on("sqlite")
def test_an_engine_that_sends_its_own_begin_works(db):
    db(TABLE)
    engine = db.new_engine(connect_args={"isolation_level": None})
    event.listen(engine, "begin", lambda connection: run(connection, "BEGIN"))
    TableSink(engine, "t").send(GOOD[0])
    with engine.connect() as connection:
        TableSink(connection, "t").send(GOOD[1])
    assert db.rows() == [(1, 1)]


@on("mysql")
def test_a_table_that_cannot_roll_back_is_refused(db):
    db("CREATE TABLE t (id INT, a INT) ENGINE=MyISAM COMMENT '\n) ENGINE=InnoDB '")
    db("CREATE VIEW v AS SELECT * FROM t")
    for table in "tv":
        assert "cannot roll back" in str(
            refused(TableSink(db.engine, table), GOOD, "misconfigured")
        )
    assert db.rows() == []


@on("sqlite", "postgres")
def test_a_constraint_that_fails_at_commit_is_permanent_and_leaves_nothing(db):
    db("CREATE TABLE t (id INT PRIMARY KEY, a INT REFERENCES t DEFERRABLE INITIALLY DEFERRED)")
    if db.name == "sqlite":
        event.listen(db.engine, "connect", lambda d, _: d.execute("PRAGMA foreign_keys = ON"))
    refused(TableSink(db.engine, "t"), {"id": 5, "a": 6})
    TableSink(db.engine, "t").send({"id": 6, "a": 6})
    assert db.rows() == [(6, 6)]


@on("sqlite")
def test_a_trigger_that_rolls_everything_back_is_reported_as_such(db):
    db(TABLE)
    db.trigger("BEFORE INSERT", "SELECT RAISE(ROLLBACK, 'no') WHERE NEW.id = 2")
    with db.engine.connect() as connection:
        run(connection, "INSERT INTO t VALUES (8, 8)")
        assert refused(TableSink(connection, "t"), GOOD).transaction_lost


def test_the_kind_of_failure_comes_from_the_code_and_not_the_words(db, pauses):
    words = "Deadlock found; database is locked; Lost connection"
    db(TABLE)
    db.trigger(
        "BEFORE INSERT",
        db.pick(
            sqlite=f"SELECT RAISE(ABORT, '{words}')",
            mysql=f"SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '{words}'",
            postgres=f"RAISE '{words}'",
        ),
    )
    error = refused(TableSink(db.engine, "t"), GOOD)
    assert words in str(error)
    assert (error.code, pauses) == (db.pick(sqlite=1811, mysql=1644, postgres="P0001"), [])


@pytest.mark.parametrize("in_statement", [False, True])
def test_an_interrupt_in_mid_send_leaves_no_part_of_it(db, in_statement, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    db(TABLE)
    if in_statement:
        before_statement(db.engine, "INSERT", interrupt, nth=2)
        before_statement(db.engine, "INSERT", interrupt, nth=4)
    else:
        monkeypatch.setattr("fixture.sink.table_sink.Receipt", interrupt)
    with pytest.raises(KeyboardInterrupt):
        TableSink(db.engine, "t", batch_size=1).send(GOOD)
    with db.engine.connect() as connection:
        run(connection, "INSERT INTO t VALUES (8, 8)")
        with pytest.raises(KeyboardInterrupt):
            TableSink(connection, "t", batch_size=1).send(GOOD)
        # SQLAlchemy drops a connection that is interrupted inside a statement.
        with pytest.raises(PendingRollbackError) if in_statement else nullcontext():
            connection.commit()
    assert db.rows() == ([] if in_statement else [(8, 8)])


def impatient(db):
    return db.new_engine(
        connect_args=db.pick(
            sqlite={"timeout": 0.01},
            mysql={"init_command": "SET innodb_lock_wait_timeout = 1"},
            postgres={"options": "-csearch_path=sink -clock_timeout=10"},
        )
    )


def test_a_lock_timeout_is_retried_only_in_the_sinks_own_transaction(db, monkeypatch):
    db(TABLE)
    engine = impatient(db)
    with db.engine.connect() as rival:
        run(rival, "INSERT INTO t VALUES (2, 0)")
        with engine.begin() as connection:
            if db.name != "sqlite":  # which has one writer at a time
                run(connection, "INSERT INTO t VALUES (8, 8)")
            error = refused(TableSink(connection, "t", batch_size=1), GOOD, "transient")
        assert not error.transaction_lost
        assert db.rows() == db.pick(sqlite=[], other=[(8, 8)])
        monkeypatch.setattr(transactions, "pause_before_retry", lambda _: rival.rollback())
        TableSink(engine, "t", batch_size=1).send(GOOD)
    assert db.rows()[:2] == [(1, 1), (2, 2)]


@on("sqlite", "postgres")
def test_a_send_gives_up_on_a_lock_that_is_never_freed(db, pauses):
    db(TABLE)
    with db.engine.connect() as rival:
        run(rival, "INSERT INTO t VALUES (2, 0)")
        refused(TableSink(impatient(db), "t"), GOOD, "transient")
    assert pauses == [1, 2, 3]


@on("mysql", "postgres")
@pytest.mark.parametrize("in_own_transaction", [True, False])
def test_a_deadlock_is_retried_or_loses_the_callers_transaction(db, in_own_transaction, pauses):
    db(TABLE, "INSERT INTO t VALUES (1, 0), (2, 0)")
    # PostgreSQL gives up the first to look for a deadlock, and MySQL the one that wrote less.
    hasty = db.pick(postgres={"options": "-csearch_path=sink -cdeadlock_timeout=20"}, mysql={})
    engine = db.new_engine(connect_args=hasty)
    waiting = db.pick(
        postgres="SELECT 1 FROM pg_locks WHERE NOT granted",
        mysql="SHOW GLOBAL STATUS WHERE variable_name = 'Innodb_row_lock_current_waits' AND value",
    )
    with db.engine.connect() as rival, ThreadPoolExecutor() as pool:
        if db.name == "postgres":
            run(rival, "SET deadlock_timeout = '60s'")
        run(rival, "INSERT INTO t VALUES " + ",".join(f"({n}, 0)" for n in range(100, 150)))
        run(rival, "UPDATE t SET a = 9 WHERE id = 2")

        def cross(_):
            done = pool.submit(run, rival, "UPDATE t SET a = 9 WHERE id = 1")
            done.add_done_callback(lambda _: rival.rollback())
            while not db(waiting) and not done.done():
                time.sleep(0.005)

        before_statement(engine, "UPDATE", cross, nth=2)
        if in_own_transaction:
            TableSink(engine, "t", "update", ["id"], batch_size=1).send(GOOD)
        else:
            with engine.connect() as connection:
                run(connection, "INSERT INTO t VALUES (8, 8)")
                sink = TableSink(connection, "t", "update", ["id"], batch_size=1)
                error = refused(sink, GOOD, "transient")
                connection.commit()
            assert (error.code, error.transaction_lost) == (db.pick("40P01", mysql=1213), True)
            assert "whole transaction is lost" in str(error)
    assert (db.rows(), pauses) == (
        ([(1, 1), (2, 2)], [1]) if in_own_transaction else ([(1, 0), (2, 0)], [])
    )


@on("mysql", "postgres")
def test_a_killed_connection_is_retried_or_loses_the_callers_transaction(db, pauses):
    db("CREATE TABLE t (id INT, a INT)")
    before_statement(db.engine, "INSERT", db.kill, nth=3)
    before_statement(db.engine, "INSERT", db.kill, nth=5)
    with db.engine.connect() as connection:
        run(connection, "INSERT INTO t VALUES (8, 8)")
        sink = TableSink(connection, "t", batch_size=1)
        assert refused(sink, GOOD, "disconnected").transaction_lost
        run(connection, "SELECT 1")
        db.kill(connection)
        assert refused(sink, GOOD, "disconnected").transaction_lost
        assert refused(sink, GOOD, "disconnected").transaction_lost
    assert (db.rows(), pauses) == ([], [])
    TableSink(db.engine, "t", batch_size=1).send(GOOD)
    assert (db.rows(), pauses) == ([(1, 1), (2, 2)], [1])


@on("mysql", "postgres")
def test_a_connection_that_keeps_breaking_is_tried_four_times(db):
    db(TABLE)
    proxy, engine = db.proxied()
    proxy.cut = lambda message: b"INSERT" in message
    error = refused(TableSink(engine, "t"), GOOD, "disconnected")
    assert (proxy.connections, db.rows()) == (4, [])
    assert error.code == db.pick(mysql=2013)
    assert "packet" not in str(error)


@on("mysql", "postgres")
@pytest.mark.parametrize("isolation", ["READ COMMITTED", "AUTOCOMMIT"])
def test_a_break_during_commit_is_uncertain_and_never_retried(db, isolation):
    db("CREATE TABLE t (id INT, a INT)")
    proxy, engine = db.proxied(isolation_level=isolation)
    engine.connect().close()
    proxy.cut = lambda message: message.rstrip(b"\0").endswith(b"COMMIT")
    assert "may have been written" in str(refused(TableSink(engine, "t"), GOOD, "uncertain"))
    assert db.rows() == [(1, 1), (2, 2)]


@on("mysql")
@pytest.mark.parametrize("isolation", ["READ COMMITTED", "AUTOCOMMIT"])
def test_a_break_just_after_commit_does_not_write_the_rows_twice(db, isolation):
    db("CREATE TABLE t (id INT, a INT)")
    proxy, engine = db.proxied(isolation_level=isolation)
    engine.connect().close()
    proxy.cut = lambda _: b"".join(proxy.sent[-2:-1]).endswith(b"COMMIT")
    assert TableSink(engine, "t").send(GOOD).rows == 2
    assert db.rows() == [(1, 1), (2, 2)]


@on("mysql", "postgres")
def test_a_refused_login_is_misconfigured_and_an_absent_server_disconnected(db, pauses):
    for url in (db.url.set(password="wrong-secret"), db.url.set(database="absent")):
        error = refused(TableSink(db.new_engine(url), "t"), GOOD, "misconfigured")
        assert url.password not in str(error)
    assert pauses == []
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        engine = db.new_engine(db.url.set(port=unused.getsockname()[1]))
        refused(TableSink(engine, "t"), GOOD, "disconnected")
    assert pauses == [1, 2, 3]


def test_a_read_only_session_is_misconfigured(db):
    db(TABLE)
    with db.engine.connect() as connection:
        forbid = {"sqlite": "PRAGMA query_only = ON", "mysql": "START TRANSACTION READ ONLY"}
        run(connection, db.pick("SET TRANSACTION READ ONLY", **forbid))
        refused(TableSink(connection, "t"), GOOD, "misconfigured")
