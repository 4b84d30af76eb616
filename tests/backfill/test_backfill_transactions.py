"""A backfill is all or nothing, inside the caller's transaction."""

import sqlite3
import sys

import pytest
from backfill_engines import MARKED, UNTOUCHED, on, run
from sqlalchemy import StaticPool
from sqlalchemy.exc import OperationalError

from fixture import Ac15Error, backfill

pytestmark = pytest.mark.servers


def test_nothing_is_committed_for_the_caller_and_a_refusal_spares_their_work(db):
    with db.new_engine(poolclass=StaticPool).connect() as connection:
        assert backfill.apply(connection, db.file()).updated == 2  # with no BEGIN from the driver
        connection.rollback()
        run(connection, "SELECT * FROM t")  # a snapshot, older than the record's table
        run(connection, "INSERT INTO t VALUES (40, 0, 'mine')")
        assert not backfill.apply(connection, db.file(name="c", marker="n = 0")).passed
        with pytest.raises(Ac15Error, match="c: where: "):
            backfill.plan(connection, db.file(name="c", where="nonsense"))
        assert dict(run(connection, "SELECT id, note FROM t")) == UNTOUCHED | {40: "mine"}
        assert backfill.apply(connection, db.file(name="c")).updated == 2
        connection.rollback()
    assert db.notes() == UNTOUCHED
    assert not db.call(backfill.plan, db.file(name="c")).already_applied


def test_one_transaction_can_apply_several_backfills_and_each_only_once(db):
    with db.engine.begin() as connection:
        run(connection, "SELECT * FROM t")
        assert backfill.apply(connection, db.file()).updated == 2
        assert backfill.apply(connection, db.file()).already_applied
        other = db.file(name="B", where="n = 0", set={"n": "5"})
        assert backfill.apply(connection, other, expect=1).updated == 1
    assert db.call(backfill.undo, db.file()).restored == 2
    assert db("SELECT * FROM t ORDER BY id") == [(10, 1, "a"), (20, 1, None), (30, 5, "c")]


@on("mysql")
def test_a_record_newer_than_the_callers_snapshot_is_not_taken_for_absent(db):
    with db.engine.connect() as connection:
        run(connection, "SELECT * FROM t")
        db.call(backfill.apply, db.file())
        assert backfill.apply(connection, db.file()).already_applied
        with pytest.raises(Ac15Error, match="retry transaction"):
            backfill.undo(connection, db.file())


def test_a_connection_that_autocommits_still_gets_all_or_nothing(db):
    with db.new_engine(isolation_level="AUTOCOMMIT").connect() as connection:
        assert not backfill.apply(connection, db.file(marker="n = 0")).passed
        assert backfill.apply(connection, db.file(outcome="SELECT * FROM t"), rehearse=True).passed
        assert db.notes() == UNTOUCHED
        assert backfill.apply(connection, db.file()).passed
        assert db.notes() == MARKED
        assert backfill.undo(connection, db.file(), export="rows.csv").restored == 2
        assert db.notes() == UNTOUCHED


class Autocommitting(sqlite3.Connection):
    """What `autocommit=True` gives from Python 3.12 on."""

    autocommit = True

    def commit(self):
        pass


@on("sqlite")
def test_sqlites_own_autocommit_setting_is_obeyed(db):
    asked = {"autocommit": True} if sys.version_info >= (3, 12) else {"factory": Autocommitting}
    with db.new_engine(connect_args=asked).begin() as connection:
        assert backfill.apply(connection, db.file()).passed
    assert db.notes() == MARKED


@on("mysql")
def test_a_transaction_that_an_error_has_ended_is_not_joined(db):
    with db.new_engine(isolation_level="AUTOCOMMIT").connect() as connection:
        run(connection, "BEGIN")
        with pytest.raises(OperationalError):
            run(connection, "CREATE TABLE t (id INT)")  # it commits, and then fails
        assert not backfill.apply(connection, db.file(marker="n = 0")).passed
    assert db.notes() == UNTOUCHED
