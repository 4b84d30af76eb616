"""Both sides get the time of each step: SQL by itself, and a program through libfaketime."""

from pathlib import Path

import pytest
from club import do, kinds, write_files

from fixture import Ac15Error
from fixture.dual import DualRun
from fixture.sandbox import faketime

pytestmark = pytest.mark.long

FEE = "UPDATE wallet SET cents = cents - {}, touched = {} WHERE id = 2"
IN_SQL = f"""
[operations.fee]
old.sql = "CALL fee(2)"
new.sql = "{FEE.format("DAY(LAST_DAY(NOW() - INTERVAL 1 YEAR))", "NOW()")}"
[operations.stamped_once]
old.sql = "CALL fee(2)"
new.sql = "{FEE.format("DAY(LAST_DAY(NOW()))", "COALESCE(touched, NOW())")}"
"""
PROGRAM = f"""
import calendar, os, sys, time
from datetime import UTC, datetime

from new import run_all


def charge(now):
    run_all("{FEE}".format(calendar.monthrange(now.year, now.month)[1], f"'{{now:%F %T}}'"))


def own_clock():
    time.sleep(0.01)
    charge(datetime.now(UTC))


def server_clock():
    charge(run_all("SELECT NOW()")["value"])


def passed_clock():
    charge(datetime.fromisoformat(os.environ["AC15_DUAL_NOW"]))


if __name__ == "__main__":
    own_clock()
"""
KINDS = {
    "own_clock": 'python = "fees.py:own_clock"',
    "server_clock": 'python = "fees.py:server_clock"',
    "passed_clock": 'python = "fees.py:passed_clock"',
    "command": 'command = "python fees.py"',
}
IN_PROGRAMS = "".join(
    f'[operations.{name}]\nold.sql = "CALL fee(2)"\nnew.{call}\n' for name, call in KINDS.items()
)


def at(moment, operation):
    return do(operation, keys={"at": moment})


def test_sql_needs_nothing_installed_and_explore_finds_february(copy_club, monkeypatch):
    monkeypatch.setattr(faketime, "_FOLDERS", ())
    with DualRun(write_files(copy_club(), IN_SQL)) as dual:
        report = dual.play([at("2023-02-10 12:00:00", "fee"), do("fee")])
        assert (report.findings, report.real_clock, report.one_date_only) == ((), None, ("fee",))
        assert [step.at for step in report.scenarios[0].steps] == [
            "2023-02-10 12:00:00",
            "2023-02-10 12:00:03",
        ]
        report = dual.play([at("2023-02-10", "fee"), at("2023-03-31", "fee")])
        assert (report.findings, report.one_date_only) == ((), ())
        (finding,) = dual.play([at("2024-02-29 23:59:59", "fee")]).findings
        assert finding.examples[0].values == {"old": "71", "new": "72"}

        stamps = dual.play([do("stamped_once")] * 2)
        assert (kinds(stamps), stamps.steps) == ([("wallet", "touched", "value")], 2)

    with DualRun(write_files(copy_club(), IN_SQL.partition("[operations.stamped")[0])) as dual:
        (step,) = dual.explore(seed=1, steps=200).scenarios[0].steps
        assert step.at[5:7] == "02"


def test_a_program_and_its_server_both_see_the_time_of_the_step(copy_club):
    litter = set(Path("/dev/shm").glob("*faketime*"))
    with DualRun(write_files(copy_club(), IN_PROGRAMS, fees_py=PROGRAM)) as dual:
        for operation in KINDS:
            steps = [
                at(day, operation) for day in ("2024-02-29 12:00:00", "2031-01-31", "1999-04-01")
            ]
            report = dual.play(steps)
            assert (report.findings, report.real_clock) == ((), None), operation
    assert set(Path("/dev/shm").glob("*faketime*")) <= litter


def test_without_libfaketime_a_file_runs_today_and_a_date_is_refused(copy_club, monkeypatch):
    monkeypatch.setattr(faketime, "_FOLDERS", ())
    with DualRun(write_files(copy_club(), IN_PROGRAMS, fees_py=PROGRAM)) as dual:
        report = dual.play([do("own_clock")])
        assert (report.passed, report.one_date_only) == (True, ("fee",))
        assert report.real_clock.endswith("Run `apt install libfaketime`")
        with pytest.raises(Ac15Error, match=r"step 1: .*`apt install libfaketime`"):
            dual.play([at("2024-02-29", "own_clock")])

    file = write_files(copy_club(), f'clock = "passed"\n{IN_PROGRAMS}', fees_py=PROGRAM)
    with DualRun(file) as dual:
        assert dual.play([at("2024-02-29", "passed_clock")]).findings == ()
        assert not dual.play([at("2024-02-29", "own_clock")]).passed


def test_a_binary_that_loads_no_library_cannot_be_given_the_time(tmp_path):
    dynamic = Path("/bin/ls").read_bytes()
    assert faketime.can_be_given_time(Path("/bin/ls"))
    (tmp_path / "static").write_bytes(dynamic[:56] + bytes(2) + dynamic[58:])  # it has no segments
    assert not faketime.can_be_given_time(tmp_path / "static")
