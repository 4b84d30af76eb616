"""A sample that a release saved, and a dual-run file that it ran, still work."""

import pytest
from released_data import INPUTS, execute
from released_runs import SAMPLE
from sqlalchemy import NullPool, create_engine

from fixture import Scope
from fixture.dual import DualRun


@pytest.mark.long
def test_the_sample_loads_maps_and_verifies(ac15_sample):
    club = ac15_sample(
        folder=SAMPLE, mapping=INPUTS / "club.toml", schema=INPUTS / "club_tables.sql"
    )
    legacy, target = (
        create_engine(url, poolclass=NullPool) for url in (club.legacy_url, club.target_url)
    )
    verified = club.migration.verify(Scope(all=True))
    assert verified.passed
    assert {table.table: table.rows for table in verified.tables} == {"wallet": 2, "entry": 3}
    assert execute(target, "SELECT CONCAT(balance) FROM wallet ORDER BY balance") == [
        ("50.00",),
        ("3326.36",),
    ]
    assert execute(target, "SELECT minor, CONCAT(paid_at) FROM entry ORDER BY id") == [
        (1012, "2020-07-01 10:00:00"),
        (-300, None),
        (700, "2020-01-01 11:00:00"),
    ]

    assert execute(legacy, "SELECT phone, photo, hint FROM member WHERE uid = 1") == [
        (None, b"\x00\xff", "hidden")
    ]
    assert execute(legacy, "SELECT name, fee() FROM setting") == [("Gebühr", 2)]
    assert execute(legacy, "SELECT * FROM debtor") == []
    # The procedure, the id counter and the trigger.
    assert execute(legacy, "CALL pay(1, 1, 5, @id);\nSELECT * FROM audit") == [(40,)]


def test_the_dual_run_file_checks():
    report = DualRun(INPUTS / "dual.toml").check()
    assert (report.passed, report.operations, report.scenarios) == (True, 6, 3)
    assert report.routines_not_called == ()


@pytest.mark.long
def test_the_dual_run_file_runs():
    with DualRun(INPUTS / "dual.toml") as dual:
        report = dual.run()
    assert report.findings == ()
    assert {s.name: [step.verdict for step in s.steps] for s in report.scenarios} == {
        "pay and void": ["same"] * 5,
        "rename": ["same"] * 2,
        "known differences": ["accepted"] * 3,
    }
