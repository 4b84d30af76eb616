"""Values come back exactly, and none is rounded unasked."""

from pathlib import Path

import pytest
from backfill_engines import UNTOUCHED, on, run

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
    names = [f"c{index}" for index in range(len(types))]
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


LOST = {
    "mysql": [
        ("FLOAT", "12345678.49"),
        ("FLOAT", "12345678.49e0"),
        ("FLOAT", "'123456.78'"),
        ("DOUBLE", "123456789012345678.91"),
        ("DOUBLE(8,2)", "1.005"),
        ("DECIMAL(8,2)", "0.01 * 0.000001"),
        ("DECIMAL(8,2)", "0.1e0 + 0.2e0"),
        ("DECIMAL(8,2)", "(@n := 1.005)"),
        ("DECIMAL(65,0)", "0.5"),
        ("BIT(8)", "2.5"),
        ("YEAR", "24"),
        ("DATETIME", "'2026-01-31 23:59:59.6'"),
        ("TIMESTAMP(3) NULL", "'2026-01-31 23:59:59.9996'"),
        ("DATE", "'2026-01-31 10:00'"),
        ("TIME", "'10:00:00.5'"),
        ("DATETIME(6)", "'2026-01-31 23:59:59.0000004'"),
        ("DATETIME", "TIMESTAMP('2026-01-31 23:59:59.6')"),
        ("TIME", "TIMESTAMP('2026-01-31 10:00')"),
        ("CHAR(5)", "'a '"),
        ("VARCHAR(2)", "'ab '"),
        ("BINARY(3)", "'a'"),
        ("ENUM('a','b')", "'1'"),
    ],
    "postgres": [
        ("real", "12345678.49"),
        ("real", "'12345678.49'"),
        ("real", "16777217"),
        ("real", "12345678.49::float8"),
        ("float8", "123456789012345678.91"),
        ("money", "1.005"),
        ("money", "'1.005'"),
        ("cents", "1.005"),
        ("cents[]", "'{1.005}'"),
        ("numeric(8,2)[]", "ARRAY[1.005]"),
        ("int[]", "ARRAY[2.5]"),
        ("numeric(8,-2)", "150"),
        ("numeric(8,2)", "nextval('s') + 0.005"),
        ("timestamp(0)", "'2026-01-31 23:59:59.6'"),
        ("timestamptz(3)[]", "ARRAY['2026-01-31 23:59:59.9996+00'::timestamptz]"),
        ("date", "'2026-01-31 10:00'"),
        ("time(0)", "'10:00:00.5'"),
        ("timestamp", "'2026-01-31 23:59:59.0000004'"),
        ("timestamp", "'2026-01-31 10:00+08'"),
        ("price", "'(1.005,eur)'"),
        ("interval day", "'30 hours'"),
        ("varchar(2)", "'ab '"),
    ],
    "sqlite": [
        ("REAL", "9007199254740993"),
        ("DECIMAL(20,2)", "'123456789012345678.91'"),
        ("INT", "'9223372036854775809'"),
        ("UUID", "'007'"),
        ("UUID", "'1e3'"),
        ("TEXT", "0.1 + 0.2"),
    ],
}
KEPT = {
    "mysql": [
        ("FLOAT", "0.1", "0.1"),
        ("DOUBLE", "12345678.49", "12345678.49"),
        ("DOUBLE", "1e300", "1e300"),
        ("DECIMAL(8,2)", "'1.500'", "1.50"),
        ("DECIMAL(65,0)", "1" + "0" * 50, "1" + "0" * 50),
        ("BIT(8)", "b'1000001'", "A"),
        ("DATE", "'2026-01-31 00:00'", "2026-01-31"),
        ("TIMESTAMP(1) NULL", "'2026-01-31 23:59:59.6'", "2026-01-31 23:59:59.6"),
        ("VARCHAR(9) CHARSET latin1", "'é '", "é "),
        ("ENUM('2','1')", "'1'", "1"),
        ("SET('a','b')", "'b,a'", "a,b"),
        ("JSON", "'{\"a\": 0.1}'", '{"a": 0.1}'),
        ("JSON", "JSON_ARRAY(123456789012345678.91)", "[123456789012345678.91]"),
    ],
    "postgres": [
        ("real", "123456.78", "123456.78"),
        ("real", "CAST(12345678.49 AS real)", "1.2345678e+07"),
        ("float8", "'NaN'", "NaN"),
        ("money", "5", "$5.00"),
        ("money", "'1.50'", "$1.50"),
        ("cents[]", "ARRAY[1.500]", "{1.50}"),
        ("bigint", "nextval('s')", "1"),
        ("date", "'2026-01-31'", "2026-01-31"),
        ("char(3)", "'a'", "a"),
        ("text", "1.50", "1.50"),
        ("json", "'{\"b\":  1}'", '{"b":  1}'),
        ("jsonb", "json_build_object('b', 1, 'a', 2)", '{"a": 2, "b": 1}'),
        ("bit(3)", "'101'", "101"),
        ("price", "CAST(ROW(1.5, 'eur') AS price)", "(1.50,eur)"),
        ("price", "NULL", None),
        ("point", "'(1,2)'", "(1,2)"),
    ],
    "sqlite": [
        ("REAL", "12345678.49", "12345678.49"),
        ("DECIMAL(8,2)", "'10.50'", "10.5"),
        ("INT", "'9223372036854775807'", "9223372036854775807"),
        ("TEXT", "10.5", "10.5"),
        ("TEXT", "'007'", "007"),
    ],
}


def with_columns(db, cases):
    """Adds a column for each case, and returns [set]."""
    if db.kind == "postgres":
        db("CREATE DOMAIN cents AS numeric(8,2)", "CREATE SEQUENCE s")
        db("CREATE TYPE price AS (amount cents, currency text)")
    columns = ", ".join(f"c{index} {case[0]}" for index, case in enumerate(cases))
    db(f"CREATE TABLE v (id INT PRIMARY KEY, {columns})", "INSERT INTO v (id) VALUES (1)")
    return {f"c{index}": case[1] for index, case in enumerate(cases)}


def test_a_value_that_the_column_would_not_give_back_is_refused(db):
    values = with_columns(db, LOST[db.kind])
    report = db.call(backfill.apply, db.file(table="v", where="id = 1", expect=1, set=values))
    assert [finding.message.split()[0] for finding in report.findings] == list(values)
    assert db("SELECT * FROM v") == [(1, *[None] * len(values))]


def test_a_value_that_the_column_gives_back_is_computed_once_and_stored(db):
    values = with_columns(db, KEPT[db.kind])
    file = db.file(table="v", where="id = 1", expect=1, set=values)
    assert db.call(backfill.apply, file).findings == ()
    texts = (f"CAST({name} AS {'CHAR' if db.kind == 'mysql' else 'text'})" for name in values)
    assert db(f"SELECT {', '.join(texts)} FROM v") == [tuple(case[2] for case in KEPT[db.kind])]


@on("mysql")
def test_a_number_that_json_would_round_is_refused(db):
    db("ALTER TABLE t ADD doc JSON")
    passed = db.call(backfill.apply, db.file(set={"doc": "'[123456789012345678.91]'"})).passed
    kept = "[123456789012345678.91]" if db.engine.dialect.is_mariadb else None  # there it is text
    assert (passed, db("SELECT doc FROM t WHERE id = 10")) == (bool(kept), [(kept,)])


@on("mysql", "postgres")
def test_a_reverse_expression_does_not_round_unasked(db):
    db("ALTER TABLE t ADD amt DECIMAL(10,2) DEFAULT 10")
    db.file(set={"amt": "amt * 3"}, undo={"amt": "amt / 3"})
    db.cli(0, "apply")
    db("UPDATE t SET amt = 100 WHERE id = 20")
    assert db.cli(1, "undo", "--json").findings == [("t", None, "rounded", 1)]
    assert amounts(db) == ["30.00", "100.00", "10.00"]
    db.file(set={"amt": "amt * 3"}, undo={"amt": "ROUND(amt / 3, 2)"})
    db.cli(0, "undo")
    assert amounts(db) == ["10.00", "33.33", "10.00"]


def test_a_change_that_a_trigger_alters_does_not_pass(db):
    db(
        {
            "mysql": "CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW "
            "SET NEW.note = IF(NEW.id = 20, 'MARKED', NEW.note)",
            "postgres": "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
            "UPDATE t SET note = 'MARKED' WHERE id = 20 AND note = 'marked'; RETURN NULL; END $$; "
            "CREATE CONSTRAINT TRIGGER g AFTER UPDATE ON t INITIALLY DEFERRED "
            "FOR EACH ROW EXECUTE FUNCTION f()",
            "sqlite": "CREATE TRIGGER g AFTER UPDATE ON t "
            "BEGIN UPDATE t SET note = 'MARKED' WHERE id = 20; END",
        }[db.kind]
    )
    db.file()
    assert db.cli(1, "apply", "--json").findings == [("t", None, "not stored", 1)]
    assert db.notes() == UNTOUCHED
    db.file(set={"note": "'MARKED'"})
    db.cli(0, "apply")


@on("sqlite")
def test_sqlite_misreads_neither_a_quoted_name_nor_a_long_number(db):
    for keys, message in [
        ({"set": {"n": '"nn" * 2'}}, "set.n: no such column: nn"),
        ({"where": '"nn" <> 0'}, "where: no such column: nn"),
        ({"set": {"n": "123456789012345678.91"}}, "would round 123456789012345678.91"),
    ]:
        db.file(**keys)
        assert message in db.cli(2, "apply").err
    db('ALTER TABLE t ADD "a""`b" INT DEFAULT 7')
    db.file(set={"note": """"t"."a""`b" || '"n"' -- "why\""""})
    db.cli(0, "apply")
    assert db.notes()[10] == '7"n"'


@on("sqlite")
def test_a_fixture_file_that_others_could_read_becomes_private(db):
    Path("rows.json").touch()
    Path("rows.json").chmod(0o644)
    db.file()
    db.cli(0, "plan", "--fixture", "rows.json")
    assert Path("rows.json").stat().st_mode & 0o777 == 0o600
