"""What `plan`, `apply` and `undo` make of a record that is whole, partly undone or damaged."""

import json

import pytest
from backfill_engines import MARKED, UNTOUCHED, on

from fixture import backfill

pytestmark = pytest.mark.servers

ONCE = {"where": "n = 1", "set": {"n": "2"}, "marker": "n = 2"}
ADDING = {"where": "n > 0", "set": {"n": "n + 100"}, "marker": "n > 100"}


def numbers(db):
    return [n for (n,) in db("SELECT n FROM t ORDER BY id")]


def rows_table(db):
    return next(name for name in db.tables() if name.startswith("ac15_backfill_"))


def strip_entry_to_format_1(db):
    entry = json.loads(db("SELECT entry FROM ac15_backfills")[0][0])
    del entry["rows"], entry["partly_undone"]
    db(f"UPDATE ac15_backfills SET entry = '{json.dumps(entry)}'")


def partly_undone(db, keys):
    db.call(backfill.apply, db.file(**keys))
    db.call(backfill.undo, db.file(**keys), keep=[10])


def test_plan_of_an_applied_backfill_counts_the_marker(db):
    with db.engine.begin() as connection:
        backfill.apply(connection, db.file(**ONCE))
        report = backfill.plan(connection, db.file(**ONCE))
    assert (report.passed, report.already_applied, report.recorded) == (True, True, 2)
    db("UPDATE t SET n = 2")
    assert db.cli(1, "plan").out.splitlines()[-2:] == [
        "t (3 rows): `marker` selects 3, and the backfill updated 2. "
        "Rows have gained or lost the marker since. [marker]",
        "FAIL  b: already applied: 2 rows on record, 3 marked.",
    ]


@pytest.mark.parametrize(
    ("keys", "expect", "after"),
    [(ONCE, 1, [2, 2, 0]), (ONCE, 2, [2, 2, 0]), (ADDING, 2, [101, 101, 0])],
)
def test_apply_after_a_partial_undo_updates_the_others_once(db, keys, expect, after):
    partly_undone(db, keys)
    db.file(**keys, expect=3)
    for verb in ("plan", "apply"):
        assert db.cli(1, verb, "--json").findings == [("t", None, "count", 1)]
    file = db.file(**keys, expect=expect)
    assert "It is partly undone: 1 row kept." in db.cli(0, "plan").out
    assert db.call(backfill.apply, file, rehearse=True).updated == 1
    assert db.cli(0, "apply").out == "PASS  b: 1 row updated; 1 kept from before.\n"
    assert db.call(backfill.apply, file).already_applied
    assert numbers(db) == after
    assert db.call(backfill.undo, file).restored == 2
    assert numbers(db) == [1, 1, 0]


def test_a_corrected_where_must_have_selected_the_kept_row(db):
    partly_undone(db, ONCE)
    db.file(**ONCE | {"where": "n = 1 AND id = 11"}, expect=1)
    assert "selects 0 to update, and 0 of the 1 that `undo` kept" in db.cli(1, "apply").out
    db.file(**ONCE | {"set": {"n": "3"}}, expect=1)
    assert "was applied with another" in db.cli(2, "apply").err
    file = db.file(**ONCE | {"where": "t.n = 1 AND id = 10"}, expect=1)
    assert db.call(backfill.apply, file).kept == 1
    assert db.call(backfill.apply, file).already_applied
    assert numbers(db) == [2, 1, 0]


@on("mysql", "postgres")
def test_no_row_joins_a_record_whose_columns_are_narrower(db):
    partly_undone(db, ONCE)
    db(f"ALTER TABLE t {'MODIFY n' if db.kind == 'mysql' else 'ALTER n TYPE'} DECIMAL(9,2)")
    assert "from before t was altered" in db.cli(2, "apply").err


def test_an_entry_of_format_1_is_judged_by_its_counts(db):
    file = db.file(**ONCE)
    db.call(backfill.apply, file)
    strip_entry_to_format_1(db)
    assert db.call(backfill.plan, file).marked == 2
    db.file(**ONCE | {"where": "n = 1 AND id = 10"}, expect=1)
    assert "was applied with another" in db.cli(2, "apply").err
    db.call(backfill.undo, file, keep=[10])
    strip_entry_to_format_1(db)
    db.cli(0, "apply", "--rehearse")
    assert db.call(backfill.apply, file).updated == 1
    assert numbers(db) == [2, 2, 0]


def test_undo_does_not_pass_while_the_marker_outlives_the_record(db):
    db.call(backfill.apply, db.file(**ONCE))
    db(f"DROP TABLE {rows_table(db)}", "DROP TABLE ac15_backfills")
    assert db.cli(1, "undo", "--json").findings == [("t", None, "no record", 2)]
    assert "warning: t (2 rows): selected by `marker`" in db.cli(0, "undo", "--force").out
    assert numbers(db) == [2, 2, 0]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("DROP TABLE {}", "is gone"),
        ("DELETE FROM {} WHERE ac15_key_0 = 10", "holds 1 of its 2 rows"),
        ("DROP TABLE ac15_backfills", "and no entry in ac15_backfills"),
    ],
)
def test_undo_refuses_half_a_record(db, damage, words):
    db.call(backfill.apply, db.file())
    db(damage.format(rows_table(db)))
    assert words in db.cli(2, "undo").err
    assert db.notes() == MARKED


def test_apply_adds_nothing_to_rows_that_have_lost_their_entry(db):
    db.call(backfill.apply, db.file())
    db("DELETE FROM ac15_backfills")
    assert "and no entry in ac15_backfills" in db.cli(2, "apply").err
    db(
        f"DROP TABLE {rows_table(db)}",
        "UPDATE t SET note = CASE id WHEN 10 THEN 'a' END WHERE n = 1",
    )
    db.cli(0, "apply")
    db.cli(0, "undo")
    assert db.notes() == UNTOUCHED
