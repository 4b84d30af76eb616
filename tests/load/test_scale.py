"""Whole tables: chunks on any executor, an old legacy server, and a legacy that keeps moving."""

import os
import pty
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from small_tables import one_table

from fixture import Execution, Migration, Scope, workers
from fixture.load import schedule
from fixture.sandbox.mysql import mysql_server

pytestmark = pytest.mark.long

LEDGER = "t_user_expense_log"
ALL = Scope(all=True)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(schedule, "CHUNK_ROWS", 70)
    monkeypatch.setattr("fixture.verify.slices.SLICE_ROWS", 70)
    monkeypatch.setattr(workers, "PARALLEL_FROM_ROWS", 0)


def ledger(outcome, *fields):
    (table,) = (table for table in outcome.json["tables"] if table["table"] == LEDGER)
    return tuple(table[field] for field in fields)


def test_processes_and_threads_write_what_one_job_writes(any_site):
    def written():
        tables = any_site.target.contents()
        return tables[LEDGER], tables["t_legacy_mapping"], tables["t_user_expense"]

    any_site.passes("map", "--all", "--jobs", 1)
    expected = written()
    any_site.passes("clean", "--all")
    with ThreadPoolExecutor(3) as threads:
        migration = Migration(execution=Execution(jobs=3, executor=threads))
        assert migration.map(ALL).passed and migration.verify(ALL).passed
    assert written() == expected
    any_site.passes("clean", "--all")
    assert ledger(any_site.passes("map", "--all", "--jobs", 2, "--json"), "inserted") == (300,)
    assert written() == expected


def test_slices_add_up_to_exact_counts(any_site):
    any_site.passes("map", "--all", "--jobs", 1)
    any_site.target(
        f"UPDATE {LEDGER} SET amount = amount + 0.01 WHERE id % 10 = 0;"
        f"DELETE FROM {LEDGER} WHERE id IN (1, 299);"
        f"CREATE TEMPORARY TABLE one SELECT * FROM {LEDGER} WHERE id = 2;"
        f"UPDATE one SET id = -5; INSERT INTO {LEDGER} SELECT * FROM one;"
        f"UPDATE one SET id = 9999; INSERT INTO {LEDGER} SELECT * FROM one"
    )
    outcome = any_site.run("verify", "--all", "--jobs", 2, "--json")
    assert outcome.code == 1
    assert ledger(outcome, "rows", "missing", "extra", "differing") == (300, 2, 2, 30)


def test_a_rerun_writes_only_what_changed_and_prune_removes_what_is_gone(any_site):
    site = any_site
    site.passes("map", "--all", "--jobs", 1)
    site.legacy(
        f"UPDATE {LEDGER} SET money = 12.345 WHERE id = 7; DELETE FROM {LEDGER} WHERE id IN (8, 9);"
        f"INSERT INTO {LEDGER} VALUES (5000, 424242, 1, 1, 1, NULL, 0, '2026-01-01')"
    )
    counts = ("inserted", "updated", "unchanged", "pruned")
    assert ledger(site.passes("map", "--all", "--json"), *counts) == (1, 1, 297, 0)
    assert site.run("verify", "--all", "--json").findings == [(LEDGER, None, "extra", 2)]
    site.target(f"UPDATE {LEDGER} SET remark = 'in use' WHERE id = 9")
    refused = site.run("map", "--all", "--prune", "--json")
    assert (refused.code, refused.findings) == (1, [(LEDGER, None, "changed", 1)])
    # One school row is entered again under a new legacy id, and another moves to a new campus.
    site.legacy(
        "UPDATE t_user_expense_school SET id = 9001 WHERE userid = 53692;"
        "UPDATE t_user_expense_school SET campusid = 777 WHERE userid = 10001"
    )
    pruned = site.passes("map", "--all", "--prune", "--overwrite", "--json")
    assert ledger(pruned, *counts) == (0, 0, 299, 2)
    assert [pruned.json["tables"][1][field] for field in counts] == [2, 0, 201, 2]
    site.passes("verify", "--all")
    site.passes("clean", "--all")
    assert site.target.contents() == {}


def test_a_refusal_midway_reports_the_rows_that_stay(site):
    site.target(f"INSERT INTO {LEDGER} VALUES (100, 'x', 1, 1, 1, NULL, NULL, NULL, NULL, NOW())")
    outcome = site.run("map", "--all", "--jobs", 2, "--json")
    assert (outcome.code, outcome.findings) == (1, [(LEDGER, None, "not_ours", 1)])
    assert ledger(outcome, "inserted") == (
        int(site.target.value(f"SELECT COUNT(*) FROM {LEDGER}")) - 1,
    )


def test_one_job_reads_one_snapshot_while_legacy_moves(site):
    def move(phase, done, total):
        site.legacy(f"UPDATE {LEDGER} SET money = money + 1 WHERE money < 1000")

    expected = site.legacy(f"SELECT SUM(ROUND(money, 2)) FROM {LEDGER}")
    assert Migration(execution=Execution(progress=move)).map(ALL).passed
    assert site.target(f"SELECT SUM(amount) FROM {LEDGER}") == expected
    assert site.legacy(f"SELECT SUM(ROUND(money, 2)) FROM {LEDGER}") != expected


def test_a_rate_limit_holds_chunks_back(site, monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr(workers, "time", clock := Clock())
    site.passes("map", "--all", "--jobs", 1, "--max-rows-per-second", 64)
    assert clock.now == (233 + 203 + 300) / 64


def test_a_rate_limit_also_cuts_a_table_without_a_key(blank, monkeypatch):
    one_table(blank, "id INT", "id INT PRIMARY KEY", "(1), (2), (3), (4), (5)")
    written = []
    monkeypatch.setattr(
        workers.Pool,
        "advance",
        lambda *_: written.append(blank.target.value("SELECT COUNT(*) FROM t")),
    )
    blank.passes("map", "--all", "--max-rows-per-second", 2)
    assert written == ["0", "2", "4", "5"]


def test_progress_shows_rows_rate_and_time_left_on_a_terminal_only(site):
    command = [sys.executable, "-m", "fixture.cli", "map", "--all"]
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=terminal, env={**os.environ, "TERM": "xterm"}
    )
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while more := os.read(screen, 65536):
            shown += more
    os.close(screen)
    assert b"PASS" in process.communicate()[0]
    assert all(part in shown for part in (b"736/736", b"/s", b"0:00:0"))
    assert site.passes("map", "--all").err == ""


@pytest.mark.sweep
def test_mysql_5_7_serves_as_legacy(make_site, server):
    with mysql_server("5.7") as old:
        site = make_site(server, old).with_sample()
        for command in ("plan", "map", "verify", "idem", "mutate", "clean"):
            site.passes(command)
        for batch in (1, 2):
            site.passes("map", "--all", "--batch", batch)
            report = site.passes("verify", "--all", "--batch", batch, "--json").json
        assert report["legacy"]["version"].startswith("5.7")
        site.passes("clean", "--all")
        site.passes("clean2", "--all")
        assert site.target.contents() == {}


@pytest.mark.sweep
def test_batch_2_passes_mutate_across_two_servers(make_site, server, second_server):
    site = make_site(server, second_server).with_sample()
    assert "0 survived" in site.passes("mutate", "--batch", 2).out
