"""The command line: the manual's first scenario, and each form of the report."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import manual_pages
import pytest
from bank import ANY_SQL
from manual_pages import assert_shows, run_as_shown
from planted_bugs import EXAMPLE

HOSTILE = "<script>\\u001b[2J&amp;"
FILE = f"""[operations.any]{ANY_SQL}
[[scenarios]]
name = "fine"
steps = [{{ do = "any", with = {{ old = "", new = "" }}, expect = "ok" }}]
[[scenarios]]
name = "{HOSTILE}"
[[scenarios.steps]]
do = "any"
with = {{ old = "UPDATE line SET price = 5 WHERE id = 1", new = "DO '{HOSTILE}'" }}
expect = "ok"
"""


def blocks(language):
    return manual_pages.blocks("docs/dual-run.md", language)


@pytest.mark.long
def test_every_report_format_shows_the_difference_and_escapes_hostile_text(blank, bank_file):
    outcome = blank.run("dual", "run", bank_file(FILE), "--html", "a.html", "--junit", "a.xml")
    assert outcome.code == 1
    assert outcome.out.splitlines()[-6:] == [
        "item.price: the old side changed it by +1.00, and the new side by 0.00. [amount]",
        "row: old id='1'; new id='1'",
        "column  old before  old after  new before  new after",
        "price   '4.00'      '5.00'     '4.00'      '4.00'",
        "",
        "FAIL  2 steps: old and new differ in 1 of 2 scenarios. 2 of 2 branches reached.",
    ]
    assert "\x1b" not in outcome.out
    page = Path("a.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "<strong>FAIL</strong>" in page
    assert "price 4.00 5.00 4.00 4.00" in " ".join(re.sub("<[^>]*>", " ", page).split())
    suite = ElementTree.parse("a.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert [(case.get("name"), len(case)) for case in suite.iter("testcase")] == [
        ("fine", 0),
        (r"<script>\x1b[2J&amp;", 1),
    ]
    assert (
        "price: old_before=4.00, old_after=5.00, new_before=4.00, new_after=4.00"
        in suite[1][0].text
    )

    assert blank.run("dual", "run", "gone.toml", "--junit", "a.xml").code == 2
    assert ElementTree.parse("a.xml").getroot().get("errors") == "1"


@pytest.mark.long
def test_exploring_fails_if_an_operation_never_succeeds(blank, bank_file):
    operation = """[operations.pay]
        old.sql = "CALL pay(:who, :amount, @left)"
        new.sql = "SIGNAL SQLSTATE '45000'"
        inputs = { who = { identity = "user", choice = [1, 2] }, amount.money = ["8", "99"] }
        outcomes.refused = { old.message = "refused", new.code = 1644 }"""
    outcome = blank.run("dual", "explore", bank_file(operation), "--steps", "20", "--json")
    assert (outcome.code, outcome.findings) == (1, [("", None, "never_succeeded", 0)])
    assert outcome.json["operations"] == [
        {"operation": "pay", "outcomes": {"ok": 0, "refused": 20}, "races": 0, "interruptions": 0}
    ]


@pytest.mark.long
def test_the_first_scenario_of_the_manual_passes_and_explore_finds_its_bug(blank):
    shutil.copytree(EXAMPLE / "sample", "sample")
    opening, draft, check_and_run = blocks("console")
    run_as_shown(blank, draft)
    Path("new.py").write_text(blocks("python")[0], encoding="utf-8")
    Path("dual.toml").write_text(blocks("toml")[0], encoding="utf-8")
    run_as_shown(blank, check_and_run)
    command, _, shown = opening.partition("\n")
    explore = blank.run(*command.removeprefix("$ ac15 ").split())
    assert explore.code == 1
    assert_shows(shown, explore.out)
    assert "outcome is ok, and the new side's insufficient" in explore.out
    with Path("dual.toml").open("a", encoding="utf-8") as file:
        file.write(re.search(r"^\[\[scenarios.*?^\]$", explore.out, re.DOTALL | re.MULTILINE)[0])
    assert blank.run("dual", "run", "dual.toml", "--scenario", "explore, seed 1").code == 1


@pytest.mark.sweep
def test_the_manual_s_bug_is_fixed_as_it_says_and_its_pytest_example_passes(blank):
    shutil.copytree(EXAMPLE / "sample", "sample")
    Path("new.py").write_text(blocks("python")[0].replace("balance >", "balance >="), "utf-8")
    Path("dual.toml").write_text(blocks("toml")[0], encoding="utf-8")
    blank.passes("dual", "explore", "dual.toml", "--seed", "1", "--write", "suite.toml")
    Path("dual.toml").write_text(blocks("toml")[1] + blocks("toml")[0], encoding="utf-8")
    assert "6 of 7 branches" in blank.passes("dual", "run", "dual.toml").out
    Path("test_example.py").write_text(blocks("python")[1], encoding="utf-8")
    assert (
        "3 passed"
        in subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True).stdout
    )
