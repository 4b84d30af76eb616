"""`map --all` is interrupted at seeded points: just before or just after its Nth statement."""

import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil
import pytest
from statement_hooks import around_statements
from waiting import has_lock_wait, wait_until

from fixture import workers
from fixture.cli.main import main
from fixture.load import schedule
from fixture.sandbox.mysql import mysql_server

pytestmark = pytest.mark.long

CHUNK_ROWS, LEDGER_ROWS = 50, 300
FORK = multiprocessing.get_context("fork")
OF_THE_LEDGER = """book = (SELECT id FROM ac15_scopes s
    WHERE s.book LIKE '%"table":"t_user_expense_log"%')"""
MAP_ALL = ("map", "--all", "--jobs", "2")


@pytest.fixture(scope="module")
def fragile_server():
    with mysql_server(os.environ.get("AC15_TEST_SERVER")) as running:
        yield running


@pytest.fixture
def chunked(make_site, fragile_server, monkeypatch):
    monkeypatch.setattr(schedule, "CHUNK_ROWS", CHUNK_ROWS)
    monkeypatch.setattr(workers, "PARALLEL_FROM_ROWS", 0)
    site = make_site(fragile_server).with_sample(LEDGER_ROWS)
    site.target("INSERT INTO t_user VALUES ('01HZZZZZZZZZZZZZZZZZZZZZZZ', NOW(), NOW())")
    site.target("INSERT INTO t_legacy_mapping VALUES (7001, '01HZZZZZZZZZZZZZZZZZZZZZZZ')")
    return site


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def interrupted_map(point, fault):
    """Returns the exit status and the number of half-statements that the command got through."""
    steps, kill = FORK.Value("i", 0, lock=False), FORK.Array("c", 99, lock=False)
    turn, reached, resume = FORK.Lock(), FORK.Semaphore(0), FORK.Semaphore(0)

    def step(statement):
        with turn:
            steps.value += 1
            is_the_point = steps.value == point
        if is_the_point:
            kill.value = statement.kill.encode()
            reached.release()
            resume.acquire()

    def counted(statement):
        if statement.sql.startswith(("SET", "SHOW", "SELECT @@")):
            return statement.send()
        step(statement)
        result = statement.send()
        step(statement)
        return result

    def command():
        with around_statements(counted):
            os._exit(main(list(MAP_ALL)))

    process = FORK.Process(target=command)
    process.start()
    while process.is_alive():
        if reached.acquire(timeout=0.02):
            children = psutil.Process(process.pid).children()
            fault(process.pid, kill.value.decode())
            resume.release()
            process.join()
            wait_until(lambda: all(map(has_ended, children)))  # noqa: B023
    return process.exitcode, steps.value


@pytest.mark.engines
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("kind", ["kill -9", "killed connection", "server restart"])
@pytest.mark.parametrize("points", [1, pytest.param(20, marks=pytest.mark.sweep)])
def test_the_same_command_finishes_the_job_and_clean_undoes_it(chunked, kind, points):
    site = chunked

    def fault(pid, kill):
        if kind == "kill -9":
            os.kill(pid, signal.SIGKILL)
        elif kind == "killed connection":
            (site.legacy if kill.startswith("KILL") else site.target.as_superuser)(kill)
        else:
            site.crash_target_server()

    first_contents = site.target.contents()
    status, steps = interrupted_map(0, None)
    assert status == 0
    site.passes("clean", "--all")
    ledger_sizes, statuses = set(), set()
    # One point in each of as many stretches. The first third of the statements only read.
    first, seeded = steps // 3, random.Random(kind)
    for stretch in range(points):
        point = first + int((steps - first) * 0.98 * (stretch + seeded.random()) / points)
        statuses.add(interrupted_map(point, fault)[0])
        written = int(site.target.value("SELECT COUNT(*) FROM t_user_expense_log"))
        journalled = f"SELECT COUNT(*) FROM ac15_journal WHERE {OF_THE_LEDGER}"
        assert (written % CHUNK_ROWS, int(site.target.value(journalled))) == (0, written)
        ledger_sizes.add(written)
        site.passes(*MAP_ALL)
        site.passes("verify", "--all")
        site.passes("clean", "--all")
        assert site.target.contents() == first_contents
    # A worker's connection may be killed after its last use, and then nothing fails.
    assert statuses <= {0, -signal.SIGKILL if kind == "kill -9" else 2}
    if points > 1:
        assert statuses != {0} and ledger_sizes - {0, LEDGER_ROWS}


def test_ctrl_c_stops_the_workers_and_says_how_to_go_on(chunked):
    chunked.passes("map")
    chunked.target("BEGIN; SELECT * FROM ac15_journal FOR UPDATE")  # so that it cannot finish
    launch = "from fixture import workers; workers.PARALLEL_FROM_ROWS = 0"
    launch += "; from fixture.cli.main import main; raise SystemExit(main())"
    command = subprocess.Popen(
        [sys.executable, "-c", launch, *MAP_ALL],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: has_lock_wait(chunked))
    children = psutil.Process(command.pid).children()
    os.killpg(command.pid, signal.SIGINT)
    error = command.communicate(timeout=60)[1]
    assert (command.returncode, len(children)) == (2, 2)
    assert error.strip().startswith("Interrupted.") and "Run the same command" in error
    assert all(map(has_ended, children))
    chunked.target("ROLLBACK")
    chunked.passes(*MAP_ALL)


def in_background(*arguments):
    statuses = []
    thread = threading.Thread(target=lambda: statuses.append(main(list(arguments))))
    thread.start()
    return lambda: thread.join() or statuses[0]


def test_a_deadlock_is_retried_and_a_second_writer_is_refused_meanwhile(chunked):
    chunked.passes("map")
    chunked.legacy("UPDATE t_user_expense_log SET money = 1 WHERE id IN (101, 104)")
    # The server rolls back the smaller transaction, so this one is made large.
    chunked.target("CREATE TABLE ballast (n int); BEGIN")
    chunked.target("INSERT INTO ballast VALUES " + ",".join(["(1)"] * 2000))
    chunked.target("SELECT * FROM t_user_expense_log WHERE id = 104 FOR UPDATE")
    status = in_background("map")
    wait_until(lambda: has_lock_wait(chunked))
    second = chunked.run("clean")
    assert (second.code, second.err) == (
        2,
        "Another ac15 is writing to yuansiwei_2026. "
        "Wait until it has ended, or stop it if it is `follow`.\n",
    )
    chunked.target("SELECT * FROM t_user_expense_log WHERE id = 101 FOR UPDATE; ROLLBACK")
    assert status() == 0
    assert "DEADLOCK" in chunked.target("SHOW ENGINE INNODB STATUS")[0][2]
    assert chunked.target("SELECT amount FROM t_user_expense_log WHERE id IN (101, 104)") == [
        ("1.00",),
        ("1.00",),
    ]


def test_clean_waits_for_a_chunk_that_is_about_to_commit(chunked):
    chunked.passes("map", "--all")
    seventh = f"{OF_THE_LEDGER} AND row_key = 'A7'"
    (entry,) = chunked.target(f"SELECT * FROM ac15_journal WHERE {seventh}")
    chunked.target(f"DELETE FROM ac15_journal WHERE {seventh}")
    chunked.target("BEGIN; INSERT INTO ac15_journal VALUES %s", entry)
    chunked.target("SELECT id FROM ac15_scopes LOCK IN SHARE MODE")
    status = in_background("clean", "--all")
    wait_until(lambda: has_lock_wait(chunked))
    chunked.target("COMMIT")
    assert status() == 0
    assert chunked.target.contents().keys() == {"t_user", "t_legacy_mapping"}


def test_a_lock_that_is_never_freed_ends_in_an_error(chunked, monkeypatch):
    from fixture.db.mysql import session

    shorter = session._SETTINGS.replace(
        "innodb_lock_wait_timeout = 20", "innodb_lock_wait_timeout = 1"
    )
    monkeypatch.setattr(session, "_SETTINGS", shorter)
    monkeypatch.setattr("fixture.load.transactions.ATTEMPTS", 2)
    chunked.passes("map")
    before = chunked.target.contents()
    chunked.legacy("UPDATE t_user_expense SET balance = 1; UPDATE t_user_expense_log SET money = 1")
    chunked.target("BEGIN; SELECT * FROM t_user_expense_log WHERE id = 104 FOR UPDATE")
    outcome = chunked.run("map")
    chunked.target("ROLLBACK")
    assert outcome.code == 2 and "(1205)" in outcome.err
    assert chunked.target.contents() == before


def test_a_silent_server_ends_in_a_timeout(chunked):
    chunked.setenv(AC15_TIMEOUT=1)
    os.kill(chunked.server.pid, signal.SIGSTOP)
    try:
        at_login = chunked.run("verify")
    finally:
        os.kill(chunked.server.pid, signal.SIGCONT)
    chunked.target("LOCK TABLES t_user_expense_log WRITE")
    in_a_query = chunked.run("verify")
    chunked.target("UNLOCK TABLES")
    for outcome in (at_login, in_a_query):
        assert outcome.code == 2 and "AC15_TIMEOUT" in outcome.err
