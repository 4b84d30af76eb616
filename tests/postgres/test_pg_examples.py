"""Whole migrations into PostgreSQL, from `ddl` to the cut-over and back."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from following import following, logging_server
from manual_pages import blocks, run_as_shown
from postgres_sites import ACCOUNT
from sites import HEADER, TARGET
from small_tables import without_questions

from fixture import Ac15Error

pytestmark = [pytest.mark.long, pytest.mark.engines]

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def legacy_server():
    with logging_server(options=["--tls-version="]) as running:
        yield running


@pytest.fixture
def site(make_site, postgres, legacy_server):
    return make_site(postgres, legacy_server)


def migrates_and_cleans(site, *batches):
    """Returns the verdict."""
    for batch in batches:
        for command in ("map", "verify", "idem"):
            site.passes(command, "--all", "--batch", batch)
        mutants = site.passes("mutate", "--all", "--batch", batch, "--json").json["mutants"]
        assert {mutant["outcome"] for mutant in mutants} <= {"killed", "not reached"}
        assert sum(mutant["outcome"] == "killed" for mutant in mutants) > 10
    verdict = site.passes("follow", "--final", "--json", "--evidence", "evidence").json
    site.passes("seal")
    assert "its migration has ended" in site.refuses(2, "clean", "--all").err

    digests = [d for d in verdict["digests"] if d["side"] == "target"]
    settings, *queries = Path("evidence/digests-target.sql").read_text().split("\n\n")
    site.target(settings)
    assert [site.target(sql) for sql in queries] == [
        [(str(d["rows"]), d["digest"])] for d in digests
    ]

    site.passes("unseal", "--reason", "a rehearsal")
    for batch in reversed(batches):
        site.passes("clean", "--all", "--batch", batch)
    assert set(site.target.contents()) == {"ac15_seal"}
    return verdict


def test_both_batches_of_ac15(site):
    site.with_sample()
    site.passes("map")
    assert site.target("SELECT user_id, balance FROM t_user_expense") == [
        ("01KDVDNA008SF7TZETHE0JKCCY", "204527.05")
    ]
    site.passes("verify")
    verdict = migrates_and_cleans(site, 1, 2)
    assert verdict["target"]["version"].endswith("-PostgreSQL")


@pytest.mark.parametrize(("example", "tables"), [("ledger", 3), ("shop", 3)])
def test_an_example(site, example, tables):
    folder = EXAMPLES / example
    subprocess.run([sys.executable, folder / "generate.py"], check=True)
    mapping = (folder / "mapping.toml").read_text(encoding="utf-8")
    site.use_mapping(re.sub(r'(?m)^target = ".*"', f'target = "{TARGET}"', mapping))
    site.passes("ddl", folder / "target.postgresql.sql")
    assert len(migrates_and_cleans(site, 1)["tables"]) == tables


def test_retire_exports_the_journal_and_drops_it(site):
    site.with_sample()
    site.passes("follow", "--final", "--switch-early")
    site.passes("retire", "journal")
    exported = json.loads(Path("journal/retired.json").read_text())["tables"]
    assert [table["table"] for table in exported] == ["ac15_follow", "ac15_journal", "ac15_scopes"]
    assert exported[1]["rows"] > 300
    assert {"ac15_journal", "ac15_scopes"}.isdisjoint(site.target.contents())


@pytest.mark.parametrize(
    ("script", "database", "tables", "total"),
    [
        ("chinook.sql", "Chinook", 11, ('SELECT SUM("Total") FROM "Invoice"', "2328.60")),
        ("jsherp.sql", "jsherp", 12, ('SELECT SUM("TotalPrice") FROM jsh_depothead', "-3090.40")),
    ],
    ids=["Chinook", "jshERP"],
)
def test_a_public_database_is_copied_with_only_answers(
    site, public_data, script, database, tables, total
):
    site.legacy(f"CREATE DATABASE {database}; USE {database}")
    site.legacy((public_data / script).read_text(encoding="utf-8-sig"))
    site.passes("init", "--copy-schema", "--legacy", database, "--target", TARGET)
    text = Path("mapping.toml").read_text(encoding="utf-8")
    sections = tomllib.loads(text)["tables"].values()
    questions = (question for section in sections for question in section.get("questions", ()))
    assert all("is it an amount?" in question for question in questions)
    site.use_mapping(without_questions(text))  # the answer is yes
    site.passes("ddl")
    site.passes("map", "--all")
    assert len(site.passes("verify", "--all", "--json").tables("rows")) == tables
    assert site.target.value(total[0]) == total[1]
    site.passes("clean", "--all")
    assert site.target.contents() == {}


def test_the_manual_s_plain_move(site):
    site.target.as_superuser(f"ALTER ROLE {ACCOUNT} CREATEDB")
    site.legacy(blocks("docs/first-migration.md", "sql")[0].partition("CREATE DATABASE new")[0])
    drafting, moving = blocks("docs/postgresql.md", "console")
    try:
        run_as_shown(site, drafting)
        site.use_mapping(without_questions(Path("mapping.toml").read_text()))
        run_as_shown(site, moving)
    finally:
        site.target.as_superuser(f"ALTER ROLE {ACCOUNT} NOCREATEDB")


@pytest.fixture
def in_fin(site):
    """One table, in a schema that is on nobody's search path."""
    site.target.as_superuser(f"""CREATE SCHEMA fin AUTHORIZATION {ACCOUNT};
        CREATE SCHEMA billing AUTHORIZATION {ACCOUNT}""")
    site.legacy("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2)")
    site.target("CREATE TABLE fin.t (id serial PRIMARY KEY)")
    header = HEADER.replace("[databases]", '[databases]\ntarget_schema = "fin"')
    site.use_mapping(f'{header}[tables.t]\nfrom = "t"\nkey = ["id"]\ncolumns.id = "id"')
    return site


def test_printed_sql_and_the_checkpoint_reach_across_schemas(in_fin):
    in_fin.target("CREATE TABLE billing.bill (t int REFERENCES fin.t)")
    in_fin.legacy("ALTER TABLE t MODIFY id int AUTO_INCREMENT, AUTO_INCREMENT = 10")
    in_fin.passes("map", "--all")
    (advice,) = in_fin.passes("verify", "--all", "--json").json["warnings"]
    in_fin.target(advice["message"].partition("Run: ")[2])

    in_fin.passes("follow", "--final", "--evidence", "evidence")
    settings, first, *_ = Path("evidence/digests-target.sql").read_text().split("\n\n")
    assert "SET TimeZone = 'Asia/Shanghai';" in settings
    assert in_fin.target(f"{settings}\n{first}")[0][0] == "2"
    in_fin.passes("map", "--all")
    in_fin.passes("follow", "--final")
    in_fin.target("INSERT INTO billing.bill VALUES (1)")
    assert "in billing.bill, so the new system" in in_fin.refuses(2, "map", "--all").err


def test_follow_deletes_nothing_from_a_table_that_has_begun_to_inherit(in_fin):
    with following(in_fin) as after:
        in_fin.target("CREATE TABLE fin.history () INHERITS (fin.t)")
        in_fin.target("INSERT INTO fin.history VALUES (1)")
        assert "has changed" in after("DELETE FROM t WHERE id = 1").warnings[0].message
        with pytest.raises(Ac15Error, match="uses inheritance"):
            after()
    assert in_fin.target("TABLE fin.history") == [("1",)]
