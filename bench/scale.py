"""Time and memory at other sizes and shapes, once each. Arguments pick the shapes."""

import sys

from ledger import add_expenditures, create_legacy, create_target, run
from ledger_sql import LEDGER, TARGET
from measure import AC15, SERVER_OPTIONS, Results

from fixture.sandbox.mysql import MySQLServer, mysql_server

# Rows, users, and how often a remark of about 20 characters is repeated.
SHAPES = {
    "small": (500_000, 20_000, 1),
    "large": (5_000_000, 1_000_000, 1),
    "wide": (10_000, 1_000, 2_500),
    "biz_no": (200_000, 20_000, 1),
}


def time_shape(results: Results, shape: str, server: MySQLServer, old: MySQLServer) -> None:
    """Legacy is on the other server, and every identity has to be minted."""
    rows, users, repeats = SHAPES[shape]
    batch, table, money = ("2", "t_expenditure_log", "cost")
    if shape == "biz_no":
        create_legacy(old.endpoint, 1, users)
        add_expenditures(old.endpoint, rows, users)
    else:
        batch, table, money = "1", LEDGER, "amount"
        create_legacy(old.endpoint, rows, users, repeats)
    create_target(server.endpoint, 0)
    env = server.env() | {name.replace("_DB_", "_LEGACY_"): v for name, v in old.env().items()}

    def ac15(label: str, *arguments: str, status: int = 0) -> None:
        command = [AC15, *arguments, "--all", "--batch", batch]
        results.command(f"{shape}: {rows:,} rows, {users:,} users", label, command, env, status)

    ac15("map", "map")
    ac15("verify", "verify")
    run(server.endpoint, TARGET, f"UPDATE {table} SET {money} = {money} + 0.01")
    ac15("verify, every row differs", "verify", status=1)
    run(server.endpoint, TARGET, f"UPDATE {table} SET {money} = {money} - 0.01")
    ac15("clean", "clean")


def main() -> None:
    results = Results()
    with mysql_server("8.4", SERVER_OPTIONS) as server, mysql_server("8.4", SERVER_OPTIONS) as old:
        for shape in sys.argv[1:] or SHAPES:
            time_shape(results, shape, server, old)
    results.show()


if __name__ == "__main__":
    main()
