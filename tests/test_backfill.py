"""Backfills on real databases. With AC15_TEST_SERVER, on that MySQL alone."""

import csv
import json
import os
import re
import shlex
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from markdown_it import MarkdownIt
from sites import Outcome
from sqlalchemy import NullPool, StaticPool, create_engine, event, inspect, make_url
from sqlalchemy.exc import OperationalError

from fixture import Ac15Error, backfill
from fixture.cli.main import main

KINDS = ["mysql"] if os.environ.get("AC15_TEST_SERVER") else ["mysql", "postgres", "sqlite"]
MANUAL = (Path(__file__).parent.parent / "docs/backfills.md").read_text(encoding="utf-8")


def on(*kinds):
    skip = pytest.mark.skip(reason="AC15_TEST_SERVER asks for MySQL alone")
    chosen = [kind for kind in kinds if kind in KINDS] or [pytest.param(kinds[0], marks=skip)]
    return pytest.mark.parametrize("db", chosen, indirect=True)


def run(connection, sql):
    result = connection.exec_driver_sql(sql, execution_options={"no_parameters": True})
    return [tuple(row) for row in result] if result.returns_rows else None


@cache
def administrator(url):
    return create_engine(url, isolation_level="AUTOCOMMIT", poolclass=NullPool)


class Database:
    """Calling it runs and commits statements, and returns the rows of the last."""

    def __init__(self, kind, url, capsys):
        self.kind, self.url, self._capsys, self.engines = kind, url, capsys, []
        self.engine = self.new_engine()

    def new_engine(self, **options):
        self.engines.append(create_engine(self.url, **options))
        return self.engines[-1]

    def __call__(self, *statements):
        with self.engine.begin() as connection:
            return [run(connection, each) for each in statements][-1]

    def file(self, **keys):
        """Writes b.toml. By default it marks the two rows of `t` whose `n` is 1."""
        keys = {"format": 1, "name": "b", "table": "t", "where": "n = 1", "expect": 2} | keys
        lines = []
        for key, value in ({"set": {"note": "'marked'"}} | keys).items():
            for path, each in value.items() if isinstance(value, dict) else [(None, value)]:
                lines.append(f"{key}{f'.{json.dumps(path)}' if path else ''} = {json.dumps(each)}")
        Path("b.toml").write_text("\n".join(lines))
        return backfill.load("b.toml")

    def cli(self, code, verb, *flags):
        self._capsys.readouterr()
        status = main(["backfill", verb, "b.toml", *flags])
        outcome = Outcome(status, *self._capsys.readouterr())
        text = outcome.out + outcome.err
        assert outcome.code == code and "Traceback" not in text, text
        assert not self.url.password or self.url.password not in text
        return outcome

    def call(self, function, file, **options):
        with self.engine.begin() as connection:
            return function(connection, file, **options)

    def notes(self):
        return dict(self("SELECT id, note FROM t"))

    def tables(self):
        return sorted(inspect(self.engine).get_table_names())


@pytest.fixture(params=KINDS)
def db(request, tmp_path, monkeypatch, capsys):
    kind = request.param
    if kind == "sqlite":
        url = make_url(f"sqlite:///{tmp_path}/test.db")
    else:
        server = request.getfixturevalue("server" if kind == "mysql" else "postgres")
        with administrator(server.url()).connect() as connection:
            if kind == "mysql":
                run(connection, "DROP DATABASE IF EXISTS backfills")
                run(connection, "CREATE DATABASE backfills CHARSET utf8mb4")
            else:
                run(connection, "DROP SCHEMA IF EXISTS backfills CASCADE; CREATE SCHEMA backfills")
        search_path = {"options": "-csearch_path=backfills"}
        url = server.url("backfills") if kind == "mysql" else server.url().set(query=search_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AC15_BACKFILL_URL", url.render_as_string(hide_password=False))
    database = Database(kind, url, capsys)
    database(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, note VARCHAR(60))",
        "INSERT INTO t VALUES (10, 1, 'a'), (20, 1, NULL), (30, 0, 'c')",
    )
    yield database
    for engine in database.engines:
        engine.dispose()


UNTOUCHED, MARKED = {10: "a", 20: None, 30: "c"}, {10: "marked", 20: "marked", 30: "c"}

# The generated ads: one that should be marked, and 320 that a wrong `where` takes too.

ADS = {
    "postgres": (
        "params ?| array['phone', 'path']",
        "params->'fields' IS NOT NULL AND params->'fields' <> '{}'::jsonb",
        "params ? 'import_at'",
        "params || jsonb_build_object('import_at', now()::text)",
    ),
    "mysql": (
        "JSON_CONTAINS_PATH(params, 'one', '$.phone', '$.path')",
        "COALESCE(JSON_LENGTH(params, '$.fields'), 0) > 0",
        "JSON_CONTAINS_PATH(params, 'one', '$.import_at')",
        "JSON_SET(params, '$.import_at', CAST(NOW() AS CHAR))",
    ),
    "sqlite": (
        "COALESCE(json_type(params, '$.phone'), json_type(params, '$.path')) IS NOT NULL",
        "COALESCE(json_extract(params, '$.fields'), '{}') <> '{}'",
        "json_type(params, '$.import_at') IS NOT NULL",
        "json_set(params, '$.import_at', datetime())",
    ),
}


def create_ads(db):
    kind = {"postgres": "jsonb", "mysql": "JSON", "sqlite": "TEXT"}[db.kind]
    db(f"CREATE TABLE ads (id INT PRIMARY KEY, account_id INT, deleted_at DATE, params {kind})")


def fill_ads(db):
    rows = [(3, '{"phone": "1", "fields": {"a": 1}}'), (1, "{}")]
    rows += [(1, '{"path": "p", "fields": {}}')] * 222 + [(2, '{"phone":  "2"}')] * 98
    rows += [(1, '{"fields": {"a": 1}}')] * 4960
    values = (
        f"({id}, {account}, NULL, '{params}')" for id, (account, params) in enumerate(rows, 1)
    )
    db(f"INSERT INTO ads VALUES {', '.join(values)}")


def ads_file(db, expect, corrected=False):
    importer_key, has_fields, marked, mark = ADS[db.kind]
    where = f"deleted_at IS NULL AND NOT ({marked}) AND {importer_key}"
    db.file(
        table="ads",
        where=where + f" AND {has_fields}" * corrected,
        expect=expect,
        marker=marked,
        group_by=["account_id"],
        set={"params": mark},
        conditions={"importer_key": importer_key, "has_fields": has_fields},
    )


def marked_ads(db):
    return [id for (id,) in db(f"SELECT id FROM ads WHERE {ADS[db.kind][2]}")]


def test_a_wrong_where_is_shown_refused_and_if_applied_undone_but_for_one_row(db):
    create_ads(db)
    fill_ads(db)
    before = db("SELECT * FROM ads ORDER BY id")
    ads_file(db, expect=1)
    report = db.cli(1, "plan", "--json", "--fixture", "rows.json").json
    assert (report["rows"], report["expect"]) == (321, 1)
    groups = [(each["values"]["account_id"], each["rows"]) for each in report["groups"]]
    assert groups == [("1", 222), ("2", 98), ("3", 1)]
    assert [
        (*c["conditions"].values(), c["rows"], c["selected"]) for c in report["combinations"]
    ] == [
        (True, True, 1, 1),
        (True, False, 320, 320),
        (False, True, 4960, 0),
        (False, False, 1, 0),
    ]
    samples = json.loads(Path("rows.json").read_text())
    assert [each["row"]["id"] for each in samples] == ["1", "3", "323", "2"]
    assert samples[3] == {
        "conditions": {"importer_key": False, "has_fields": False},
        "selected": False,
        "row": {"id": "2", "account_id": "1", "deleted_at": None, "params": "{}"},
    }
    assert db.cli(1, "apply", "--json").findings == [("ads", None, "count", 321)]
    assert db("SELECT * FROM ads ORDER BY id") == before and db.tables() == ["ads", "t"]

    ads_file(db, expect=1, corrected=True)
    assert db.cli(0, "apply").out == "PASS  b: 1 row updated.\n"
    assert marked_ads(db) == [1]
    assert db.cli(0, "apply").out == "PASS  b: already applied, so nothing was changed.\n"
    assert "It is already applied." in db.cli(1, "plan").out
    ads_file(db, expect=321)
    assert "was applied with another" in db.cli(2, "apply").err
    db.cli(0, "undo")

    assert db.cli(0, "apply", "--json").json["updated"] == 321
    assert db.cli(0, "undo", "--keep", "1").out == "PASS  b: 320 rows restored, 1 kept.\n"
    assert marked_ads(db) == [1]
    assert db("SELECT * FROM ads ORDER BY id")[1:] == before[1:]
    assert db.cli(0, "undo").out == "PASS  b: 1 row restored, 0 kept.\n"
    assert db.cli(0, "undo").out == "PASS  b: not applied, so there is nothing to undo.\n"
    assert db("SELECT * FROM ads ORDER BY id") == before


# The manual


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", MANUAL, re.S)


def corrected_example():
    return blocks("toml")[0].replace("']\"\nexpect", f"'] AND {ADS['postgres'][1]}\"\nexpect")


@on("postgres")
def test_the_manual_shows_what_the_commands_print(db, capsys):
    create_ads(db)
    fill_ads(db)
    for file, session in zip(
        (*blocks("toml"), corrected_example()), blocks("console"), strict=True
    ):
        Path("mark-imports.toml").write_text(file)
        for typed, printed in re.findall(r"\$ ac15 (.*)\n([^$]*)", session):
            status = main(shlex.split(typed))
            assert (status, capsys.readouterr().out) == (int("FAIL" in printed), printed)
    assert marked_ads(db) == []


def test_the_manuals_migration_runs_on_an_empty_database_and_a_full_one(db):
    create_ads(db)
    Path("versions").mkdir()
    Path("versions/mark.py").write_text(blocks("python")[0])
    Path("env.py").write_text(
        "from alembic import context\n"
        "with context.config.attributes['engine'].connect() as connection:\n"
        "    context.configure(connection=connection)\n"
        "    with context.begin_transaction():\n"
        "        context.run_migrations()\n"
    )
    config = Config(attributes={"engine": db.engine})
    config.set_main_option("script_location", ".")

    def use(corrected):
        ads_file(db, expect=1, corrected=corrected)
        own = corrected and db.kind == "postgres"
        text = corrected_example() if own else Path("b.toml").read_text()
        Path("versions/mark-imports.toml").write_text(text)

    use(corrected=False)
    command.upgrade(config, "head")
    assert db("SELECT * FROM alembic_version") == [("mark_imports",)]
    command.downgrade(config, "base")
    fill_ads(db)
    with pytest.raises(Ac15Error, match="`where` selects 321, and `expect` is 1"):
        command.upgrade(config, "head")
    assert db("SELECT * FROM alembic_version") == []
    use(corrected=True)
    command.upgrade(config, "head")
    assert marked_ads(db) == [1]
    command.downgrade(config, "base")
    assert marked_ads(db) == []


# The caller's transaction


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


# Other writers

ARRIVALS = ["INSERT INTO t VALUES (5, 1, 'new')", "UPDATE t SET n = 1 WHERE id = 30"]


def test_rows_that_arrive_after_plan_are_counted_whatever_the_callers_snapshot(db):
    if db.kind == "sqlite":
        db("PRAGMA journal_mode = WAL")
    with db.engine.connect() as connection:
        assert backfill.plan(connection, db.file()).passed
        run(connection, "SELECT * FROM t")
        db(*ARRIVALS)
        report = backfill.apply(connection, db.file())
        assert [(each.kind, each.rows) for each in report.findings] == [("count", 4)]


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
        assert [(each.kind, each.rows) for each in applying.result().findings] == [("count", 3)]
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
    assert (finding.kind, [each.key for each in finding.examples]) == ("uncounted", [{"id": "5"}])
    assert db.notes() == UNTOUCHED | {5: "new"}
    assert db("SELECT * FROM ac15_backfills") == []


# Undoing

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
        run(
            connection,
            f"CREATE TABLE v (id INT PRIMARY KEY, {columns})" + " STRICT" * (db.kind == "sqlite"),
        )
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


@on("mysql")
def test_an_automatic_stamp_is_restored_unless_a_later_edit_set_it(db):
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
        "Spare each with --keep, or pass --force.",
        "    id='10'",
        "    id='30'",
        "FAIL  b: nothing was undone.",
    ]
    assert db.notes() == {10: "MARKED", 20: "marked"} and not Path("rows.csv").exists()
    assert db.cli(0, "undo", "--keep", "10", "--keep", "30", "--json").json["restored"] == 1
    assert "warning: t (2 rows): changed or deleted" in db.cli(0, "undo", "--force").out
    assert db("SELECT * FROM t ORDER BY id") == [(10, 1, "a"), (20, 9, None)]


def test_an_export_leaves_a_negative_amount_a_number(db):
    db("UPDATE t SET n = -4, note = '-4+A1'")
    db.file(where="id = 10", expect=1, set={"n": "0", "note": "'-0.50'"})
    db.cli(0, "apply")
    db.cli(0, "undo", "--export", "rows.csv")
    assert Path("rows.csv").read_text().splitlines()[1] == '"10","0","-0.50","-4","\'-4+A1"'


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
    db("DROP TRIGGER g" + " ON t" * (db.kind == "postgres"))
    assert db.call(backfill.undo, db.file()).restored == 2


# Users' SQL and data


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


def test_a_record_of_another_format_or_table_is_refused(db):
    db.call(backfill.apply, db.file())
    db("CREATE TABLE u (id INT PRIMARY KEY, note TEXT)")
    db.file(table="u")
    assert "u is not that table" in db.cli(2, "undo").err
    db("UPDATE ac15_backfills SET format = 2")
    db.file()
    assert "recorded in format 2, and this release reads 1" in db.cli(2, "undo").err
    assert db.notes() == MARKED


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


def test_a_rehearsal_tells_reordered_json_from_changed_and_leaves_nothing(db):
    db(
        """UPDATE t SET note = '{"a": 1, "b": [{"x": 1, "y": 2}]}' WHERE id = 10""",
        """UPDATE t SET note = '{"a": 0.10000000000000000001}' WHERE id = 20""",
    )
    before = db.notes()
    db.file(
        set={
            "note": """CASE id WHEN 10 THEN '{"b": [{"y": 2, "x": 1}], "a": 1}'
                ELSE '{"a": 0.1}' END"""
        },
        outcome="SELECT id, note FROM t",
    )
    assert db.cli(0, "apply", "--rehearse").out.splitlines()[1:] == [
        "before                           3",
        "after                            3",
        "identical                        1",
        "equal but for JSON key order     1",
        "changed                          1",
        '    before 20, {"a": 0.10000000000000000001}',
        '    after  20, {"a": 0.1}',
        "PASS  b: 2 rows updated, then rolled back.",
    ]
    assert db.notes() == before and db.tables() == ["t"]


def test_data_stays_text_in_csv_markdown_and_the_terminal(db):
    notes = ["=1+1", "+1", "-A", "@a", "\t=1", " =1", "＝1", "'", "a|b`<i>[x](y)\n# \x1b[2J", ""]
    rows = (f"({id}, 2, '{note.replace(chr(39), chr(39) * 2)}')" for id, note in enumerate(notes))
    db(f"INSERT INTO t VALUES {', '.join(rows)}, (11, 2, NULL)")
    db.file(
        where="n = 2 -- ```\n-- <b>",
        expect=11,
        set={"n": "3"},
        group_by=["note"],
        conditions={"*x*|y": "n = 2"},
    )
    assert "\x1b" not in db.cli(0, "plan").out
    html = MarkdownIt().enable("table").render(db.cli(0, "plan", "--markdown").out)
    assert set(re.findall(r"<(\w+)", html)) == {
        *("h3", "p", "strong", "pre", "code", "table", "thead", "tbody", "tr", "th", "td")
    }
    assert r"<td><code>'a|b`&lt;i&gt;[x](y)\n# \x1b[2J'</code></td>" in html
    assert "<th><code>*x*|y</code></th>" in html
    db.cli(0, "apply")
    assert "b.toml cannot be written: File exists" in db.cli(2, "undo", "--export", "b.toml").err
    db.cli(0, "undo", "--export", "rows.csv")
    with open("rows.csv", encoding="utf-8", newline="") as file:
        headings, *saved = csv.reader(file)
    assert (headings, saved[0]) == (["id", "n", "note", "n before"], ["0", "3", "'=1+1", "2"])
    assert [row[2] for row in saved] == [*(f"'{each}" for each in notes[:8]), *notes[8:], r"\N"]


@on("mysql", "sqlite")  # psycopg buffers in C, where tracemalloc cannot look
def test_memory_does_not_grow_with_the_rows(db):
    db("CREATE TABLE big (id INT PRIMARY KEY, n INT, note TEXT)")
    db(f"INSERT INTO big VALUES (0, 1, '{'x' * 4000}')")
    db(*(f"INSERT INTO big SELECT id + {2**at}, n, note FROM big" for at in range(10)))
    file = db.file(table="big", expect=1024, outcome="SELECT id, note FROM big")
    db.call(backfill.plan, file)
    tracemalloc.start()
    try:
        assert db.call(backfill.apply, file, rehearse=True).outcome.changed == 1024
        assert db.call(backfill.apply, file).updated == 1024
        assert db.call(backfill.undo, file, export="rows.csv").restored == 1024
        assert tracemalloc.get_traced_memory()[1] < 3_000_000  # the rows hold 4 MB
    finally:
        tracemalloc.stop()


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


@on("postgres")
def test_a_table_with_heirs_is_refused_and_one_with_partitions_is_not(db):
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


def test_undo_under_a_mistyped_name_lists_the_names_on_record(db):
    db.call(backfill.apply, db.file())
    db.file(name="typo")
    assert "nothing to undo. On record: b." in db.cli(0, "undo").out
