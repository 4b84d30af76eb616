"""A send passes only if the table holds what was sent."""

from decimal import Decimal

import pytest
from sink_engines import on, refused

from fixture.sink import TableSink

pytestmark = pytest.mark.servers


def capitalising(db):
    """A trigger that turns the note 'x' into 'X', which the column's collation finds equal."""
    db(f"CREATE TABLE t (id {db.serial}, k INT UNIQUE, note {db.folded})")
    for event in ("INSERT", "UPDATE"):
        fix = "UPDATE t SET note = 'X' WHERE id = NEW.id AND note = 'x'"
        db(
            db.pick(
                mysql=f"CREATE TRIGGER g_{event} BEFORE {event} ON t FOR EACH ROW "
                "SET NEW.note = IF(NEW.note = 'x', 'X', NEW.note)",
                sqlite=f"CREATE TRIGGER g_{event} AFTER {event} ON t BEGIN {fix}; END",
                postgres=f"CREATE FUNCTION f_{event}() RETURNS trigger LANGUAGE plpgsql AS "
                f'$$ BEGIN {fix} COLLATE "C"; RETURN NULL; END $$; '
                f"CREATE CONSTRAINT TRIGGER g_{event} AFTER {event} ON t INITIALLY DEFERRED "
                f"FOR EACH ROW EXECUTE FUNCTION f_{event}()",
            )
        )


def test_a_value_that_a_trigger_changes_is_refused_in_every_mode(db):
    capitalising(db)
    TableSink(db.engine, "t").send([{"k": 1, "note": None}, {"k": 2, "note": "b"}])
    refused(TableSink(db.engine, "t"), [{"note": "X"}, {"note": "x"}])
    for mode in ("upsert", "update"):
        for policy in ("overwrite", "backfill"):
            sink = TableSink(db.engine, "t", mode, ["k"], {"note": policy})
            error = refused(sink, [{"k": 2, "note": "c"}, {"k": 1, "note": "x"}])
            assert "a row was not stored as it was sent" in str(error)
        sink.send({"k": 2, "note": "x"})  # the stored value is spared
    for key in (3, None):
        refused(TableSink(db.engine, "t", "upsert", ["k"]), {"k": key, "note": "x"})
    TableSink(db.engine, "t", "update", ["k"]).send({"k": 9, "note": "x"})
    assert db.rows("k, note") == [(1, None), (2, "b")]
    TableSink(db.engine, "t").send([{"note": "a"}] * 150 + [{}])
    assert db("SELECT COUNT(*) FROM t") == [(153,)]


@on("mysql")
def test_a_trigger_that_the_account_cannot_see_is_noticed(db):
    capitalising(db)
    with db.account(temporary_tables=False) as engine:
        refused(TableSink(engine, "t"), {"note": "x"})
        TableSink(engine, "t").send({"note": "y"})
    assert db.rows("note") == [("y",)]


@on("postgres")
def test_a_deferred_trigger_still_waits_for_the_rest_of_the_transaction(db):
    db(
        "CREATE TABLE t (cents INT)",
        "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "ASSERT (SELECT SUM(cents) FROM t) = 0; RETURN NULL; END $$",
        "CREATE CONSTRAINT TRIGGER g AFTER INSERT ON t INITIALLY DEFERRED "
        "FOR EACH ROW EXECUTE FUNCTION f()",
    )
    with db.engine.begin() as connection:
        for cents in (5, -5, 7, -7):
            TableSink(connection, "t").send({"cents": cents})
    assert db.rows() == [(-7,), (-5,), (5,), (7,)]


@on("postgres")
def test_a_field_of_a_composite_type_is_not_rounded(db):
    db("CREATE TYPE price AS (amount NUMERIC(6,2), currency TEXT)", "CREATE TABLE t (p price)")
    refused(TableSink(db.engine, "t"), {"p": "(1.005,eur)"})
    TableSink(db.engine, "t").send({"p": "(1.50,eur)"})
    assert db.rows() == [("(1.50,eur)",)]


@on("postgres", "sqlite")
def test_a_skipped_row_is_refused_although_an_equal_row_is_stored(db):
    db("CREATE TABLE t (amount DECIMAL(6,2))", "INSERT INTO t VALUES (5)")
    db(
        db.pick(
            postgres="CREATE RULE r AS ON INSERT TO t DO INSTEAD NOTHING",
            sqlite="CREATE TRIGGER g BEFORE INSERT ON t BEGIN SELECT RAISE(IGNORE); END",
        )
    )
    refused(TableSink(db.engine, "t"), {"amount": Decimal(5)})
