"""Chunks on a Dask scheduler and workers, each a process of its own on loopback."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from small_tables import one_table
from waiting import has_lock_wait, wait_until

from fixture.sandbox.process import free_port

LEDGER = "t_user_expense_log"
DASK = Path(sys.executable).with_name("dask")
QUIET = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host", "127.0.0.1"]


class Cluster(ExitStack):
    def __init__(self):
        super().__init__()
        port = free_port()
        self.flags = ("--all", "--scheduler", f"tcp://127.0.0.1:{port}")
        self.scheduler = self._start("scheduler", "--port", str(port))

    def worker(self, **variables):
        return self._start("worker", self.flags[-1], "--nthreads", "2", "--no-nanny", **variables)

    def _start(self, *arguments, **variables):
        process = subprocess.Popen(
            [DASK, *arguments, *QUIET], env={**os.environ, **variables}, stderr=subprocess.DEVNULL
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process


@pytest.fixture
def cluster():
    with Cluster() as running:
        yield running


@pytest.mark.long
def test_workers_use_their_own_passwords(site, cluster, monkeypatch):
    monkeypatch.setattr("fixture.load.schedule.CHUNK_ROWS", 70)
    monkeypatch.setattr("fixture.verify.slices.SLICE_ROWS", 70)
    stranger = cluster.worker(AC15_DB_PASS="not it")
    refused = site.run("map", *cluster.flags)
    assert refused.code == 2 and "Access denied" in refused.err and "A worker takes" in refused.err
    stranger.terminate()
    stranger.wait()
    cluster.worker()
    assert site.passes("map", *cluster.flags, "--json").tables("inserted")[LEDGER] == (300,)
    site.target(f"UPDATE {LEDGER} SET amount = amount + 0.01 WHERE id = 250")
    failed = site.run("verify", *cluster.flags, "--json")
    assert failed.findings == [(LEDGER, "amount", "differing", 1)]
    assert site.run("clean", *cluster.flags).code == 1
    site.target(f"UPDATE {LEDGER} SET amount = amount - 0.01 WHERE id = 250")
    site.passes("clean", *cluster.flags)
    assert site.target.contents() == {}


@pytest.fixture
def blocked(blank):
    """The one chunk waits for a key that an open transaction holds."""
    one_table(blank, "id INT PRIMARY KEY", rows="(1), (2)")
    blank.target("BEGIN; INSERT INTO t VALUES (2)")
    yield blank
    blank.target("ROLLBACK")


@pytest.mark.long
def test_a_worker_commits_nothing_after_its_command_was_killed(blocked, cluster):
    cluster.worker()
    command = subprocess.Popen([sys.executable, "-m", "fixture.cli", "map", *cluster.flags])
    wait_until(lambda: has_lock_wait(blocked))
    sessions = "SELECT id FROM information_schema.processlist"
    (chunk,) = blocked.legacy(f"{sessions} WHERE info LIKE 'INSERT INTO `t`%'")
    command.kill()
    command.wait()
    blocked.passes("clean", "--all")
    blocked.target("ROLLBACK")
    wait_until(lambda: chunk not in blocked.legacy(sessions))
    assert blocked.target.contents() == {}


@pytest.mark.parametrize("lost", ["worker", pytest.param("scheduler", marks=pytest.mark.sweep)])
@pytest.mark.long
def test_a_cluster_that_dies_ends_the_command(blocked, cluster, monkeypatch, lost):
    worker = cluster.worker()

    def kill():
        wait_until(lambda: has_lock_wait(blocked))
        monkeypatch.setattr("fixture.cli.cluster.WAIT_SECONDS", 1)
        (worker if lost == "worker" else cluster.scheduler).kill()

    threading.Thread(target=kill).start()
    outcome = blocked.run("map", *cluster.flags)
    assert outcome.code == 2 and "has no working scheduler or worker" in outcome.err
    assert "Traceback" not in outcome.err
