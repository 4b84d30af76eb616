"""Times both pauses of a cut-over against a rerun and a verification, and the lag under writes.

Given a number, it times only the pauses, on that many rows.
"""

import json
import os
import random
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ledger import create_legacy, create_target, run
from ledger_sql import LEDGER, LEGACY
from measure import AC15, SERVER_OPTIONS, Results

from fixture.db.mysql.session import MySQLSession
from fixture.sandbox.mysql import MySQLServer, mysql_server

ROWS, USERS, ROUNDS = 500_000, 20_000, 3
LOGGING = (*SERVER_OPTIONS, "--log-bin=binlog")
FINAL = [AC15, "follow", "--final", "--json"]
UNSEAL = [AC15, "unseal", "--reason", "benchmark"]
ROWS_A_SECOND, ROWS_A_TRANSACTION, WATCHED_SECONDS = 2000, 20, 30
CATCH_UP_SECONDS = 400


def follow_once(env: dict[str, str]) -> None:
    """Runs the full resync that `map` makes necessary."""
    with subprocess.Popen([AC15, "follow", "--json"], env=env, stdout=subprocess.PIPE) as process:
        first = json.loads(next(iter(process.stdout or ())))
        process.kill()
    assert first["passed"], first


def time_final(server: MySQLServer, env: dict[str, str], rows: int, results: Results) -> None:
    work = f"After 1,000 changed rows of {rows:,}"
    change = f"UPDATE {LEDGER} SET money = money + 1 WHERE id % {rows // 1000} = 17"
    for _ in range(ROUNDS if rows <= ROWS else 1):
        run(server.endpoint, LEGACY, change)
        with results.timing(work, "map --all --prune, verify --all"):
            for command in (["map", "--all", "--prune"], ["verify", "--all"]):
                subprocess.run([AC15, *command], env=env, check=True, stdout=subprocess.DEVNULL)
        follow_once(env)
        run(server.endpoint, LEGACY, change)
        last = json.loads(results.command(work, "follow --final", FINAL, env))["last_round"]
        assert (last["updated"], last["whole_passes"]) == (1000, []), last
        subprocess.run(UNSEAL, env=env, check=True, stdout=subprocess.DEVNULL)  # as on the day
        run(server.endpoint, LEGACY, change)
        with results.timing(work, "--switch-early, until its verdict"), ExitStack() as stack:
            with results.timing(work, "--switch-early, until READY"):
                early = subprocess.Popen(
                    [*FINAL, "--switch-early"], env=env, stdout=subprocess.PIPE
                )
                lines = map(json.loads, stack.enter_context(early).stdout or ())
                assert next(lines) == {"ready": True}
            verdict = next(lines)
        assert (verdict["passed"], verdict["last_round"]["updated"]) == (True, 1000), verdict
        subprocess.run(UNSEAL, env=env, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def background_writes(server: MySQLServer) -> Iterator[None]:
    """Writes to legacy during the block: half inserts, and half updates of random rows."""
    stop, chance, half = threading.Event(), random.Random(1), ROWS_A_TRANSACTION // 2

    def write() -> None:
        started, rows = time.monotonic(), 0
        with MySQLSession("benchmark", server.endpoint, LEGACY, writer=True) as session:
            while not stop.wait(started + rows / ROWS_A_SECOND - time.monotonic()):
                ids = ", ".join(map(str, chance.sample(range(1, ROWS), half)))
                session.run(f"UPDATE {LEDGER} SET money = money + 1 WHERE id IN ({ids})")
                new = (f"({chance.randint(1, USERS)}, 1, 1, 9.99, NOW())" for _ in range(half))
                columns = "userid, schoolid, type, money, create_time"
                session.run(f"INSERT INTO {LEDGER} ({columns}) VALUES {', '.join(new)}")
                session.commit()
                rows += ROWS_A_TRANSACTION
        print(f"Legacy got {rows / (time.monotonic() - started):,.0f} changed rows a second.")

    thread = threading.Thread(target=write)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def time_lag(server: MySQLServer, env: dict[str, str]) -> None:
    def watch(when: str) -> None:
        end, lags = time.monotonic() + WATCHED_SECONDS, []
        while time.monotonic() < end:
            lags.append(next(rounds)["lag_seconds"])
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0]) // 1024
        print(f"Lag {when}: at most {max(lags):.1f} s, in {peak} MB.")

    columns = "userid, schoolid, type, money, remark, create_userid, create_time"
    copies = f"SELECT {columns} FROM {LEDGER}, (SELECT 1 UNION SELECT 2) twice WHERE id <= {ROWS}"
    with subprocess.Popen([AC15, "follow", "--json"], env=env, stdout=subprocess.PIPE) as process:
        rounds = map(json.loads, process.stdout or ())
        try:
            next(rounds)
            with background_writes(server):
                watch(f"at {ROWS_A_SECOND:,} rows a second")
                run(server.endpoint, LEGACY, f"INSERT INTO {LEDGER} ({columns}) {copies}")
                committed = time.monotonic()
                give_up = committed + CATCH_UP_SECONDS
                next(round_ for round_ in rounds if round_["inserted"] >= 2 * ROWS)
                # On a machine that is too slow for that rate, it never catches up.
                next(r for r in rounds if r["lag_seconds"] < 3 or time.monotonic() > give_up)
                seconds = time.monotonic() - committed
                watch(f"from {seconds:.0f} s after one transaction of {2 * ROWS:,} rows")
        finally:
            process.kill()
    subprocess.run(FINAL, env=env, check=True, stdout=subprocess.DEVNULL)


def main(rows: int, with_lag: bool) -> None:
    with mysql_server("8.4", LOGGING) as old, mysql_server("8.4", SERVER_OPTIONS) as new:
        env = {name.replace("_DB_", "_LEGACY_"): value for name, value in old.env().items()}
        env = {**os.environ, **env, **new.env()}
        create_legacy(old.endpoint, rows, USERS)
        create_target(new.endpoint, USERS)
        subprocess.run([AC15, "map", "--all"], env=env, check=True, stdout=subprocess.DEVNULL)
        results = Results(old, new)
        time_final(old, env, rows, results)
        results.show()
        if with_lag:
            time_lag(old, env)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else ROWS, with_lag=len(sys.argv) == 1)
