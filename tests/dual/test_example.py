"""The shipped example agrees as it is, and differs with each planted bug."""

import runpy

import pytest
from planted_bugs import (
    BUGS,
    EXAMPLE,
    HIDDEN_BUGS,
    LOCKING,
    RIGHT_SERVICES,
    copy_example,
    plant,
    restart_service,
    rewrite_service,
)
from saving import files

from fixture.dual import DualRun

make_sample = runpy.run_path(str(EXAMPLE / "make_sample.py"))["make_sample"]


def findings_of(report):
    return {(f.table, f.column, f.kind) for f in report.findings}


@pytest.mark.long
def test_the_scenarios_reach_every_outcome_and_each_planted_bug_is_named(tmp_path, subtests):
    with DualRun(copy_example(tmp_path)) as dual:
        report = dual.run()
        assert (report.findings, report.warnings, report.steps) == ((), (), 47)
        assert len(report.operations) == 11
        assert min(steps for o in report.operations for steps in o.outcomes.values()) == 1
        assert [(t.verdict, t.subject, t.times, t.sum, t.size) for t in report.tolerated] == [
            ("float_storage", "t_user_expense.balance", 3, "0.01", "0.03"),
            ("rounded", "t_user_expense_school.balance", 1, "-0.005", "0.005"),
            ("rounded", "t_user_divide_into.balance", 1, "0.005", "0.005"),
            ("accepted", "t_user_balance_request.amount", 1, "-10.00", "10.00"),
        ]
        for bug in BUGS:
            with subtests.test(bug):
                expected = plant(tmp_path, bug)
                restart_service(dual)
                assert any(expected in findings_of(dual.run(s.name)) for s in report.scenarios)


@pytest.mark.sweep
@pytest.mark.parametrize("version", ["5.7", "8.4", "mariadb"])
def test_the_old_side_does_the_same_with_probes_and_without(tmp_path, version):
    """Only the first of the two copies has probes."""
    file = copy_example(tmp_path)
    make_sample(tmp_path / "sample", version)
    with DualRun(file, against_itself=True) as dual:
        written, explored = dual.run(), dual.explore(1, steps=2000)
    assert (written.passed, written.steps, written.tolerated) == (True, 47, ())
    assert (explored.findings, explored.tolerated, explored.branches.reached) == ((), (), 70)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_exploring_reaches_every_branch_unaided_and_finds_no_difference(tmp_path, seed):
    with DualRun(copy_example(tmp_path, with_scenarios=False)) as dual:
        report = dual.explore(seed, steps=2000)
    assert (report.findings, report.warnings, report.steps) == ((), (), 2000)
    assert (report.branches.reached, report.branches.total) == (70, 70)
    assert (report.never_raced, report.never_interrupted, report.one_date_only) == ((), (), ())


@pytest.mark.sweep
@pytest.mark.parametrize("way", RIGHT_SERVICES)
def test_a_service_that_is_right_in_another_way_passes(tmp_path, way):
    file = copy_example(tmp_path)
    busy = "outcomes.busy = { new.status = 503, retry = true }\n"
    file.write_text(busy + file.read_text("utf-8"), "utf-8")
    rewrite_service(tmp_path, RIGHT_SERVICES[way] | {LOCKING: LOCKING.replace(" FOR UPDATE", "")})
    with DualRun(file) as dual:
        report = dual.explore(1, steps=500)
    assert (report.findings, report.never_raced, report.never_interrupted) == ((), (), ())


@pytest.mark.sweep
@pytest.mark.parametrize("bugs", [BUGS, HIDDEN_BUGS], ids=["plain", "hidden"])
def test_exploring_finds_each_planted_bug_and_prints_a_scenario_that_fails(
    tmp_path, subtests, bugs
):
    file, reports = copy_example(tmp_path, with_scenarios=False), {}
    with DualRun(file) as dual:
        for seed, bug in enumerate(bugs):
            expected = plant(tmp_path, bug)
            restart_service(dual)
            reports[bug] = dual.explore(seed, steps=3000)
            with subtests.test(bug):
                if bug == "one exact amount":  # it shows in the cost, or first in a refusal
                    assert '"88.88"' in reports[bug].reproduction
                else:
                    assert expected in findings_of(reports[bug]) or bugs is BUGS
    with file.open("a", encoding="utf-8") as opened:
        opened.writelines(f"\n{report.reproduction or ''}\n" for report in reports.values())
    with DualRun(file) as dual:
        for bug, report in reports.items():
            with subtests.test(bug):
                (scenario,) = report.scenarios
                assert len(scenario.steps) <= 4
                plant(tmp_path, bug)
                restart_service(dual)
                assert findings_of(dual.run(scenario.name)) == findings_of(report)
        rewrite_service(tmp_path, {})
        restart_service(dual)
        assert dual.run().findings == ()


@pytest.mark.sweep
def test_the_sample_is_what_its_script_makes(tmp_path):
    make_sample(tmp_path / "sample")
    assert files(tmp_path / "sample") == files(EXAMPLE / "sample")


@pytest.mark.sweep
@pytest.mark.parametrize(("version", "shown"), [("5.7", " on 5.7."), ("mariadb", "MariaDB")])
def test_a_sample_from_another_server_runs_on_that_kind_of_server(tmp_path, version, shown):
    file = copy_example(tmp_path)
    make_sample(tmp_path / "sample", version)
    with DualRun(file) as dual:
        report = dual.run()
        assert (report.findings, report.steps) == ((), 47)
        assert shown in report.old_server
        plant(tmp_path, "a cent")
        restart_service(dual)
        assert BUGS["a cent"][2] in findings_of(dual.run())
