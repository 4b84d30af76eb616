"""`clean --all` in pages, which workers undo in parallel."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from small_tables import fails, one_table
from waiting import has_lock_wait, wait_until

from fixture import Execution, Migration, Scope, workers
from fixture.load import cleaner
from fixture.load.undo import Undoer

pytestmark = pytest.mark.servers

CLEAN = ("clean", "--all", "--jobs", 2)
ALL = Scope(all=True)


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(cleaner, "PAGE_ROWS", 2)
    monkeypatch.setattr(workers, "PARALLEL_FROM_ROWS", 0)


@pytest.fixture
def six(blank):
    rows = "(1, 10), (2, 20), (3, 30), (4, 40), (5, 50), (7, 70)"
    one_table(blank, "id INT PRIMARY KEY, n INT UNIQUE", rows=rows)
    blank.passes("map", "--all", "--jobs", 1)
    return blank


def test_workers_leave_the_rows_of_others_and_need_no_legacy(six):
    six.target("INSERT INTO t VALUES (0, 0), (6, 60), (8, 80)")
    six.setenv(AC15_LEGACY_PASS="not it")
    assert six.passes(*CLEAN, "--json").tables("deleted", "not_ours") == {"t": (6, 3)}
    assert six.target.contents() == {"t": [("0", "0"), ("6", "60"), ("8", "80")]}


def test_changed_rows_of_all_pages_are_found_before_the_first_delete(six):
    six.target("UPDATE t SET n = n + 1 WHERE id IN (4, 7)")
    assert six.refuses(1, *CLEAN, "--json").findings == [("t", None, "changed", 2)]


def test_a_row_changed_after_the_check_stays_and_the_pages_that_went_are_counted(six):
    def edit(phase, done, total):
        if (phase, done) == ("clean", 0):
            six.target("UPDATE t SET n = 11 WHERE id = 1")

    with ThreadPoolExecutor(3) as threads:
        report = Migration("mapping.toml", execution=Execution(3, threads, progress=edit)).clean(
            ALL
        )
    left = six.target("SELECT id, n FROM t ORDER BY id")
    assert ([finding.kind for finding in report.findings], left[0]) == (["changed"], ("1", "11"))
    assert report.tables[0].deleted == 6 - len(left)
    assert six.target.value("SELECT COUNT(*) FROM ac15_journal") == str(len(left))


def test_a_worker_commits_nothing_after_its_command_has_gone(six, monkeypatch):
    locks, setup = [], workers._WorkerSetup
    monkeypatch.setattr(workers, "_WorkerSetup", lambda *a: locks.append(a[1]) or setup(*a))
    monkeypatch.setattr(cleaner, "PAGE_ROWS", 10)
    before = six.target.contents()
    six.target("BEGIN; SELECT * FROM ac15_journal FOR UPDATE")
    with ThreadPoolExecutor(2) as threads:
        migration = Migration("mapping.toml", execution=Execution(1, threads))
        command = threads.submit(migration.clean, ALL)
        wait_until(lambda: has_lock_wait(six))
        holder = "SELECT IS_USED_LOCK(SHA2(%s, 224))"
        six.legacy(f"KILL {six.legacy.value(holder, *locks)}")
        wait_until(lambda: six.legacy.value(holder, *locks) is None)
        six.target("ROLLBACK")
        assert "does not see the command" in str(command.exception())
    assert six.target.contents() == before


def test_a_restored_row_gets_the_unique_value_that_an_earlier_page_held(blank):
    one_table(blank, "id INT PRIMARY KEY, n INT UNIQUE", rows="(3, 30)")
    blank.target("INSERT INTO t VALUES (3, 10)")
    blank.passes("map", "--all", "--overwrite", "--jobs", 1)
    blank.legacy("INSERT INTO t VALUES (1, 10), (2, 20)")
    blank.passes("map", "--all", "--jobs", 1)
    blank.passes(*CLEAN)
    assert blank.target.contents() == {"t": [("3", "10")]}


def test_the_server_tells_an_untouched_row_from_one_that_reads_nearly_alike(blank, monkeypatch):
    one_table(
        blank,
        "id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9) CHARSET latin1, n DECIMAL(6,2), w INT, "
        "t DATETIME(3), d DATE, x VARBINARY(4), f BIT(3), e ENUM('p', 'q')",
        rows="(1, 'a\x1fb', 'é', 100, 10, '2020-10-10', '2020-10-10', X'00FF', 5, 'q'),"
        "(2, NULL, '\x1e', 0, 0, '2020-01-01 10:00:00.100', NULL, '', NULL, NULL)",
    )
    blank.passes("map", "--all", "--jobs", 1)
    blank.target("CREATE TEMPORARY TABLE kept SELECT * FROM t")
    for edit in (
        "a = 'a', b = 'b\x1fé' WHERE id = 1",
        "a = 'A\x1fb' WHERE id = 1",
        "b = 'é ' WHERE id = 1",
        "n = 1 WHERE id = 1",
        "w = 1 WHERE id = 1",
        "a = '\x1e' WHERE id = 2",
        "a = '' WHERE id = 2",
        "x = NULL WHERE id = 2",
        "t = '2020-01-01 10:00:00.010' WHERE id = 2",
    ):
        blank.target(f"UPDATE t SET {edit}")
        assert fails(blank, "clean", "--all", "--jobs", 1) == [(None, "changed", 1)], edit
        blank.target("REPLACE INTO t SELECT * FROM kept")
    monkeypatch.delattr(Undoer, "lock_and_check")  # no row is fetched
    blank.passes("clean", "--all", "--jobs", 1)
    assert blank.target.contents() == {}
