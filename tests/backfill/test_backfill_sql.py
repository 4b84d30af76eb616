"""Users' SQL runs as written, and what cannot be right is refused."""

import re

import pytest
from backfill_engines import UNTOUCHED, on, run

from fixture import Ac15Error, backfill

pytestmark = pytest.mark.servers


def test_sql_runs_as_written_and_each_expression_sees_the_row_as_it_was(db):
    db("ALTER TABLE t ADD m INT DEFAULT 7")
    db.file(
        table={"sqlite": "main.t"}.get(db.kind, "backfills.t"),
        where="t.n = 1 AND ':a %s %(b)s ? ;)' LIKE '%?%' -- why? :so %",
        set={"n": "m", "m": "n -- swap", "note": "':1 100% {?}'"},
        conditions={"is_a": "note = 'a' -- NULL where there is no note"},
        group_by=["id % 20 -- parity"],
        marker="m = 1 -- ?",
        outcome="SELECT id, n % 2 AS odd FROM t; -- done",
    )
    assert db.cli(0, "plan").out.splitlines()[4:8] == [
        "is_a   rows  selected",
        "true      1         1",
        "false     1         0",
        "NULL      1         1",
    ]
    db.cli(0, "apply", "--rehearse")
    db.cli(0, "apply")
    assert db("SELECT * FROM t WHERE id = 10") == [(10, 7, ":1 100% {?}", 1)]


def test_a_backfill_that_cannot_be_right_is_refused_by_plan_and_apply(db):
    db("CREATE TABLE keyless (n INT, note TEXT)")
    for keys, message in [
        ({"table": "keyless"}, "keyless has no primary key"),
        ({"table": "absent"}, "the database has no table 'absent'"),
        ({"set": {"id": "id + 1"}}, "b: set.id: it is in the primary key"),
        ({"set": {"nte": "1"}}, "b: set.nte: t has no such column. Did you mean 'note'?"),
        ({"set": {"note": "nonsense("}}, "b: set.note: the parentheses do not match"),
        ({"undo": {"n": "1"}}, "b: undo.n: [set] has no such column"),
        ({"undo": {"note": "nonsense"}}, "b: undo.note: "),
        ({"where": "n = = 1"}, "b: where: "),
        ({"where": "n = 1) OR (n = 0"}, "b: where: the parentheses do not match"),
        ({"where": "n = 1; SELECT 1"}, "b: where: only one statement"),
        ({"where": "note = 'a"}, "b: where: a quote or comment is never closed"),
        ({"marker": "nonsense"}, "b: marker: "),
        ({"outcome": "SELECT nonsense"}, "b: outcome: "),
    ]:
        file = db.file(**keys)
        for step in (backfill.plan, backfill.apply):
            with pytest.raises(Ac15Error, match=re.escape(message)):
                db.call(step, file)
    assert db.notes() == UNTOUCHED and db.tables() == ["keyless", "t"]
    for marker in ("id > 0", "id > 10"):  # too many rows; as many, but others
        db.file(marker=marker)
        assert db.cli(1, "apply", "--json").findings[0][2] == "recount"
    db("CREATE UNIQUE INDEX one_note ON t (note)")
    db.file()
    assert db.cli(2, "apply").err.startswith("b: set: ")
    assert db.notes() == UNTOUCHED


@on("mysql")
def test_mysql_never_cuts_a_value_or_writes_what_it_cannot_roll_back(db):
    with db.new_engine().begin() as connection:
        run(connection, "SET sql_mode = ''")
        with pytest.raises(Ac15Error, match="too long"):
            backfill.apply(connection, db.file(set={"note": "REPEAT('x', 61)"}))
        assert run(connection, "SELECT @@sql_mode") == [("",)]
    db("ALTER TABLE t ENGINE = MyISAM")
    db.file()
    assert "t is MyISAM, which cannot roll back" in db.cli(2, "apply").err
    assert db.notes() == UNTOUCHED


@on("postgres")
def test_plan_cannot_write(db):
    db("CREATE SEQUENCE s")
    db.file(where="nextval('s') > 0")
    assert "read-only transaction" in db.cli(2, "plan").err


@on("postgres")
def test_an_inherited_table_is_refused_and_one_with_partitions_is_not(db):
    db.file()
    db.cli(0, "apply")
    db(
        "CREATE TABLE heir () INHERITS (t)",
        "CREATE TABLE p (LIKE t INCLUDING ALL) PARTITION BY RANGE (id)",
        "CREATE TABLE part PARTITION OF p DEFAULT",
        "INSERT INTO p SELECT * FROM t",
    )
    for verb in ("apply", "undo"):
        assert "Other tables inherit from t" in db.cli(2, verb).err
    db.file(name="p", table="p")
    db.cli(0, "apply")


@on("sqlite")
def test_the_command_line_enforces_foreign_keys_and_asks_for_quoted_sql(db):
    db("ALTER TABLE t ADD parent INT REFERENCES t (id)")
    db.file(set={"parent": "99"})
    assert "FOREIGN KEY constraint failed" in db.cli(2, "apply").err
    with pytest.raises(Ac15Error, match='SQL goes in quotes: write "0"'):
        db.file(set={"n": 0})
