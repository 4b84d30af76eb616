"""Writes data/ with the code of the release. The suite does not collect it: see README.md."""

import json
import re
import sqlite3
from contextlib import closing
from importlib.resources import files

import pytest
from released_data import DATA, FIRST, INPUTS, execute, read
from released_runs import SCENES
from released_surface import declared
from sqlalchemy import NullPool, create_engine, inspect
from sqlalchemy.schema import CreateTable, MetaData, Table

from fixture import backfill

pytestmark = pytest.mark.servers

FEWER_ROWS = """
DELETE FROM t_user_expense WHERE userid NOT IN (53691, 53692);
DELETE FROM t_user_expense_school WHERE userid NOT IN (53691, 53692);
DELETE FROM t_user_divide_into WHERE root_userid <> 400;
DELETE FROM t_user_divide_into_log WHERE userid NOT IN (SELECT userid FROM t_user_divide_into);
DELETE FROM t_user_expense_log WHERE CHAR_LENGTH(remark) > 100
"""
FIRST_ROWS = {
    "t_user_expense_log": {"userid = 53691": 4, "userid = 53692": 3},
    "t_user_divide_into_log": {"TRUE": 2},
    "t_user_balance_request": {"userid = 31348": 2},
    "t_expenditure_log": {"userid = 395": 2},
}


def write(name, text):
    (DATA / FIRST / name).write_text(text, encoding="utf-8")


def write_json(name, surface):
    lines = (json.dumps({k: v}, ensure_ascii=False)[1:-1] for k, v in sorted(surface.items()))
    write(name, "{\n" + ",\n".join(lines) + "\n}\n")


def insert(table, rows, literal):
    values = ",\n".join(f"({', '.join(map(literal, row))})" for row in rows)
    return [f"INSERT INTO {table} VALUES\n{values}"] if rows else []


def mysql_dump(database):
    def literal(value):
        text = value.decode() if isinstance(value, bytes) else value
        if text and not text.isprintable():
            return f"X'{text.encode().hex()}'"
        return database.connection.escape(text)

    statements = ["SET foreign_key_checks = 0"]
    for (table,) in database("SHOW TABLES"):
        ((_, definition),) = database(f"SHOW CREATE TABLE {table}")
        # MariaDB 10.11 lacks this collation, which is the default elsewhere.
        statements.append(re.sub(" COLLATE[= ]utf8mb4_0900_ai_ci", "", definition))
        statements += insert(table, database(f"SELECT * FROM {table}"), literal)
    return ";\n".join([*statements, "SET foreign_key_checks = 1;\n"])


def postgres_dump(engine):
    def literal(value):
        return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"

    statements = []
    for name in sorted(inspect(engine).get_table_names()):
        definition = CreateTable(Table(name, MetaData(), autoload_with=engine)).compile(engine)
        statements.append(str(definition).strip().replace(" \n", "\n").expandtabs(2))
        statements += insert(name, execute(engine, f"SELECT * FROM {name}"), literal)
    return ";\n".join(statements) + ";\n"


def test_record_ac15(blank):
    site = blank.with_sample(ledger_rows=52)
    site.legacy(FEWER_ROWS)
    for table, limits in FIRST_ROWS.items():
        first = (
            f"(SELECT id FROM {table} WHERE {k} ORDER BY id LIMIT {n})" for k, n in limits.items()
        )
        site.legacy(
            f"DELETE FROM {table} WHERE id NOT IN (SELECT * FROM ({' UNION '.join(first)}) kept)"
        )
    site.passes("map")
    site.passes("map", "--user", 53692)
    site.passes("map2", "--all")
    assert site.passes("verify", "--all", "--json").findings == []
    write("ac15.toml", files("fixture.ddl").joinpath("ac15.toml").read_text(encoding="utf-8"))
    write("ac15_legacy.sql", mysql_dump(site.legacy))
    write("ac15_target.sql", mysql_dump(site.target))


def test_record_shop(blank):
    blank.legacy(read("shop_legacy.sql"))
    blank.target(read("shop_before.sql"))
    blank.setenv(AC15_MAPPING=INPUTS / "shop.toml")
    blank.passes("map", "--param", "owner=1", "--param", "owner=2")
    blank.passes("map", "--param", "owner=2", "--param", "owner=3", "--overwrite")
    blank.passes("map2", "--all", "--overwrite")
    blank.passes("map2")
    assert blank.passes("verify2", "--all", "--json").findings == []
    write("shop_target.sql", mysql_dump(blank.target))


def test_record_backfills(blank, postgres, tmp_path):
    urls = blank.server.url(blank.target.name), postgres.url(), f"sqlite:///{tmp_path}/a.db"
    engines = [create_engine(url, poolclass=NullPool) for url in urls]
    for engine in engines:
        execute(engine, read("backfill_before.sql"))
        with engine.begin() as connection:
            assert backfill.apply(connection, backfill.load(INPUTS / "backfill.toml")).updated == 3
    write("backfill_mysql.sql", mysql_dump(blank.target))
    write("backfill_postgres.sql", postgres_dump(engines[1]))
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection:
        lines = list(connection.iterdump())[1:-1]  # less BEGIN and COMMIT
    write("backfill_sqlite.sql", "\n".join(lines).replace(" \n", "\n") + "\n")


def test_record_surface():
    surface = declared()
    assert "ac15 map2" in surface
    write_json("surface.json", surface)


@pytest.mark.parametrize("scene", SCENES)
def test_record_runs(scene, blank):
    runs = scene(blank)
    assert runs
    write_json(f"runs_{scene.__name__}.json", runs)
