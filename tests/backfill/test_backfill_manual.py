"""The manual's example: one ad that should be marked, and 320 that a wrong `where` takes too."""

import json
import re
import shlex
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from backfill_engines import on

from fixture import Ac15Error
from fixture.cli.main import main

pytestmark = pytest.mark.servers

MANUAL = (Path(__file__).parents[2] / "docs/backfills.md").read_text(encoding="utf-8")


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
    if corrected:
        where += f" AND {has_fields}"
    db.file(
        table="ads",
        where=where,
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
