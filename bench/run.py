"""ac15 beside hand-written SQL, a hand-written script and reladiff. Medians of three."""

import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from ledger import create_legacy, create_target, run
from ledger_sql import ANTI_JOIN, EXPECTED, EXPECTED_ROWS, JOIN, LEDGER, TARGET, UPSERT
from measure import AC15, SERVER_OPTIONS, Results

from fixture.sandbox.mysql import MySQLServer, mysql_server

ROWS, USERS, ROUNDS = 500_000, 20_000, 3
RELADIFF = Path(sys.prefix) / "reladiff"
MAP, VERIFY = [AC15, "map", "--all"], [AC15, "verify", "--all", "--json"]


def install_reladiff() -> None:
    """In an environment of its own, as it pins other versions of shared libraries."""
    if not (RELADIFF / "bin/reladiff").exists():
        venv.create(RELADIFF, with_pip=True)
        pip = [RELADIFF / "bin/pip", "install", "--quiet", "reladiff[mysql]==0.6.0"]
        subprocess.run(pip, check=True)


def time_loads(results: Results, server: MySQLServer) -> None:
    at, env = server.endpoint, server.env()
    script = [sys.executable, str(Path(__file__).with_name("script.py"))]
    create_target(at, USERS)
    for work in ("First map", "Rerun"):
        results.call(work, "INSERT … SELECT", lambda: run(at, TARGET, UPSERT))
    for tool, command in (("script", script), ("ac15", MAP)):
        create_target(at, USERS)
        for work in ("First map", "Rerun"):
            results.command(work, tool, command, env)


def journal_share(server: MySQLServer) -> float:
    """Of the ledger's size with its indexes."""
    run(server.endpoint, TARGET, f"ANALYZE TABLE ac15_journal, ac15_scopes, {LEDGER}")
    asked = "SELECT table_name, data_length + index_length FROM information_schema.tables"
    sizes = dict(run(server.endpoint, TARGET, f"{asked} WHERE table_schema = DATABASE()"))
    return (int(sizes["ac15_journal"]) + int(sizes["ac15_scopes"])) / int(sizes[LEDGER])


def time_checks(results: Results, server: MySQLServer, old: MySQLServer, differences: int) -> None:
    at, env, work = server.endpoint, server.env(), f"Verify, {differences} differences"
    apart = env | {name.replace("_DB_", "_LEGACY_"): value for name, value in old.env().items()}

    def by_hand() -> None:
        assert len(run(at, TARGET, JOIN, ANTI_JOIN)) == differences

    results.call(work, "JOIN and anti-join", by_hand)
    for tool, variables in (("ac15", env), ("ac15, two servers", apart)):
        printed = results.command(work, tool, VERIFY, variables, status=int(differences > 0))
        assert json.loads(printed)["tables"][2]["differing"] == differences
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as config:  # keeps the password private
        config.write(
            f"[database.d]\ndriver = 'mysql'\nhost = '{at.host}'\nport = {at.port}\n"
            f"user = '{at.user}'\npassword = '{at.password}'\ndatabase = '{TARGET}'"
        )
        config.flush()
        command = [str(RELADIFF / "bin/reladiff"), "--conf", config.name, "d", "expected", "d"]
        command += [LEDGER, "--threads=2", "--stats", *(f"-c{c}" for c in list(EXPECTED)[1:])]
        printed = results.command(work, "reladiff", command, {}).splitlines()
    # It exits 0 after an error too.
    assert {f"{ROWS} rows in table A", f"{differences} rows updated"} <= set(printed), printed


def main() -> None:
    install_reladiff()
    results = Results()
    with mysql_server("8.4", SERVER_OPTIONS) as server, mysql_server("8.4", SERVER_OPTIONS) as old:
        for each in (server, old):
            create_legacy(each.endpoint, ROWS, USERS)
        for _ in range(ROUNDS):
            time_loads(results, server)
        share = journal_share(server)
        run(server.endpoint, TARGET, f"CREATE VIEW expected AS {EXPECTED_ROWS}")
        for _ in range(ROUNDS):
            time_checks(results, server, old, 0)
        spoil = f"UPDATE {LEDGER} SET amount = amount + 0.01 WHERE id % {ROWS // 100} = 17"
        run(server.endpoint, TARGET, spoil)
        for _ in range(ROUNDS):
            time_checks(results, server, old, 100)
    results.show()
    print(f"The journal takes {share:.0%} of the ledger's space.")


if __name__ == "__main__":
    main()
