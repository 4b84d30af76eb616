"""Times ac15 against hand-written SQL, a hand-written script and reladiff, three times each."""

import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from ledger import add_expenditures, create_legacy, create_target, run
from ledger_sql import (
    ANTI_JOIN,
    BIZ_NO_ANTI_JOIN,
    BIZ_NO_JOIN,
    EXPECTED,
    EXPECTED_ROWS,
    JOIN,
    LEDGER,
    TARGET,
    UPSERT,
)
from measure import AC15, SERVER_OPTIONS, Results

from fixture.sandbox.mysql import MySQLServer, mysql_server

ROWS, USERS, ROUNDS = 500_000, 20_000, 3
RELADIFF = Path(sys.prefix) / "reladiff"
MAP, VERIFY = [AC15, "map", "--all"], [AC15, "verify", "--all", "--json"]
CLEAN, BATCH_2 = [AC15, "clean", "--all"], ["--batch", "2"]


def install_reladiff() -> None:
    """It gets an environment of its own, as it pins other versions of shared libraries."""
    if not (RELADIFF / "bin/reladiff").exists():
        venv.create(RELADIFF, with_pip=True)
        pip = [RELADIFF / "bin/pip", "install", "--quiet", "reladiff[mysql]==0.6.0"]
        subprocess.run(pip, check=True)


def time_loads(results: Results, server: MySQLServer) -> None:
    endpoint, env = server.endpoint, server.env()
    script = [sys.executable, str(Path(__file__).with_name("script.py"))]
    create_target(endpoint, USERS)
    for work in ("First map", "Rerun"):
        results.call(work, "INSERT … SELECT", lambda: run(endpoint, TARGET, UPSERT))
    for tool, command in (("ac15", MAP), ("script", script)):
        create_target(endpoint, USERS)
        for work in ("First map", "Rerun"):
            results.command(work, tool, command, env)
        if command is MAP:
            time_clean(results, server)


def time_clean(results: Results, server: MySQLServer) -> None:
    results.as_baseline("Clean", "First map", "ac15")
    with results.timing("Clean", "ac15, until the server has purged"):
        results.command("Clean", "ac15", CLEAN, server.env())
        results.await_idle()
    assert not run(server.endpoint, TARGET, f"SELECT 1 FROM {LEDGER} LIMIT 1")


def map_untimed(server: MySQLServer, *flags: str) -> None:
    create_target(server.endpoint, USERS)
    Results().command("Set-up", "ac15", [*MAP, *flags], server.env())


def journal_share(server: MySQLServer) -> float:
    """The journal's size as a share of the ledger's, both with their indexes."""
    run(server.endpoint, TARGET, f"ANALYZE TABLE ac15_journal, ac15_scopes, {LEDGER}")
    asked = "SELECT table_name, data_length + index_length FROM information_schema.tables"
    sizes = dict(run(server.endpoint, TARGET, f"{asked} WHERE table_schema = DATABASE()"))
    return (int(sizes["ac15_journal"]) + int(sizes["ac15_scopes"])) / int(sizes[LEDGER])


def time_checks(results: Results, server: MySQLServer, old: MySQLServer, differences: int) -> None:
    endpoint, env, work = server.endpoint, server.env(), f"Verify, {differences} differences"
    apart = env | {name.replace("_DB_", "_LEGACY_"): value for name, value in old.env().items()}

    def by_hand() -> None:
        assert len(run(endpoint, TARGET, JOIN, ANTI_JOIN)) == differences

    results.call(work, "JOIN and anti-join", by_hand)
    for tool, variables in (("ac15", env), ("ac15, two servers", apart)):
        printed = results.command(work, tool, VERIFY, variables, status=int(differences > 0))
        assert json.loads(printed)["tables"][2]["differing"] == differences
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as config:  # keeps the password private
        config.write(
            f"[database.d]\ndriver = 'mysql'\nhost = '{endpoint.host}'\nport = {endpoint.port}\n"
            f"user = '{endpoint.user}'\npassword = '{endpoint.password}'\ndatabase = '{TARGET}'"
        )
        config.flush()
        command = [str(RELADIFF / "bin/reladiff"), "--conf", config.name, "d", "expected", "d"]
        command += [LEDGER, "--threads=2", "--stats", *(f"-c{c}" for c in list(EXPECTED)[1:])]
        printed = results.command(work, "reladiff", command, {}).splitlines()
    # It exits 0 after an error too.
    assert {f"{ROWS} rows in table A", f"{differences} rows updated"} <= set(printed), printed


def time_biz_no_checks(results: Results, server: MySQLServer) -> None:
    work = "Verify, keyed by biz_no"
    with results.timing(work, "JOIN and anti-join"):
        assert not run(server.endpoint, TARGET, BIZ_NO_JOIN, BIZ_NO_ANTI_JOIN)
    printed = results.command(work, "ac15", [*VERIFY, *BATCH_2], server.env())
    assert json.loads(printed)["tables"][-1]["rows"] == ROWS


def main() -> None:
    install_reladiff()
    with mysql_server("8.4", SERVER_OPTIONS) as server, mysql_server("8.4", SERVER_OPTIONS) as old:
        results = Results(server, old)
        for legacy_server in (server, old):
            create_legacy(legacy_server.endpoint, ROWS, USERS)
        for _ in range(ROUNDS):
            time_loads(results, server)
        map_untimed(server)
        share = journal_share(server)
        run(server.endpoint, TARGET, f"CREATE VIEW expected AS {EXPECTED_ROWS}")
        for _ in range(ROUNDS):
            time_checks(results, server, old, 0)
        spoil = f"UPDATE {LEDGER} SET amount = amount + 0.01 WHERE id % {ROWS // 100} = 17"
        run(server.endpoint, TARGET, spoil)
        for _ in range(ROUNDS):
            time_checks(results, server, old, 100)
        add_expenditures(server.endpoint, ROWS, USERS)
        map_untimed(server, *BATCH_2)
        for _ in range(ROUNDS):
            time_biz_no_checks(results, server)
    results.show()
    print(f"The journal takes {share:.0%} of the ledger's space.")


if __name__ == "__main__":
    main()
