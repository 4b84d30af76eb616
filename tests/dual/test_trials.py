"""Two steps at once, and a step that is cut off. Each new side is right when it runs alone."""

import pytest
from club import TOO_POOR, do, kinds, write_files

from fixture.dual import DualRun

pytestmark = pytest.mark.long

PROGRAM = """
import os, threading, time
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


def poll():
    while True:
        with suppress(Exception), engine.begin() as connection:
            connection.exec_driver_sql("UPDATE wallet SET tier = '' WHERE tier = 'none'")
            connection.exec_driver_sql("UPDATE entry SET note = '' WHERE id = 0")
        time.sleep(0.005)


def spend_slowly(amount, way):
    time.sleep(0.1)
    spend(amount, way)


def spend_then_tidy(amount, way):
    spend(amount, way)
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql("DELETE FROM entry WHERE id = 0")
    except Exception:
        raise ValueError("Busy")


if os.path.exists("poll"):
    threading.Thread(target=poll, daemon=True).start()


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
[operations.slow]
old.sql = "CALL spend(1, :amount)"
new.python = "spending.py:spend_slowly"
{INPUTS}
[operations.tidy]
old.sql = "CALL spend(1, :amount)"
new.python = "spending.py:spend_then_tidy"
{INPUTS}
[operations.promote]
old.sql = "UPDATE wallet SET tier = 'TOP' WHERE id = 1"
new.sql = '''SELECT cents INTO @cents FROM wallet WHERE id = 1;
  UPDATE wallet SET tier = 'TOP', cents = @cents WHERE id = 1'''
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


@pytest.mark.parametrize("order", [1, -1])
def test_the_order_in_which_two_steps_are_written_does_not_matter(dual, order):
    steps = [{"do": "promote"}, {"do": "spend", "with": {"amount": 5, "way": "locked"}}]
    assert ("wallet", "cents", "race") in kinds(dual.play([{"together": steps[::order]}]))


def test_a_pass_names_the_rivals_that_never_ran_at_once(dual):
    report = dual.play([together("locked", 1, 2), together("locked", 1, 2, operation="slow")])
    assert report.pairs_never_raced == (("slow", "spend"),)
    assert ("update one table, and never ran at once", "slow + spend") in report.left_out()


def test_a_background_job_at_the_lock_is_not_taken_for_the_step(copy_club):
    file = write_files(copy_club(), FILE, spending_py=PROGRAM)
    file.with_name("poll").touch()
    with DualRun(file) as dual:
        for _ in range(2):
            assert not dual.play([together("unchecked", 60, 60, operation="slow")]).passed
            assert not dual.play([cut_off("two commits", "slow")]).passed
        assert dual.play([together("locked", 60, 30, operation="slow")]).findings == ()


def test_explore_races_for_the_last_of_a_balance(copy_club):
    operation = FILE.partition("[operations.quiet]")[0].replace("locked", "unchecked")
    file = write_files(copy_club(), operation.replace("76", "20"), spending_py=PROGRAM)
    with DualRun(file) as dual:
        for seed in (1, 2):
            assert "outcomes are ok and ok" in message(dual.explore(seed, steps=60))


def test_a_step_that_is_cut_off_after_its_commit_must_not_ask_to_be_sent_again(dual):
    report = dual.play([cut_off("locked", "tidy")])
    assert message(report).endswith("It asked to be sent again, but had an effect.")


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
