"""Times both pauses of a cut-over against a rerun and a verification. It takes a number of rows."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

from ledger import create_legacy, create_target, run
from ledger_sql import LEDGER, LEGACY
from measure import AC15, LOGGING, SERVER_OPTIONS, Results

from fixture.sandbox.mysql import MySQLServer, mysql_server

ROWS, USERS, ROUNDS = 500_000, 20_000, 3
FINAL = [AC15, "follow", "--final", "--json"]
UNSEAL = [AC15, "unseal", "--reason", "benchmark"]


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


def main(rows: int) -> None:
    with mysql_server("8.4", LOGGING) as old, mysql_server("8.4", SERVER_OPTIONS) as new:
        env = {name.replace("_DB_", "_LEGACY_"): value for name, value in old.env().items()}
        env = {**os.environ, **env, **new.env()}
        create_legacy(old.endpoint, rows, USERS)
        create_target(new.endpoint, USERS)
        subprocess.run([AC15, "map", "--all"], env=env, check=True, stdout=subprocess.DEVNULL)
        results = Results(old, new)
        time_final(old, env, rows, results)
        results.show()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else ROWS)
