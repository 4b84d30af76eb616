"""No row escapes the count, whoever else is writing."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from backfill_engines import MARKED, UNTOUCHED, on, run
from sqlalchemy import event
from sqlalchemy.exc import OperationalError

from fixture import Ac15Error, backfill

pytestmark = pytest.mark.servers


ARRIVALS = ["INSERT INTO t VALUES (5, 1, 'new')", "UPDATE t SET n = 1 WHERE id = 30"]


def test_rows_that_arrive_after_plan_are_counted_whatever_the_callers_snapshot(db):
    if db.kind == "sqlite":
        db("PRAGMA journal_mode = WAL")
    with db.engine.connect() as connection:
        assert backfill.plan(connection, db.file()).passed
        run(connection, "SELECT * FROM t")
        db(*ARRIVALS)
        report = backfill.apply(connection, db.file())
        assert [(f.kind, f.rows) for f in report.findings] == [("count", 4)]


@on("postgres", "sqlite")
def test_a_snapshot_that_cannot_see_new_rows_is_refused(db):
    if db.kind == "sqlite":
        db("PRAGMA journal_mode = WAL")
    with db.engine.connect() as connection:
        stale = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        run(connection, "BEGIN" if db.kind == "sqlite" else stale)
        run(connection, "SELECT * FROM t")
        db(ARRIVALS[0])
        with pytest.raises(Ac15Error, match=r"under READ COMMITTED|database is locked"):
            backfill.apply(connection, db.file())
        connection.commit()
    assert db.notes() == UNTOUCHED | {5: "new"}


def when_sending(connection, start, action):
    @event.listens_for(connection, "before_cursor_execute")
    def _(connection, cursor, statement, *_):
        if statement.startswith(start):
            action()


def wait_for_a_lock_wait(db):
    waiting = {
        "mysql": "SHOW GLOBAL STATUS LIKE 'Innodb_row_lock_current_waits'",
        "postgres": "SELECT 1, COUNT(*) FROM pg_locks WHERE NOT granted",
    }[db.kind]
    for _ in range(2000):
        if int(db(waiting)[0][1]):
            return
        time.sleep(0.01)
    pytest.fail("nothing waited for a lock")


@on("mysql", "postgres")
@pytest.mark.parametrize("isolation", [None, "READ COMMITTED"])
def test_a_row_changed_while_apply_waits_for_its_lock_is_counted(db, isolation):
    with (
        db.new_engine(isolation_level=isolation).connect() as connection,
        ThreadPoolExecutor() as pool,
        db.engine.connect() as other,
    ):
        run(connection, "SELECT * FROM t")
        run(other, "UPDATE t SET note = 'edited' WHERE id = 20")
        applying = pool.submit(backfill.apply, connection, db.file())
        wait_for_a_lock_wait(db)
        run(other, ARRIVALS[1])
        other.commit()
        assert [(f.kind, f.rows) for f in applying.result().findings] == [("count", 3)]
    assert db.notes() == UNTOUCHED | {20: "edited"}


@on("mysql", "postgres")
def test_of_two_runs_at_once_the_second_changes_nothing(db):
    file = db.file(set={"note": "CONCAT(id, '!')"})
    with ThreadPoolExecutor() as pool, db.engine.connect() as first:
        assert backfill.apply(first, file).updated == 2
        second = pool.submit(db.call, backfill.apply, file)
        wait_for_a_lock_wait(db)
        first.commit()
        assert second.result().already_applied
    db.call(backfill.undo, file)
    assert db.notes() == UNTOUCHED


def test_no_row_can_arrive_between_the_count_and_the_update(db):
    impatient, arrivals = {
        "mysql": ("SET innodb_lock_wait_timeout = 1", ARRIVALS[:1]),
        "postgres": ("SET lock_timeout = 10", ARRIVALS),
        "sqlite": ("PRAGMA busy_timeout = 0", ARRIVALS),
    }[db.kind]
    shut_out = []

    def intrude():
        for statement in arrivals:
            with pytest.raises(OperationalError, match=r"(?i)lock"):
                db(impatient, statement)
            shut_out.append(statement)

    with db.engine.begin() as connection:
        when_sending(connection, "UPDATE", intrude)
        assert backfill.apply(connection, db.file()).updated == 2
    assert shut_out == arrivals and db.notes() == MARKED


@on("mysql")
def test_rows_that_read_committed_lets_in_are_named_and_roll_the_update_back(db):
    with db.new_engine(isolation_level="READ COMMITTED").begin() as connection:
        when_sending(connection, "UPDATE", lambda: db(ARRIVALS[0]))
        (finding,) = backfill.apply(connection, db.file()).findings
    assert (finding.kind, [example.key for example in finding.examples]) == (
        "uncounted",
        [{"id": "5"}],
    )
    assert db.notes() == UNTOUCHED | {5: "new"}
    assert db("SELECT * FROM ac15_backfills") == []
