"""Which branches the steps reached, and the scenarios that `explore` writes to reach them again."""

import json
import re
import tomllib

import pytest
from club import TOO_POOR, write_files

from fixture import Ac15Error
from fixture.cli.main import main
from fixture.dual import DualRun

pytestmark = pytest.mark.long

SPEND = """
  START TRANSACTION; SELECT cents INTO @cents FROM wallet WHERE id = :who FOR UPDATE;
  CALL require_that(@cents >= :amount, 'Too poor'); CALL require_that(:amount <> 77, 'Capped');
  UPDATE wallet SET cents = cents - :amount WHERE id = :who;
  INSERT INTO entry (wallet, cents) VALUES (:who, :amount); COMMIT"""
SETUP = """DELIMITER //
CREATE PROCEDURE require_that(holds bool, why text)
IF holds IS NOT TRUE THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = why; END IF //"""
OPERATION = f"""setup = "setup.sql"
[operations.spend]
old.sql = "CALL spend(:who, :amount)"
new.sql = {json.dumps(SPEND)}
inputs = {{ who.row = "wallet", amount.integer = [1, 500] }}
outcomes.capped = {{ old.code = 5077, new.message = "Capped" }}
{TOO_POOR}
"""
SCENARIO = """[[scenarios]]
name = "five"
steps = [{ do = "spend", with = { who = 1, amount = 5 }, expect = "ok" }]
"""


def test_each_form_of_the_verdict_shows_the_branches_that_were_not_reached(copy_club, capsys):
    file = write_files(copy_club(), f"min_coverage = 58\n{OPERATION}{SCENARIO}", setup_sql=SETUP)
    page = file.with_name("page.html")
    assert main(["dual", "run", str(file), "--html", str(page)]) == 1
    printed = re.sub(" +", " ", capsys.readouterr().out).splitlines()
    assert "spend, line 6 never true IF balance IS NULL OR balance < amount THEN" in printed
    assert printed[-2:] == [
        "`min_coverage` is 58%, but the steps reached only 4 of 7 branches. [coverage]",
        "FAIL 1 step: too little was reached. Add a scenario or more steps. "
        "4 of 7 branches reached.",
    ]
    text = " ".join(re.sub("<[^>]*>", " ", page.read_text("utf-8")).split())
    assert "6 IF balance IS NULL OR balance &lt; amount THEN never true 7 ROLLBACK;" in text

    write_files(file.parent, f"min_coverage = 57\n{OPERATION}{SCENARIO}")
    assert main(["dual", "run", str(file), "--json"]) == 0
    branches = json.loads(capsys.readouterr().out)["branches"]
    assert (branches["reached"], branches["total"]) == (4, 7)
    assert [(b["routine"], b["line"], b["kind"]) for b in branches["unreached"]] == [
        ("refuse", 1, "called"),
        ("spend", 6, "true"),
        ("capped", 1, "true"),
    ]


def test_a_routine_that_cannot_take_probes_runs_as_it_is_and_meets_no_minimum(
    copy_club, monkeypatch
):
    monkeypatch.setattr(
        "fixture.usersql.branches._probe",
        lambda b: "no SQL; " if "balance" in b.condition else "DO 0; ",
    )
    file = write_files(copy_club(), f"min_coverage = 1\n{OPERATION}{SCENARIO}", setup_sql=SETUP)
    with DualRun(file) as dual:
        report = dual.run()
    assert [scenario.passed for scenario in report.scenarios] == [True]
    assert [(entry.name, entry.why) for entry in report.branches.not_measured] == [
        ("spend", "the server refuses it with probes")
    ]
    assert report.findings[0].message.endswith("these were not measured: spend.")


def test_explore_writes_scenarios_that_reach_all_that_it_did(copy_club):
    file = write_files(copy_club(), OPERATION, setup_sql=SETUP, mine_toml="# mine")
    suite = file.with_name("suite.toml")
    with DualRun(file) as dual:
        with pytest.raises(Ac15Error, match="exists, and `explore` did not write it"):
            dual.explore(write=file.with_name("mine.toml"))
        report = dual.explore(seed=1, steps=250, write=suite)
        assert (report.findings, report.branches.reached, report.written.branches) == ((), 7, 7)
        first = suite.read_text("utf-8")
        dual.explore(seed=1, steps=250, write=suite)
        assert suite.read_text("utf-8") == first
    assert len(tomllib.loads(first)["scenarios"]) == report.written.scenarios <= 5

    write_files(file.parent, f'min_coverage = 100\ninclude = "suite.toml"\n{OPERATION}')
    with DualRun(file) as dual:
        again = dual.run()
        assert not dual.explore(seed=1, steps=2, write=suite).passed
    assert suite.read_text("utf-8") == first
    assert (again.findings, again.steps) == ((), report.written.steps)
    assert (again.never_raced, again.never_interrupted) == ((), ())
