"""Writes the last release's data, with its code. The suite does not collect it: see README.md."""

import json
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest
from released_data import DATA, INPUTS, RELEASES, execute, read, unmapped_club, written
from released_runs import MASK_KEY, MEMBERS, SCENES, UNLISTED_CODE, rounds
from released_surface import declared, released
from sqlalchemy import NullPool, create_engine, inspect
from sqlalchemy.schema import CreateTable, MetaData, Table

from fixture import backfill

pytestmark = pytest.mark.servers

PREVIOUS, RELEASE = RELEASES[-2:]


@pytest.fixture(scope="module", autouse=True)
def the_code_is_the_release():
    command = ["git", "diff", "--name-only", RELEASE, "--", ":/fixture", ":/cli", ":/ddl"]
    assert subprocess.check_output(command, cwd=DATA, text=True) == ""


def write(name, text):
    (DATA / RELEASE / name).write_text(text, encoding="utf-8")


def write_json(name, surface):
    earlier = released(name, PREVIOUS)
    new = sorted((k, v) for k, v in surface.items() if earlier.get(k) != v)
    if lines := [json.dumps({k: v}, ensure_ascii=False)[1:-1] for k, v in new]:
        write(name, "{\n" + ",\n".join(lines) + "\n}\n")


def insert(table, rows, literal):
    values = ",\n".join(f"({', '.join(map(literal, row))})" for row in rows)
    return [f"INSERT INTO {table} VALUES\n{values}"] if rows else []


def mysql_dump(database):
    def literal(value):
        if isinstance(value, bytes):
            return f"X'{value.hex()}'"
        if value and not value.isprintable():
            return f"X'{value.encode().hex()}'"
        return database.connection.escape(value)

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


def sqlite_dump(file):
    with closing(sqlite3.connect(file)) as connection:
        lines = list(connection.iterdump())[1:-1]  # less BEGIN and COMMIT
    return "\n".join(lines).replace(" \n", "\n") + "\n"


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


def test_record_club(blank):
    site = unmapped_club(blank)
    site.legacy("UPDATE member SET balance = 1 WHERE uid = 2")
    site.legacy("UPDATE payment SET amount = 1 WHERE id = 3")
    site.passes("map", *MEMBERS)
    site.legacy("UPDATE member SET balance = 50 WHERE uid = 2")
    site.legacy("UPDATE payment SET amount = 7 WHERE id = 3")
    updated = written(site, "map", "--param", "member=2", "--param", "member=3", "--overwrite")
    assert updated == {"wallet": (0, 2, 0), "entry": (0, 2, 0)}
    site.passes("map", "--all")
    site.passes("verify", "--all")
    write("club_target.sql", mysql_dump(site.target))


def test_record_position(logged):
    site = unmapped_club(logged)
    site.target("DELETE FROM entry WHERE id = 4; DELETE FROM wallet WHERE id = 70")
    site.legacy(UNLISTED_CODE)
    _, (line,) = rounds(site, 1)
    assert line["waiting"] == 1
    write("club_followed.sql", mysql_dump(site.target))


def test_record_sample(blank):
    unmapped_club(blank).setenv(AC15_MASK_KEY=MASK_KEY)
    saved = blank.passes("save", DATA / RELEASE / "sample", *MEMBERS, "--json")
    assert saved.json["routines"] == "saved"


def test_record_backfills(blank, postgres, tmp_path):
    urls = blank.server.url(blank.target.name), postgres.url(), f"sqlite:///{tmp_path}/a.db"
    engines = [create_engine(url, poolclass=NullPool) for url in urls]
    file = backfill.load(INPUTS / "backfill.toml")

    def dump(name):
        write(f"{name}_mysql.sql", mysql_dump(blank.target))
        write(f"{name}_postgres.sql", postgres_dump(engines[1]))
        write(f"{name}_sqlite.sql", sqlite_dump(tmp_path / "a.db"))

    for engine in engines:
        execute(engine, read("backfill_before.sql"))
        with engine.begin() as connection:
            assert backfill.apply(connection, file).updated == 3
    dump("backfill")
    for engine in engines:
        with engine.begin() as connection:
            assert backfill.undo(connection, file, keep=["7,eu"]).kept == 1
    dump("backfill_kept")


def test_record_surface():
    surface = declared()
    assert "ac15 map2" in surface
    write_json("surface.json", surface)


@pytest.mark.parametrize("scene", SCENES)
def test_record_runs(scene, request):
    runs = scene(request.getfixturevalue(SCENES[scene]))
    assert runs
    write_json(f"runs_{scene.__name__}.json", runs)
