"""`dual init` drafts a file that runs against itself as it is."""

import tomllib
from datetime import date

import pytest
from planted_bugs import EXAMPLE

from fixture.cli.main import main
from fixture.dual import DualRun
from fixture.dual.draft.outcomes import signal_outcomes
from fixture.dual.draft.routines import Routine
from fixture.saved.model import Definition

WALLET = {"row": "wallet"}


def drafted(file):
    return tomllib.loads(file.read_text("utf-8"))


def test_each_routine_gets_its_call_inputs_and_outcomes(copy_club, monkeypatch, capsys):
    monkeypatch.chdir(folder := copy_club())
    (folder / "tests").mkdir()
    assert main(["dual", "init", "sample", "tests/my dual.toml", "--mapping", "mapping.toml"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Wrote tests/my dual.toml: 5 operations.",
        "To see what they reach, run: ac15 dual explore 'tests/my dual.toml' --self",
    ]
    document = drafted(folder / "tests/my dual.toml")
    assert (document["sample"], document["mapping"]) == ("../sample", "../mapping.toml")
    operations = document["operations"]
    assert operations["spend"] == {
        "old": {"sql": "CALL `spend`(:who, :amount)"},
        "inputs": {"who": WALLET, "amount": {"integer": [0, 100]}},
        "outcomes": {
            "error_5077": {"old": {"code": 5077}},
            "too_poor_to_pay": {"old": {"message": "Too poor to pay"}},
        },
    }
    assert operations["history"] == {
        "old": {"sql": "CALL `history`(:who)", "returns": {"rows": "$[*]"}},
        "inputs": {"who": WALLET},
    }
    assert operations["reprice"] == {
        "old": {
            "sql": "SET @price = :price; CALL `reprice`(:the_room, :place, @price, @rc)",
            "returns": {"price": "@price", "rc": "@rc"},
        },
        "inputs": {
            "the_room": {"row": "seat", "old": "room", "new": "hall"},
            "place": {"row": "seat", "old": "no", "new": "place"},
            "price": {"money": ["-0.01", "10000"]},
        },
        "outcomes": {
            "ok": {"old": {"returns": {"rc": 0}}},
            "rc_2": {"old": {"returns": {"rc": 2}}},
        },
    }


@pytest.mark.long
def test_the_draft_runs_against_itself_and_reaches_every_branch(copy_club, monkeypatch, capsys):
    monkeypatch.chdir(copy_club())
    assert main(["dual", "init", "sample", "--mapping", "mapping.toml"]) == 0
    with DualRun("dual.toml", against_itself=True) as dual:
        report = dual.explore(seed=1, steps=300)
    assert (report.findings, report.branches.reached, report.branches.total) == ((), 14, 14)
    assert report.warnings[-1].message.startswith("no step of refuse succeeded")
    assert main(["dual", "explore", "dual.toml"]) == 2
    assert "give `new`, or run old against old with --self" in capsys.readouterr().err


def test_the_example_s_parameters_are_read_through_its_mapping(tmp_path):
    assert main(["dual", "init", str(EXAMPLE / "sample"), str(tmp_path / "dual.toml")]) == 0
    operations = drafted(tmp_path / "dual.toml")["operations"]
    assert operations["sp_invoice"]["inputs"] == {
        "p_user": {"identity": "user"},
        "p_day": {"date": [date(2020, 1, 1), date(2030, 12, 31)]},
        "p_note": {"text": [0, 255], "charset": "utf8mb3"},
        "p_lines": {"choice": ["[]"]},
    }
    assert operations["fn_cents"]["old"]["sql"] == "SELECT `fn_cents`(:x) AS value"
    assert len(DualRun(tmp_path / "dual.toml").check().without_new_side) == 13


def test_init_overwrites_nothing_and_names_a_forgotten_mapping(copy_club, monkeypatch, capsys):
    monkeypatch.chdir(folder := copy_club())
    assert main(["dual", "init", "sample"]) == 2
    assert "Name the mapping that it was saved with, in --mapping." in capsys.readouterr().err
    (folder / "dual.toml").write_text("mine")
    assert main(["dual", "init", "sample", "--mapping", "mapping.toml"]) == 2
    assert (folder / "dual.toml").read_text() == "mine"


@pytest.mark.parametrize(
    ("body", "messages"),
    [
        ("SIGNAL a SET MESSAGE_TEXT = 'It''s \\\"late\\\"'", ['It\'s "late"']),
        ("SET m = CONCAT('No ', n, ' such row'); SIGNAL a SET MESSAGE_TEXT = m", ["such row"]),
        ("SIGNAL a SET MESSAGE_TEXT = 'No'; SIGNAL a SET MESSAGE_TEXT = 'No funds'", ["No"]),
        ("SIGNAL a SET MESSAGE_TEXT = 'OK?'; SIGNAL a SET MESSAGE_TEXT = 'ok!'", ["OK?", "ok!"]),
        ("SET m = m; RESIGNAL SET MESSAGE_TEXT = m; SIGNAL a", []),
    ],
)
def test_no_answer_can_match_two_drafted_outcomes(body, messages):
    sql = f"CREATE PROCEDURE p() BEGIN {body}; END"
    outcomes = signal_outcomes([Routine.read(Definition(kind="PROCEDURE", name="p", sql=sql))])
    assert [matcher["message"] for matcher in outcomes.values()] == messages
    assert "ok" not in outcomes
