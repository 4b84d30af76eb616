"""Times how fast `follow` clears a backlog, and its lag under writes.

Given a number of minutes, it instead watches the metrics for that long, under random writes.
"""

import json
import os
import random
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.request import urlopen

from ledger import create_legacy, create_target, ordinary_env, run
from ledger_sql import LEDGER, LEGACY
from measure import AC15, LOGGING, SERVER_OPTIONS, Results
from prometheus_client.parser import text_string_to_metric_families

from fixture.db.mysql.session import MySQLSession
from fixture.sandbox.mysql import MySQLServer, mysql_server
from fixture.sandbox.process import free_port

ROWS, USERS, ROUNDS = 500_000, 20_000, 3
BACKLOG_ROWS, BACKLOG_TRANSACTION_ROWS = 60_000, 10
ROWS_A_SECOND, ROWS_A_TRANSACTION, WATCHED_SECONDS = 2000, 20, 30
SOAK_ROWS_A_SECOND = 200
GOOD_LAG_SECONDS, GIVE_UP_SECONDS = 3, 300
COLUMNS = "userid, schoolid, type, money, remark, create_userid, create_time"
METRICS = ("process_resident_memory_bytes", "process_open_fds", "ac15_lag_seconds")

Env = dict[str, str]


@contextmanager
def following(env: Env, *flags: str) -> Iterator[Iterator[dict[str, Any]]]:
    """Gives the rounds that `follow` prints."""
    command = [AC15, "follow", "--json", *flags]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as process:
        try:
            yield map(json.loads, process.stdout or ())
        finally:
            process.terminate()


def ac15(env: Env, *arguments: str) -> None:
    subprocess.run([AC15, *arguments], env=env, check=True, stdout=subprocess.DEVNULL)


def add_one_sql(ids: list[int]) -> str:
    return f"UPDATE {LEDGER} SET money = money + 1 WHERE id IN ({', '.join(map(str, ids))})"


def time_backlog(results: Results, old: MySQLServer, new: MySQLServer, env: Env) -> None:
    """`follow` is stopped while legacy changes, so its start-up is in the time."""
    work = "Backlog"
    create_target(new.endpoint)
    with results.timing(work, f"map --all and verify --all, {ROWS:,} rows"):
        ac15(env, "map", "--all")
        ac15(env, "verify", "--all")
    with following(env) as rounds:
        assert next(rounds)["passed"]
    ids = [int(row[0]) for row in run(old.endpoint, LEGACY, f"SELECT id FROM {LEDGER}")]
    changed, step = random.Random(1).sample(ids, BACKLOG_ROWS), BACKLOG_TRANSACTION_ROWS
    with MySQLSession("benchmark", old.endpoint, LEGACY, writer=True) as session:
        for start in range(0, BACKLOG_ROWS, step):
            session.run(add_one_sql(changed[start : start + step]))
            session.commit()
    with results.timing(work, f"follow, {BACKLOG_ROWS:,} rows"), following(env) as rounds:
        first = next(rounds)
    assert (first["updated"], first["verified"]) == (BACKLOG_ROWS, BACKLOG_ROWS), first


@contextmanager
def background_writes(server: MySQLServer, rate: int, *, deletes: bool = False) -> Iterator[None]:
    """Writes to legacy during the block: half inserts, and half updates of random rows."""
    stop, chance, half = threading.Event(), random.Random(1), ROWS_A_TRANSACTION // 2

    def write() -> None:
        started, rows = time.monotonic(), 0
        with MySQLSession("benchmark", server.endpoint, LEGACY, writer=True) as session:
            while not stop.wait(started + rows / rate - time.monotonic()):
                rows += session.run(add_one_sql(chance.sample(range(1, ROWS), half)))
                users = (chance.randint(1, USERS) for _ in range(half))
                new = ", ".join(f"({user}, 1, 1, 9.99, NULL, 0, NOW())" for user in users)
                rows += session.run(f"INSERT INTO {LEDGER} ({COLUMNS}) VALUES {new}")
                if deletes:
                    rows += session.run(
                        f"DELETE FROM {LEDGER} WHERE id = {chance.randint(1, ROWS)}"
                    )
                session.commit()
        print(f"Legacy got {rows / (time.monotonic() - started):,.0f} changed rows a second.")

    thread = threading.Thread(target=write)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def time_lag(results: Results, old: MySQLServer, new: MySQLServer, env: Env) -> None:
    def watch(when: str) -> None:
        end, lags = time.monotonic() + WATCHED_SECONDS, []
        while time.monotonic() < end:
            lags.append(next(rounds)["lag_seconds"])
        print(f"Lag {when}: at most {max(lags):.1f} s.")

    work = "Recovery"
    oldest = f"(SELECT {COLUMNS} FROM {LEDGER} ORDER BY id LIMIT {ROWS}) oldest"
    copies = f"SELECT {COLUMNS} FROM {oldest}, (SELECT 1 UNION SELECT 2) twice"
    with following(env) as rounds:
        next(rounds)
        with background_writes(old, ROWS_A_SECOND):
            watch(f"at {ROWS_A_SECOND:,} rows a second")
            run(old.endpoint, LEGACY, f"INSERT INTO {LEDGER} ({COLUMNS}) {copies}")
            give_up = time.monotonic() + GIVE_UP_SECONDS
            with results.timing(work, f"follow, until the lag is under {GOOD_LAG_SECONDS} s"):
                next(round_ for round_ in rounds if round_["inserted"] >= 2 * ROWS)
                while next(rounds)["lag_seconds"] >= GOOD_LAG_SECONDS:
                    if time.monotonic() > give_up:
                        print(f"The lag had not recovered after {GIVE_UP_SECONDS} s.")
                        break
            watch("after that")
    ac15(env, "follow", "--final")


def soak(minutes: int, old: MySQLServer, env: Env) -> None:
    """Prints each minute's highest values."""

    def scrape() -> list[float]:
        with urlopen(f"http://127.0.0.1:{port}/metrics") as response:
            families = text_string_to_metric_families(response.read().decode())
        values = {sample.name: sample.value for family in families for sample in family.samples}
        return [values[metric] for metric in METRICS]

    port = free_port()
    with following(env, "--metrics-port", str(port)) as rounds:
        next(rounds)
        print(f"| Minute | {' | '.join(METRICS)} |")
        with background_writes(old, SOAK_ROWS_A_SECOND, deletes=True):
            for minute in range(1, minutes + 1):
                end, samples = time.monotonic() + 60, []
                while time.monotonic() < end:
                    next(rounds)
                    samples.append(scrape())
                highest = (f"{max(values):,.1f}" for values in zip(*samples, strict=True))
                print(f"| {minute} | {' | '.join(highest)} |", flush=True)
    ac15(env, "follow", "--final")


def main(soak_minutes: int) -> None:
    with mysql_server("8.4", LOGGING) as old, mysql_server("8.4", SERVER_OPTIONS) as new:
        create_legacy(old.endpoint, ROWS, USERS, has_gaps=True)
        create_target(new.endpoint)
        env, results = {**os.environ, **ordinary_env(new, old)}, Results(old, new)
        if soak_minutes:
            soak(soak_minutes, old, env)
            return
        for _ in range(ROUNDS):
            time_backlog(results, old, new, env)
        time_lag(results, old, new, env)
    results.show(ratios=False)
    (whole_pass, backlog), (recovery,) = results.walls("Backlog"), results.walls("Recovery")
    rate = BACKLOG_ROWS / backlog
    share, passes = rate * whole_pass / ROWS, recovery / (3 * whole_pass)
    print(f"The backlog: {rate:,.0f} rows a second, {share:.2f} of the rate of a whole pass.")
    print(f"The recovery: {passes:.2f} times a whole pass of {3 * ROWS:,} rows.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
