"""A value arrives as it was given, or the send is refused."""

import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pytest
from sink_engines import on, refused, run
from sqlalchemy import create_engine

from fixture.sink import TableSink

pytestmark = pytest.mark.servers

MOMENT = datetime(2026, 1, 31, 23, 59, 59, 999_600)
LARGE = Decimal("123456789012345678.91")
ID = UUID(int=7)


def kept(db):
    """(type, value given, value read back) for this engine."""
    text = "账'\"\\%s?😀\n "
    common = [
        ("BIGINT", 2**63 - 1, 2**63 - 1),
        ("BIGINT", Decimal("9007199254740993.00"), 9007199254740993),
        ("TEXT", text, text),
        (db.pick(postgres="BYTEA", other="BLOB"), b"\0'\xff", b"\0'\xff"),
        ("BOOLEAN", True, True),
        ("DOUBLE PRECISION", 0.12345678901234568, 0.12345678901234568),
        ("DOUBLE PRECISION", Decimal("12345678.49"), 12345678.49),
    ]
    servers = [
        ("DECIMAL(20,2)", LARGE, LARGE),
        ("DECIMAL(20,2)", 12345678901234.56, Decimal("12345678901234.56")),
        ("DECIMAL(6,2)", "1.500", Decimal("1.50")),
        ("DATE", date(2026, 1, 31), date(2026, 1, 31)),
    ]
    return common + db.pick(
        sqlite=[
            ("UUID", "12", 12),
            ("TEXT", LARGE, "123456789012345678.91"),
            ("DECIMAL(15,2)", Decimal("1234567890123.45"), 1234567890123.45),
            ("DATETIME", MOMENT, "2026-01-31 23:59:59.999600"),
            ("TIME", time(1, 2, 3), "01:02:03.000000"),
        ],
        mysql=[
            *servers,
            ("DATETIME(4)", MOMENT, MOMENT),
            ("TIME", timedelta(hours=-30), timedelta(hours=-30)),
            ("BIT(8)", 1, b"\x01"),
            ("BIT(8)", "1", b"\x01"),
            ("BIT(8)", b"\xc8", b"\xc8"),
            ("BIT(64)", 2**64 - 1, b"\xff" * 8),
            ("ENUM('2','1','5%')", "1", "1"),
            ("SET('a','b')", {"b", "a"}, "a,b"),
            ("SET('a','b')", "b,a", "a,b"),
            ("VARCHAR(9) CHARSET latin1", "é", "é"),
            ("FLOAT", Decimal("1234.5"), 1234.5),
            ("YEAR", "2026", 2026),
            ("CHAR(36)", ID, str(ID)),
        ],
        postgres=[
            *servers,
            ("TIMESTAMP(4)", MOMENT, MOMENT),
            ("TIMESTAMPTZ", MOMENT.replace(tzinfo=UTC), MOMENT.replace(tzinfo=UTC)),
            ("INTERVAL", timedelta(hours=30), timedelta(hours=30)),
            ("INT[]", [[1, None], [3, 4]], [[1, None], [3, 4]]),
            ("VARCHAR(9)[]", ["a,b", "NULL"], ["a,b", "NULL"]),
            ("NUMERIC(20,2)[]", [LARGE], [LARGE]),
            ("NUMERIC(6,2)[]", '{"1.5", NULL}', [Decimal("1.50"), None]),
            ("mood", "5%", "5%"),
            ("cents", Decimal("1.50"), Decimal("1.50")),
            ("BIT(3)", "101", "101"),
            ("REAL", Decimal("1234.5"), 1234.5),
            ("MONEY", Decimal("1234.50"), "$1,234.50"),
            ("MONEY[]", [0, Decimal("1.50")], ["$0.00", "$1.50"]),
            ("VARCHAR(3)[]", '{"a\\"b", c d}', ['a"b', "c d"]),
            ("INTERVAL HOUR", "30:00", timedelta(hours=30)),
            ("UUID", ID, ID),
        ],
    )


def create(db, kinds):
    if db.name == "postgres":
        db("CREATE TYPE mood AS ENUM ('5%')", "CREATE DOMAIN cents AS NUMERIC(6,2)")
        db("CREATE DOMAIN fee AS cents", "CREATE DOMAIN whole_second AS TIMESTAMP(0)")
    columns = [f"c{n}" for n in range(len(kinds))]
    listed = ", ".join(map(" ".join, zip(columns, kinds, strict=True)))
    db(f"CREATE TABLE t (id INT PRIMARY KEY, {listed})")
    return columns


@pytest.mark.parametrize("read_back", [False, True])
def test_every_mode_and_policy_keeps_every_type_exactly(db, read_back):
    kinds, given, expected = zip(*kept(db), strict=True)
    columns = create(db, kinds)
    if read_back:
        db.trigger("BEFORE INSERT", db.pick(sqlite="SELECT 1", mysql="DO 1", postgres="NULL"))
    full, empty = dict(zip(columns, given, strict=True)), dict.fromkeys(columns)
    TableSink(db.engine, "t").send([{"id": 1} | full, {"id": 2} | empty])
    assert db.rows() == [(1, *expected), (2, *empty.values())]
    for mode in ("upsert", "update"):
        for policy, first in [("overwrite", empty.values()), ("backfill", expected)]:
            db("DELETE FROM t")
            TableSink(db.engine, "t").send([{"id": 1} | full, {"id": 2} | empty])
            sink = TableSink(db.engine, "t", mode, ["id"], dict.fromkeys(columns, policy))
            sink.send([{"id": 1} | empty, {"id": 2} | full])
            assert db.rows() == [(1, *first), (2, *expected)], (mode, policy)
    db("DELETE FROM t WHERE id = 1")
    for column, value in full.items():
        as_key = TableSink(db.engine, "t", "update", [column])
        assert as_key.send({column: value, "id": 2}).affected == 1, column


def test_a_value_that_would_be_rounded_cut_or_misread_is_refused(db):
    stamp = db.pick(postgres="TIMESTAMP", other="DATETIME")
    cases = [
        *(("DECIMAL(6,2)", value) for value in (Decimal("1.005"), "1.005", 1.005, 0.1 + 0.2)),
        *(("INT", value) for value in (Decimal("2.5"), "2.5", 2.5)),
        *(("DECIMAL(6,2)", value) for value in ("1,234.50", "", "1_000.005", Decimal("NaN"))),
        ("DOUBLE PRECISION", LARGE),
        ("DOUBLE PRECISION", 2**53 + 1),
        ("INT", "n/a"),
        ("BIGINT", 2**63),
        ("BIGINT", "9223372036854775809"),
        ("DATE", MOMENT),
        ("DATE", "2026-01-31 10:00"),
        (stamp, MOMENT.replace(microsecond=0, tzinfo=UTC)),
        (stamp, "2026-01-31 10:00:00+08:00"),
        ("TIME", datetime(2026, 1, 31, 10)),
        (db.pick(postgres="BYTEA", other="BLOB"), 5),
        ("TEXT", object()),
        ("TEXT", "\ud800"),
        ("JSON", {"amount": Decimal("1.10")}),
    ]
    servers = [
        (f"{stamp}(3)", MOMENT),
        (f"{stamp}(3)", "2026-01-31 23:59:59.9996"),
        ("TIME(0)", time(1, 2, 3, 500_000)),
        ("VARCHAR(3)", "abcd"),
        ("VARCHAR(3)", "abc "),
        ("DECIMAL(6,2)", "1,250.00"),
        ("DECIMAL(6,2)", 123456),
        ("DECIMAL(6)", Decimal("0.5")),
        *(("FLOAT(24)", value) for value in (Decimal("12345678.49"), "12345678.49", 12345678.49)),
    ]
    cases += db.pick(
        sqlite=[
            ("DECIMAL(20,2)", LARGE),
            ("NUMERIC", str(LARGE)),
            ("REAL", float("nan")),
            *(("UUID", value) for value in ("007", "1e3", "1.50", LARGE)),
        ],
        mysql=[
            *servers,
            ("DATETIME", MOMENT),
            ("DOUBLE", float("nan")),
            ("ENUM('a','b')", "1"),
            ("ENUM('2','1')", 1),
            ("SET('a','b')", "1"),
            ("INT", b"10"),
            ("FLOAT", Decimal("123456.78")),
            ("DOUBLE(8,2)", 1.005),
            ("YEAR", 26),
            ("CHAR(3)", "a "),
            ("BINARY(3)", b"a"),
            *([] if db.mariadb else [("JSON", [2**64 + 1])]),
            ("TEXT", ["a"]),
            ("VARCHAR(9) CHARSET latin1", "账"),
        ],
        postgres=[
            *servers,
            ("TIME", timedelta(hours=30)),
            ("cents", Decimal("1.005")),
            ("NUMERIC(6,2)[]", [Decimal("1.005")]),
            *(("NUMERIC(6,2)[]", value) for value in ("{1.005}", '{{1},{"1.005"}}', "{NaN}")),
            *((kind, Decimal("1.005")) for kind in ("fee", "MONEY")),
            *((kind, [Decimal("1.005")]) for kind in ("cents[]", "MONEY[]")),
            ("NUMERIC(6,-2)", 150),
            ("REAL[]", "{12345678.49}"),
            ("whole_second", MOMENT),
            ("TIMESTAMP(0)[]", '{"2026-01-31 23:59:59.6"}'),
            ("INTERVAL DAY", timedelta(hours=30)),
            ("INTERVAL(0)", "1.5 seconds"),
            ("TEXT[]", "abc"),
            ("TEXT", "a\0b"),
            ("mood", "glad"),
        ],
    )
    columns = create(db, [kind for kind, _ in cases])
    db("INSERT INTO t (id) VALUES (1)")
    for mode, key in [("insert", 2), ("upsert", 1), ("update", 1)]:
        sink = TableSink(db.engine, "t", mode, ["id"])
        for column, (_, value) in zip(columns, cases, strict=True):
            refused(sink, {"id": key, column: value})
    assert db.rows() == [(1, *[None] * len(cases))]


def test_a_refused_value_is_named_with_its_column(db):
    db("CREATE TABLE t (amount DECIMAL(6,2))")
    error = refused(TableSink(db.engine, "t"), {"amount": Decimal("1.005")})
    assert str(error) == "t: amount cannot hold Decimal('1.005'): it would be rounded."


@on("mysql", "postgres")
def test_a_float_does_not_round_the_other_amounts_of_an_update(db):
    db("CREATE TABLE t (id INT PRIMARY KEY, a DECIMAL(20,2))")
    for encoded in (False, True):
        db("DELETE FROM t", "INSERT INTO t (id) VALUES (1), (2)")
        for policy, amounts in [("overwrite", [LARGE, 0.5]), ("backfill", [0.25, 0.25])]:
            TableSink(db.engine, "t", "update", ["id"], {"a": policy}, encoded=encoded).send(
                [{"id": 1, "a": amounts[0]}, {"id": 2, "a": amounts[1]}]
            )
            assert db.rows() == [(1, LARGE), (2, Decimal("0.50"))]


@on("mysql")
def test_a_backfill_leaves_a_stored_float_as_it_is(db):
    db("CREATE TABLE t (id INT PRIMARY KEY, a FLOAT)", "INSERT INTO t VALUES (1, 123456.75)")
    for mode in ("upsert", "update"):
        sink = TableSink(db.engine, "t", mode, ["id"], {"a": "backfill"}, encoded=True)
        sink.send({"id": 1, "a": "1.5"})
        assert db.rows("a + 0e0") == [(123456.75,)]


def test_an_update_key_is_compared_as_its_column_is(db):
    db("CREATE TABLE t (k VARCHAR(9), big BIGINT, a INT)")
    db("INSERT INTO t VALUES ('007', 9007199254740992, 0), ('7', 9007199254740993, 0)")
    for key, value in [("k", 7), ("k", Decimal(7)), ("big", "9007199254740993")]:
        for encoded in (False, True):
            sink = TableSink(db.engine, "t", "update", [key], encoded=encoded)
            assert sink.send({key: value, "a": 1}).affected == 1
    assert db.rows("k, a") == [("007", 0), ("7", 1)]


@on("mysql", "postgres")
def test_a_long_decimal_key_given_as_text_matches_one_row(db):
    db("CREATE TABLE t (k DECIMAL(30,2), a INT)")
    db("INSERT INTO t VALUES (123456789012345678.91, 0), (123456789012345678.92, 0)")
    for encoded in (False, True):
        sink = TableSink(db.engine, "t", "update", ["k"], encoded=encoded)
        assert sink.send({"k": "123456789012345678.92", "a": 1}).affected == 1
    assert db.rows("a") == [(0,), (1,)]


def test_json_is_encoded_once_and_none_is_sql_null(db):
    db(f"CREATE TABLE t (id INT PRIMARY KEY, doc {db.pick(postgres='JSONB', other='JSON')})")

    def stored():
        rows = db.rows(f"id, CAST(doc AS {db.pick(mysql='CHAR', other='TEXT')})")
        return ["SQL NULL" if doc is None else json.loads(doc) for _, doc in rows]

    documents = [{"账": [1, None, "'"]}, [1, 2], "[1]", None]
    TableSink(db.engine, "t").send([{"id": n, "doc": doc} for n, doc in enumerate(documents)])
    assert stored() == [{"账": [1, None, "'"]}, [1, 2], "[1]", "SQL NULL"]
    for mode in ("upsert", "update"):
        skipping = TableSink(db.engine, "t", mode, ["id"], {"doc": "skip_null"})
        skipping.send([{"id": 0, "doc": None}, {"id": 1, "doc": {"by": mode}}])
        TableSink(db.engine, "t", mode, ["id"], encoded=True).send(
            [{"id": 2, "doc": "[1]"}, {"id": 3, "doc": None}]
        )
        assert stored() == [{"账": [1, None, "'"]}, {"by": mode}, [1], "SQL NULL"]


def test_encoded_values_bypass_the_type_processors(db):
    stamp, span = db.pick(postgres=("TIMESTAMP", "INTERVAL"), other=("DATETIME", "TIME"))
    db(f"CREATE TABLE t (at {stamp}, span {span}, flag BOOLEAN)")
    row = {"at": "2026-01-31 10:00:00", "span": "30:00:00", "flag": "1"}
    TableSink(db.engine, "t", encoded=True).send(row)
    text = db.pick(mysql="CHAR", other="TEXT")
    assert db.rows(f"CAST(at AS {text}), CAST(span AS {text}), flag") == [
        ("2026-01-31 10:00:00", "30:00:00", True)
    ]


@on("sqlite")
def test_encoded_numbers_that_sqlite_would_round_are_refused(db):
    db("CREATE TABLE t (k INT UNIQUE)")
    rows = [{"k": "9223372036854775808"}, {"k": "9223372036854775809"}]
    refused(TableSink(db.engine, "t", "upsert", ["k"], encoded=True), rows)
    assert db.rows() == []


@on("mysql")
def test_a_callers_lax_session_hides_no_loss_and_is_given_back(db):
    db(
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, k VARCHAR(3) UNIQUE, "
        "a DECIMAL(6,2), n INT NOT NULL DEFAULT 1)"
    )
    show = "SELECT @@sql_mode, @@sql_notes, @@sql_select_limit, @@unique_checks"
    modes = ["", "NO_BACKSLASH_ESCAPES", "ANSI"]
    if db.mariadb:
        modes.append("EMPTY_STRING_IS_NULL")
    for mode in modes:
        with db.engine.connect() as connection:
            run(
                connection,
                f"SET sql_mode = '{mode}', sql_notes = 0, "
                "sql_select_limit = 1, sql_auto_is_null = 1, unique_checks = 0",
            )
            callers_settings = run(connection, show)
            for encoded in (False, True):
                sink = TableSink(connection, "t", "upsert", ["id"], encoded=encoded)
                for loss in ({"k": "abcd"}, {"a": "1.005"}, {"a": "99999"}, {"n": None}):
                    refused(sink, [{"id": 1} | loss, {"id": 2}])
                sink.send([{"id": 0, "k": "\\'"}, {"id": 1, "k": ""}])
            TableSink(connection, "t").send({"k": "new"})
            update = TableSink(connection, "t", "update", ["id"], encoded=True)
            assert update.send({"id": None, "n": 2}).affected == 0
            assert run(connection, show) == callers_settings
            connection.commit()
        assert db.rows("id, k")[:2] == [(0, "\\'"), (1, "")]
        db("DELETE FROM t")


@on("mysql")
def test_values_are_checked_on_an_engine_that_starts_in_ansi_mode(db):
    db("CREATE TABLE t (a INT, doc JSON)")
    sink = TableSink(db.new_engine(connect_args={"sql_mode": "ANSI"}), "t")
    refused(sink, {"a": "2.5"})
    sink.send({"a": 2, "doc": [1]})
    assert db.rows() == [(2, "[1]")]


@on("mysql")
def test_a_warning_in_an_early_statement_is_not_crowded_out(db):
    columns = [f"c{n}" for n in range(80)]
    db(f"CREATE TABLE t (id INT PRIMARY KEY, {' INT, '.join(columns)} INT, a DECIMAL(6,2))")
    rows = [dict.fromkeys(columns) | {"id": n, "a": a} for n, a in enumerate(["1.005", "1"])]
    error = refused(TableSink(db.engine, "t", "upsert", ["id"], batch_size=1, encoded=True), rows)
    assert (error.code, db.rows()) == (1265, [])
    with db.engine.begin() as connection:
        run(connection, "SET max_error_count = 0")
        sink = TableSink(connection, "t", "upsert", ["id"], encoded=True)
        assert "Raise its max_error_count" in str(refused(sink, rows, "misconfigured"))
    assert db.rows() == []


@on("mysql")
def test_a_table_may_have_a_default_that_is_not_utf8(db):
    db("CREATE TABLE t (id INT PRIMARY KEY, raw VARBINARY(4) DEFAULT X'FF', a DECIMAL(6,2))")
    sink = TableSink(db.engine, "t")
    sink.send({"id": 1, "a": "1.5"})
    assert "it would be rounded" in str(refused(sink, {"id": 2, "a": "1.005"}))
    assert db.rows() == [(1, b"\xff", Decimal("1.50"))]


def test_a_type_that_sqlite_does_not_know_takes_text():
    with create_engine("sqlite://").begin() as connection:
        run(connection, "CREATE TABLE t (id UUID, amount MONEY)")
        TableSink(connection, "t").send({"id": "a-b", "amount": 5})
        refused(TableSink(connection, "t"), {"id": "c-d", "amount": "1,234.50"})
        assert run(connection, "SELECT * FROM t") == [("a-b", 5)]
