"""Two steps at once, and a step that is cut off. Each new side is right when it runs alone."""

import pytest
from club import TOO_POOR, do, kinds, write_files

from fixture.dual import DualRun

pytestmark = pytest.mark.long

PROGRAM = """
import os
from contextlib import suppress

from sqlalchemy import create_engine

engine = create_engine(os.environ["AC15_DUAL_URL"], pool_pre_ping=True)


def spend(amount, way):
    with engine.begin() as connection:
        run = connection.exec_driver_sql
        lock = "" if way in ("stale", "unchecked", "optimistic", "careless") else "FOR UPDATE"
        balance = run(f"SELECT cents FROM wallet WHERE id = 1 {lock}").scalar()
        if balance < amount:
            raise ValueError("Too poor")
        new = f"cents - {amount}" if way == "unchecked" else balance - amount
        if way == "careless":
            run("UPDATE entry SET cents = cents + 1 WHERE id = 3"), run("COMMIT")
        same = f"AND cents = {balance}" if way in ("optimistic", "careless") else ""
        if not run(f"UPDATE wallet SET cents = {new} WHERE id = 1 {same}").rowcount:
            raise ValueError("Busy")
        if way == "careless":
            run("UPDATE entry SET cents = cents - 1 WHERE id = 3")
        if way == "two commits":
            run("COMMIT")
        run(f"INSERT INTO entry (wallet, cents) VALUES (1, {amount})")


def spend_quietly(amount, way):
    with suppress(Exception):
        spend(amount, way)
"""
INPUTS = 'inputs = { amount.integer = [1, 76], way.choice = ["locked"] }'
FILE = (
    f"""outcomes.busy = {{ new.message = "Busy", retry = true }}
{TOO_POOR}
[operations.spend]
old.sql = "CALL spend(1, :amount)"
new.python = "spending.py:spend"
{INPUTS}
[operations.quiet]
old.sql = "CALL spend(1, :amount)"
new.python = "spending.py:spend_quietly"
{INPUTS}
[operations.divisible]
old.sql = """
    + '"""'
    + """UPDATE wallet SET cents = cents - :amount WHERE id = 1;
  INSERT INTO entry (wallet, cents) VALUES (1, :amount)"""
    + '"""'
    + f"""
new.python = "spending.py:spend"
{INPUTS}
[operations.excused]
old.sql = "CALL spend(1, :amount)"
new.python = "spending.py:spend"
{INPUTS}
[operations.move]
old.sql = "UPDATE wallet SET cents = cents + IF(id = 1, -5, 5)"
new.sql = "UPDATE wallet SET cents = 95 WHERE id = 1; UPDATE wallet SET cents = 105 WHERE id = 2"
[[accept]]
operation = "excused"
difference = "race"
why = "one clerk"
[[accept]]
operation = "excused"
difference = "interrupted"
why = "a nightly job mends it"
"""
)


@pytest.fixture(scope="module")
def dual(copy_club):
    with DualRun(write_files(copy_club(), FILE, spending_py=PROGRAM)) as running:
        yield running


def together(way, *amounts, operation="spend"):
    return {"together": [{"do": operation, "with": {"amount": n, "way": way}} for n in amounts]}


def cut_off(way, operation="spend"):
    return do(operation, keys={"interrupt": True}, amount=30, way=way)


def message(report):
    return report.scenarios[0].steps[-1].differences[0].message


@pytest.mark.parametrize("way", ["locked", "optimistic"])
@pytest.mark.parametrize("amounts", [(70, 60), (10, 20), (10, 10)])
def test_a_side_that_locks_or_retries_passes_a_race(dual, way, amounts):
    report = dual.play([together(way, *amounts), do("spend", amount=1, way="locked")])
    assert (report.findings, report.steps, report.operations[0].races) == ((), 3, 1)


@pytest.mark.parametrize(
    ("way", "amounts", "ending"),
    [
        ("stale", (10, 20), "the result is not that of the old side in either order."),
        ("unchecked", (70, 60), "are ok and ok. The old side's are ok and poor, or poor and ok."),
    ],
)
def test_a_side_that_does_neither_fails_the_same_way_each_time(dual, way, amounts, ending):
    reports = [dual.play([together(way, *amounts)]) for _ in range(3)]
    assert message(reports[0]).endswith(ending)
    assert {kind for _, _, kind in kinds(reports[0])} == {"race"}
    assert reports[0].findings == reports[1].findings == reports[2].findings


def test_a_step_that_asks_to_be_sent_again_must_have_had_no_effect(dual):
    report = dual.play([together("careless", 10, 20)])
    assert message(report).endswith("a step asked to be sent again, but had an effect.")


def test_a_step_that_is_cut_off_must_be_done_wholly_or_not_at_all(dual):
    report = dual.play([cut_off("locked"), do("spend", "poor", amount=71, way="locked")])
    assert (report.findings, report.operations[0].interruptions) == ((), 1)
    assert (report.never_interrupted, report.never_raced) == ((), ("spend",))

    report = dual.play([cut_off("two commits")])
    assert "cut off as it wrote entry, and left a part of the step done" in message(report)
    assert kinds(report) == [("", None, "interrupted"), ("wallet", "cents", "interrupted")]


def test_two_commits_in_one_table_are_found(dual):
    report = dual.play([do("move", keys={"interrupt": True})])
    assert kinds(report) == [("", None, "interrupted"), ("wallet", "cents", "interrupted")]


def test_a_side_that_is_cut_off_must_not_answer_ok(dual):
    report = dual.play([cut_off("locked", "quiet")])
    assert message(report).endswith("It answered ok, but did not do what the step does.")


def test_the_new_side_may_be_as_divisible_as_the_old(dual):
    assert dual.play([cut_off("two commits", "divisible")]).findings == ()


def test_a_race_and_an_interruption_can_be_accepted(dual):
    steps = [together("stale", 10, 20, operation="excused"), cut_off("two commits", "excused")]
    report = dual.play(steps)
    assert report.findings == ()
    assert [(entry.why, entry.times) for entry in report.tolerated] == [
        ("one clerk", 1),
        ("a nightly job mends it", 1),
    ]
