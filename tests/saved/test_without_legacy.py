"""Everything works from a saved sample, with the server that it came from stopped."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from manual_pages import ROOT
from saving import files, loaded

from fixture.sandbox.mysql import mysql_server


def outcome(site, *scope):
    """Each table's rows, cases and money."""
    planned = site.passes("plan", *scope, "--json").json["tables"]
    site.passes("map", *scope)
    money = {t["table"]: t["money"] for t in site.passes("verify", *scope, "--json").json["tables"]}
    return {
        plan["table"]: (
            plan["rows"],
            {(case["column"], case["case"]): case["rows"] for case in plan["cases"]},
            {total["column"]: (total["legacy"], total["target"]) for total in money[plan["table"]]},
        )
        for plan in planned
    }


@pytest.mark.long
def test_the_ac15_sample_gives_the_same_money_and_cases(make_site):
    with mysql_server() as first:
        site = make_site(first).with_sample()
        before = outcome(site) | outcome(site, "--batch=2")
        report = site.passes("save", "sample", "--user", 53691, "--json").json
    assert (report["masked"], sum(table["rows"] for table in report["tables"])) == (True, 128)
    assert not re.search("Tuition|Receipt|学费", b"".join(files().values()).decode())
    with loaded(site) as copy:
        site.passes("ddl")
        after = outcome(site, "--all") | outcome(site, "--all", "--batch=2")
        assert "AUTO_INCREMENT=13 " in copy("SHOW CREATE TABLE t_expenditure")[0][1]
    assert after == before
    assert after["t_user_expense"][2]["balance"] == ("204527.047", "204527.05")


@pytest.mark.sweep
def test_a_chinook_customer_leaves_no_name_behind(make_site, public_data):
    with mysql_server() as first:
        site = make_site(first)
        site.legacy((public_data / "chinook.sql").read_text(encoding="utf-8-sig"))
        site.setenv(AC15_MAPPING=ROOT / "examples/chinook/mapping.toml")
        report = site.passes("save", "sample", "--json")  # before the target has any table
        site.passes("ddl")
        before = outcome(site)
        (personal,) = site.legacy(
            "SELECT FirstName, LastName, Email, Phone, Fax, Address, City, PostalCode, Company "
            "FROM Customer WHERE CustomerId = 1"
        )
    assert report.tables("rows") == {
        "Customer": (1,),
        "Employee": (3,),
        "Invoice": (7,),
        "InvoiceLine": (38,),
        "Track": (38,),
    }
    assert "Album" in report.json["saved_empty"]
    text = b"".join(files().values()).decode() + report.out
    assert personal[:2] == ("Luís", "Gonçalves")
    assert [value for value in personal if value.lower() in text.lower()] == []
    with loaded(site):
        site.passes("ddl")
        assert outcome(site, "--all") == before
    assert before["invoice"][2] == {"total_cents": ("39.62", "39.62")}


OWN_SCHEMA = """
from sqlalchemy import NullPool, create_engine
from fixture import Scope

def upgrade(url):
    with create_engine(url, poolclass=NullPool).begin() as target:
        target.exec_driver_sql("CREATE TABLE made_by_us (id INT AUTO_INCREMENT PRIMARY KEY)")
        for statement in open("target.sql").read().split(";\\n"):
            if "CREATE TABLE" in statement:
                target.exec_driver_sql(statement)

def wreck(databases):
    assert databases.migration.verify(Scope(batch=2, all=True)).passed
    legacy, target = (
        create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect()
        for url in (databases.legacy_url, databases.target_url)
    )
    assert target.exec_driver_sql("INSERT INTO made_by_us VALUES ()").lastrowid == 1
    assert legacy.exec_driver_sql("DELETE FROM t_expenditure_log").rowcount == 24
    target.exec_driver_sql("DELETE FROM made_by_us")
    legacy.exec_driver_sql("DROP TABLE t_user_divide_into_log")
    target.exec_driver_sql("LOCK TABLES t_expenditure WRITE")
    left_open.append(target)

left_open = []

def test_first(ac15_sample):
    wreck(ac15_sample("tests/sample", "mapping.toml", upgrade))

def test_second(ac15_sample):
    plain = create_engine(ac15_sample("tests/sample").target_url, poolclass=NullPool).connect()
    assert plain.exec_driver_sql("SHOW TABLES LIKE 'made_by_us'").all() == []
    wreck(ac15_sample("tests/sample", "mapping.toml", upgrade))
"""


@pytest.mark.parametrize(
    ("tests", "flags"),
    [
        ("the manual's", []),
        pytest.param("the manual's", ["-n2"], marks=pytest.mark.sweep),
        pytest.param("with a schema function", [], marks=pytest.mark.sweep),
    ],
)
@pytest.mark.long
def test_each_test_of_another_project_finds_the_databases_as_new(site, tests, flags):
    site.passes("save", "tests/sample")
    manual = (ROOT / "docs/saved-samples.md").read_text(encoding="utf-8")
    example = re.search(r"(?s)```python\n(.*?)```", manual)[1]
    Path("tests/test_ours.py").write_text(example if tests == "the manual's" else OWN_SCHEMA)
    Path("pytest.ini").touch()
    site.passes("init", "--builtin")
    env = {k: v for k, v in os.environ.items() if not k.startswith(("AC15_", "PYTEST"))}
    ran = subprocess.run(
        [sys.executable, "-m", "pytest", *flags], env=env, capture_output=True, text=True
    )
    assert (ran.returncode, "2 passed" in ran.stdout) == (0, True), ran.stdout


def test_the_plugin_loads_no_library():
    probe = "import sys, ac15_pytest; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert "ac15_pytest" in modules
    assert not {"fixture", "sqlalchemy", "pymysql", "pydantic", "sqlglot", "click"} & set(modules)


def test_a_project_with_its_own_module_named_fixture_runs_and_is_told_of_the_clash(tmp_path):
    (tmp_path / "fixture.py").write_text("USER = 1")
    (tmp_path / "test_own.py").write_text(
        "from fixture import USER\n"
        "def test_own(): assert USER\n"
        "def test_sample(ac15_sample): ac15_sample('sample')\n"
    )
    command = [sys.executable, "-m", "pytest"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in said
    assert "fixture.py'> hides. Rename that module" in said
