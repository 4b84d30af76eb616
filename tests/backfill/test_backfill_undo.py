"""What undo restores, spares and refuses."""

from pathlib import Path

import pytest
from backfill_engines import MARKED, on

from fixture import backfill

pytestmark = pytest.mark.servers


@on("mysql")
def test_an_on_update_column_is_restored_unless_a_later_edit_set_it(db):
    db(
        "ALTER TABLE t ADD at DATETIME(6) NOT NULL DEFAULT '2020-01-01' ON UPDATE NOW(6)",
    )
    db.call(backfill.apply, db.file())
    assert db("SELECT id FROM t WHERE at > '2020-01-01'") == [(10,), (20,)]
    db("UPDATE t SET n = 7, at = '2030-01-01' WHERE id = 20")
    assert db.call(backfill.undo, db.file()).restored == 2
    assert db("SELECT id, n, note, YEAR(at) FROM t") == [
        (10, 1, "a", 2020),
        (20, 7, None, 2030),
        (30, 0, "c", 2020),
    ]


def test_a_row_changed_since_is_named_and_stops_undo_unless_kept_or_forced(db):
    db.file(where="id > 0", expect=3)
    db.cli(0, "apply")
    db("UPDATE t SET note = 'MARKED' WHERE id = 10", "UPDATE t SET n = 9 WHERE id = 20")
    db("DELETE FROM t WHERE id = 30")
    assert db.cli(1, "undo", "--export", "rows.csv").out.splitlines() == [
        "t (2 rows): changed or deleted since the backfill. "
        "Spare each with --keep, or pass --force. [changed since]",
        "    id='10'",
        "    id='30'",
        "FAIL  b: nothing was undone.",
    ]
    assert db.notes() == {10: "MARKED", 20: "marked"} and not Path("rows.csv").exists()
    assert db.cli(0, "undo", "--keep", "10", "--keep", "30", "--json").json["restored"] == 1
    assert "warning: t (2 rows): changed or deleted" in db.cli(0, "undo", "--force").out
    assert db("SELECT * FROM t ORDER BY id") == [(10, 1, "a"), (20, 9, None)]


def test_reverse_expressions_keep_later_edits_and_touch_only_recorded_rows(db):
    db.file(set={"n": "n + 100", "note": "'marked'"}, undo={"n": "n - 100 -- back"})
    db.cli(0, "apply")
    db("UPDATE t SET n = n + 5")
    db.cli(0, "undo")
    assert db("SELECT * FROM t ORDER BY id") == [(10, 6, "a"), (20, 6, None), (30, 5, "c")]


def test_keep_takes_composite_and_text_keys_and_only_exact_ones(db):
    quote = "`" if db.kind == "mysql" else '"'
    table, region = f"{quote}Or%der :x{quote}", f"{quote}group{quote}"
    db(
        f"CREATE TABLE {table} (id INT, {region} VARCHAR(9), n INT, PRIMARY KEY ({region}, id))",
        f"INSERT INTO {table} VALUES (1, 'eu', 1), (1, 'a,''%é', 1), (2, 'eu', 1), (1, '', 1)",
    )
    file = db.file(table="Or%der :x", expect=4, set={"n": "2"})
    db.cli(0, "apply")
    for wrong in ("eu", "EU,1", "eu,1x", "eu ,1", "1,eu", ""):
        assert f"no recorded row with the key {wrong!r}" in db.cli(2, "undo", "--keep", wrong).err
    db.cli(0, "undo", "--keep", "eu,2", "--keep", '"a,\'%é",1', "--keep", ",1")
    assert db(f"SELECT * FROM {table} WHERE n = 1") == [(1, "eu", 1)]
    assert db.call(backfill.undo, file, keep=[("eu", 2)]).restored == 2
    assert db(f"SELECT * FROM {table} WHERE n = 2") == [(2, "eu", 2)]


def test_a_trigger_that_defeats_the_undo_rolls_it_back(db):
    db.call(backfill.apply, db.file())
    db(
        {
            "mysql": "CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW SET NEW.note = 'marked'",
            "postgres": "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS "
            "'BEGIN RETURN NULL; END'; "
            "CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION f()",
            "sqlite": "CREATE TRIGGER g BEFORE UPDATE ON t BEGIN SELECT RAISE(IGNORE); END",
        }[db.kind]
    )
    assert db.cli(1, "undo", "--json").findings == [("t", None, "not restored", 2)]
    db("DROP TRIGGER g ON t" if db.kind == "postgres" else "DROP TRIGGER g")
    assert db.call(backfill.undo, db.file()).restored == 2


def test_a_record_of_another_format_or_table_is_refused(db):
    db.call(backfill.apply, db.file())
    db("CREATE TABLE u (id INT PRIMARY KEY, note TEXT)")
    db.file(table="u")
    assert "u is not that table" in db.cli(2, "undo").err
    db("UPDATE ac15_backfills SET format = 3")
    db.file()
    assert "recorded in format 3, and this release reads 1 and 2" in db.cli(2, "undo").err
    assert db.notes() == MARKED


def test_undo_under_a_mistyped_name_lists_the_names_on_record(db):
    db.call(backfill.apply, db.file())
    db.file(name="typo")
    assert "nothing to undo. On record: b." in db.cli(0, "undo").out
