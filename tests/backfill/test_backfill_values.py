"""Values come back exactly, and none is rounded unasked."""

from pathlib import Path

import pytest
from backfill_engines import on, run

from fixture import Ac15Error, backfill

pytestmark = pytest.mark.servers

AWKWARD = {
    "mysql": [
        ("FLOAT", "123456.78", "1.17549435e-38"),
        ("DOUBLE", "0.1e0 + 0.2e0", "1.7976931348623157e308"),
        ("DECIMAL(65,30)", "12345678901234567890.123456789012345678901234567891", "-0.10"),
        ("JSON", "'null'", '\'{"b": 1.0, "a": 18446744073709551615}\''),
        ("BLOB", "X'00FF27'", "''"),
        ("BIT(9)", "b'100000001'", "b'0'"),
        ("ENUM('2','1')", "'1'", "'2'"),
        ("TIME(6)", "'-838:59:58.000001'", "'30:00:00'"),
        ("DATETIME(6)", "'0000-00-00'", "'2021-02-30 01:02:03.000004'"),
        ("TIMESTAMP(6) NULL", "'2021-11-07 05:30:00.5'", "'0000-00-00'"),
        ("VARCHAR(9) CHARSET latin1", "'é '", "''"),
    ],
    "postgres": [
        ("real", "123456.78", "'-0'"),
        ("float8", "0.1::float8 + 0.2", "'NaN'"),
        ("numeric", "1.500", "12345678901234567890.123456789012345678901"),
        ("jsonb", "'null'", "'{\"a\": 1.10}'"),
        ("json", "'null'", '\'{"b":  1, "b": 2}\''),
        ("bytea", r"'\x00ff27'", "''"),
        ("timestamptz", "'2021-11-07 01:30:00.000001-04'", "'infinity'"),
        ("timetz", "'01:02:03+05:45'", "'24:00+00'"),
        ("int[]", "'[0:1]={1,NULL}'", "'{}'"),
    ],
    "sqlite": [
        ("REAL", "0.1 + 0.2", "9e999"),
        ("ANY", "'007'", "1.0"),
        ("BLOB", "X'00FF27'", "X''"),
        ("TEXT", "'null'", "'a' || char(0) || 'b'"),
    ],
}


def test_undo_gives_back_every_value_exactly(db):
    types, *rows = zip(*AWKWARD[db.kind], strict=True)
    names = [f"c{at}" for at in range(len(types))]
    columns = ", ".join(map(" ".join, zip(names, types, strict=True)))
    values = (f"({id}, {', '.join(row)})" for id, row in enumerate([*rows, ["NULL"] * len(types)]))
    with db.new_engine().begin() as connection:
        if db.kind == "mysql":
            run(connection, "SET sql_mode = 'ALLOW_INVALID_DATES'")
        strict = " STRICT" if db.kind == "sqlite" else ""
        run(connection, f"CREATE TABLE v (id INT PRIMARY KEY, {columns}){strict}")
        run(connection, f"INSERT INTO v VALUES {', '.join(values)}")
    exact = {
        "mysql": f"SELECT c0 + 0e0, {', '.join(f'CAST({n} AS BINARY)' for n in names)}",
        "postgres": "SELECT v::text",
        "sqlite": f"SELECT *, {', '.join(f'typeof({n})' for n in names)}",
    }[db.kind] + " FROM v ORDER BY id"
    before = db(exact)
    db.file(table="v", where="id >= 0", expect=3, set=dict.fromkeys(names, "NULL"), group_by=names)
    db.cli(0, "plan", "--fixture", "rows.json")
    db.cli(0, "apply")
    assert db("SELECT COUNT(c0) FROM v") == [(0,)]
    with db.new_engine().begin() as connection:
        if db.kind != "sqlite":
            run(connection, "SET time_zone = '+05:45'" if db.kind == "mysql" else "SET TIME ZONE 5")
        assert backfill.undo(connection, backfill.load("b.toml"), export="rows.csv").restored == 3
    assert db(exact) == before
    assert ("0.30000000000000004" if db.kind != "sqlite" else "3.0000000000000004") in Path(
        "rows.csv"
    ).read_text()


@on("mysql")
def test_a_time_in_the_hour_that_repeats_comes_back_as_the_same_instant(db):
    db(
        "REPLACE INTO mysql.time_zone VALUES (9999, 'N')",
        "REPLACE INTO mysql.time_zone_name VALUES ('Test/Autumn', 9999)",
        "REPLACE INTO mysql.time_zone_transition_type VALUES "
        "(9999, 0, 3600, 1, 'S'), (9999, 1, 0, 0, 'W')",
        "REPLACE INTO mysql.time_zone_transition VALUES (9999, 1, 0), (9999, 1000000000, 1)",
        "ALTER TABLE t ADD at TIMESTAMP NULL",
        "SET time_zone = '+00:00'",
        "UPDATE t SET at = FROM_UNIXTIME(IF(id = 10, 999999000, 1000002600))",
    )
    engine = db.new_engine(connect_args={"init_command": "SET time_zone = 'Test/Autumn'"})
    for step in (backfill.apply, backfill.undo):
        with engine.begin() as connection:
            assert step(connection, db.file(set={"at": "NULL"})).passed
    assert db("SELECT UNIX_TIMESTAMP(at) FROM t WHERE n = 1") == [(999999000,), (1000002600,)]

    db("CREATE TABLE k (at TIMESTAMP DEFAULT NOW() PRIMARY KEY, id INT, note TEXT)")
    db("INSERT INTO k SELECT at, id, note FROM t WHERE n = 1")
    with engine.begin() as connection, pytest.raises(Ac15Error, match="taken for another"):
        backfill.apply(connection, db.file(table="k", where="id = 20", expect=1))


def amounts(db):
    return [f"{amount:.2f}" for (amount,) in db("SELECT amt FROM t ORDER BY id")]


def test_an_unedited_row_gets_its_saved_amount_and_a_reversed_one_is_named(db):
    db("ALTER TABLE t ADD amt DECIMAL(10,2) DEFAULT 10.05")
    file = db.file(set={"amt": "ROUND(amt * 0.3, 2)"}, undo={"amt": "amt / 0.3"})
    db.cli(0, "apply")
    assert db.call(backfill.undo, file).warnings == ()
    assert amounts(db) == ["10.05", "10.05", "10.05"]
    db.cli(0, "apply")
    db("UPDATE t SET amt = 6 WHERE id = 20")
    report = db.call(backfill.undo, file)
    assert (report.restored, [(w.kind, w.rows) for w in report.warnings]) == (2, [("reversed", 1)])
    assert amounts(db) == ["10.05", "20.00", "10.05"]


@on("mysql", "postgres")
def test_rounding_must_be_asked_for_and_a_widened_amount_is_still_restored(db):
    db("ALTER TABLE t ADD amt DECIMAL(10,2) DEFAULT 10.05")
    for column in ("amt", "n"):
        db.file(set={column: f"{column} * 0.3"})
        assert f"(2 rows): {column} would be rounded" in db.cli(1, "apply").out
    db.file(set={"amt": "0"})
    db.cli(0, "apply")
    db(f"ALTER TABLE t {'MODIFY amt' if db.kind == 'mysql' else 'ALTER amt TYPE'} DECIMAL(12,4)")
    db.cli(0, "undo")
    assert amounts(db) == ["10.05", "10.05", "10.05"]
