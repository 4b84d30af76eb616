"""Times ac15 against hand-written SQL, a hand-written script and reladiff, three times each."""

import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from ledger import add_expenditures, create_legacy, create_target, ordinary_env, run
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
    """Only ac15 has to mint the identities. The others find them stored."""
    endpoint, env = server.endpoint, ordinary_env(server, server)
    create_target(endpoint, USERS)
    for work in ("First map", "Rerun"):
        results.call(work, "INSERT … SELECT", lambda: run(endpoint, TARGET, UPSERT))

    create_target(endpoint)
    for work in ("First map", "Rerun"):
        results.command(work, "ac15", MAP, env)
    for work in ("Rerun with --prune", "Clean"):
        results.as_baseline(work, "First map", "ac15")
    results.command("Rerun with --prune", "ac15", [*MAP, "--prune"], env)
    with results.timing("Clean", "ac15, until the server has purged"):
        results.command("Clean", "ac15", CLEAN, env)
        results.await_idle()
    assert not run(endpoint, TARGET, f"SELECT 1 FROM {LEDGER} LIMIT 1")

    create_target(endpoint, USERS)
    script = [sys.executable, str(Path(__file__).with_name("script.py"))]
    results.command("First map", "script", script, env)


def map_untimed(server: MySQLServer, *flags: str) -> None:
    create_target(server.endpoint)
    Results().command("Set-up", "ac15", [*MAP, *flags], ordinary_env(server, server))


def journal_share(server: MySQLServer) -> float:
    """The journal's size as a share of the ledger's, both with their indexes."""
    run(server.endpoint, TARGET, f"ANALYZE TABLE ac15_journal, ac15_scopes, {LEDGER}")
    asked = "SELECT table_name, data_length + index_length FROM information_schema.tables"
    sizes = dict(run(server.endpoint, TARGET, f"{asked} WHERE table_schema = DATABASE()"))
    return (int(sizes["ac15_journal"]) + int(sizes["ac15_scopes"])) / int(sizes[LEDGER])


def time_checks(results: Results, server: MySQLServer, old: MySQLServer, differences: int) -> None:
    endpoint, work = server.endpoint, f"Verify, {differences} differences"

    def by_hand() -> None:
        assert len(run(endpoint, TARGET, JOIN, ANTI_JOIN)) == differences

    results.call(work, "JOIN and anti-join", by_hand)
    for tool, legacy in (("ac15", server), ("ac15, two servers", old)):
        env = ordinary_env(server, legacy)
        printed = results.command(work, tool, VERIFY, env, status=int(differences > 0))
        assert json.loads(printed)["tables"][2]["differing"] == differences


def time_reladiff(results: Results, server: MySQLServer) -> None:
    endpoint, work = server.endpoint, "Verify, 0 differences"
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
    assert {f"{ROWS} rows in table A", "0 rows updated"} <= set(printed), printed


def time_biz_no_checks(results: Results, server: MySQLServer) -> None:
    work = "Verify, keyed by biz_no"
    with results.timing(work, "JOIN and anti-join"):
        assert not run(server.endpoint, TARGET, BIZ_NO_JOIN, BIZ_NO_ANTI_JOIN)
    printed = results.command(work, "ac15", [*VERIFY, *BATCH_2], ordinary_env(server, server))
    assert json.loads(printed)["tables"][-1]["rows"] == ROWS


def main() -> None:
    install_reladiff()
    with mysql_server("8.4", SERVER_OPTIONS) as server, mysql_server("8.4", SERVER_OPTIONS) as old:
        results = Results(server, old)
        for legacy_server in (server, old):
            create_legacy(legacy_server.endpoint, ROWS, USERS, has_gaps=True)
        for _ in range(ROUNDS):
            time_loads(results, server)
        map_untimed(server)
        share = journal_share(server)
        run(server.endpoint, TARGET, f"CREATE VIEW expected AS {EXPECTED_ROWS}")
        for _ in range(ROUNDS):
            time_checks(results, server, old, 0)
            time_reladiff(results, server)
        spoil = f"UPDATE {LEDGER} SET amount = amount + 0.01 WHERE id % 4000 = 17 LIMIT 100"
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
