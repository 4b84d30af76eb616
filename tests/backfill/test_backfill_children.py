"""No update parts a row from its parent, as undo could not join them again."""

import pytest
from backfill_engines import UNTOUCHED, on, run

from fixture import Ac15Error, backfill

pytestmark = pytest.mark.servers

RENAME = {"where": "id = 10", "expect": 1, "set": {"note": "'b'"}}


def child(db, name, parent, action, *notes):
    if parent == "t":
        db("CREATE UNIQUE INDEX one_note ON t (note)")
    db(
        f"CREATE TABLE {name} (note VARCHAR(60) DEFAULT 'c' UNIQUE, "
        f"FOREIGN KEY (note) REFERENCES {parent} (note) ON UPDATE {action})",
        *(f"INSERT INTO {name} VALUES ('{note}')" for note in notes),
    )


def test_a_child_may_follow_its_parent_but_not_into_null(db):
    child(db, "r", "t", "CASCADE", "a")
    db.file(**RENAME | {"set": {"note": "NULL"}})
    assert db.cli(1, "apply", "--json").findings == [("t", None, "cascade", 1)]
    db.file(**RENAME)
    db.cli(0, "apply")
    assert db("SELECT * FROM r") == [("b",)]
    db.cli(0, "undo")
    child(db, "g", "r", "SET NULL" if db.kind == "mysql" else "SET DEFAULT")
    db("INSERT INTO r VALUES ('c')", "INSERT INTO g VALUES ('a')")
    assert "rows of g point to r (note)" in db.cli(1, "apply").out
    assert db.notes() == UNTOUCHED and db("SELECT * FROM g") == [("a",)]


def test_undo_does_not_orphan_a_child_that_was_inserted_after_apply(db):
    child(db, "r", "t", "SET NULL", "c")
    db.file(**RENAME)
    db.cli(0, "apply")
    db("INSERT INTO r VALUES ('b')")
    assert db.cli(1, "undo", "--force", "--json").findings == [("t", None, "cascade", 1)]
    assert db("SELECT * FROM r ORDER BY 1") == [("b",), ("c",)]


@on("mysql")
def test_a_cascade_that_would_overwrite_a_childs_letter_case_is_refused(db):
    child(db, "r", "t", "CASCADE", "A")
    db.file(**RENAME)
    assert db.cli(1, "apply", "--json").findings == [("t", None, "cascade", 1)]


@on("mysql", "postgres")
def test_a_child_in_another_schema_counts_also_where_the_account_cannot_see_it(db):
    mysql = db.kind == "mysql"
    db(
        f"CREATE SCHEMA elsewhere {'CHARSET utf8mb4' if mysql else ''}",
        "CREATE UNIQUE INDEX one_note ON t (note)",
    )
    db(f"CREATE USER filler {'IDENTIFIED BY' if mysql else 'PASSWORD'} 'filler-secret'")
    try:
        child(db, "elsewhere.r", "backfills.t", "SET NULL", "a")
        db("GRANT ALL ON backfills.* TO filler" if mysql else "GRANT ALL ON t TO filler")
        if not mysql:
            db("GRANT ALL ON SCHEMA backfills TO filler")
        file = db.file(**RENAME)
        assert [finding.kind for finding in db.call(backfill.apply, file).findings] == ["cascade"]
        db.url = db.url.set(username="filler", password="filler-secret")
        with db.new_engine().begin() as connection:
            with pytest.raises(Ac15Error, match=r"It needs (SELECT ON .?elsewhere|PROCESS)"):
                backfill.apply(connection, file)
            assert backfill.apply(connection, db.file(set={"n": "2"})).passed
        assert db("SELECT * FROM elsewhere.r") == [("a",)]
    finally:
        if not mysql:
            db("DROP OWNED BY filler")
        db(f"DROP SCHEMA elsewhere {'' if mysql else 'CASCADE'}", "DROP USER filler")


@on("sqlite")
def test_a_connection_without_foreign_keys_makes_no_orphan(db):
    child(db, "r", "t", "NO ACTION", "a")
    db("ALTER TABLE t ADD parent INT REFERENCES t")
    with db.engine.begin() as connection:
        assert run(connection, "PRAGMA foreign_keys") == [(0,)]
        for keys, kind in [(RENAME, "cascade"), ({"set": {"parent": "99"}}, "orphan")]:
            report = backfill.apply(connection, db.file(**keys))
            assert [finding.kind for finding in report.findings] == [kind]
        assert backfill.apply(connection, db.file(set={"parent": "30"})).passed
