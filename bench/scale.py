"""Time and memory at other sizes and shapes, once each. Arguments pick the shapes."""

import sys

from ledger import add_expenditures, add_wide_requests, create_legacy, create_target, run
from ledger_sql import LEDGER, TARGET
from measure import AC15, SERVER_OPTIONS, Results

from fixture.mapping.file import BUILTIN
from fixture.sandbox.mysql import MySQLServer, mysql_server

# How legacy is filled, with how many rows and users; then the batch, a table and its money.
SHAPES = {
    "small": (None, 500_000, 100_000, "1", LEDGER, "amount"),
    "large": (None, 5_000_000, 1_000_000, "1", LEDGER, "amount"),
    "look-up": (None, 500_000, 100_000, "1", LEDGER, "amount"),
    "wide": (add_wide_requests, 10_000, 1_000, "2", "t_user_balance_request", "amount"),
    "biz_no": (add_expenditures, 50_000, 2_000, "2", "t_expenditure_log", "cost"),
    "biz_no large": (add_expenditures, 500_000, 20_000, "2", "t_expenditure_log", "cost"),
}
SHARE_IN_PAIRS = """UPDATE t_legacy_mapping even JOIN t_legacy_mapping odd
    ON odd.legacy_academic_user_id = even.legacy_academic_user_id - 1
    SET even.canonical_user_id = odd.canonical_user_id WHERE even.legacy_academic_user_id % 2 = 0"""


def time_shape(results: Results, shape: str, server: MySQLServer, old: MySQLServer) -> None:
    """Legacy is on the other server. Ids are minted, or else stored, and shared in pairs."""
    fill, rows, users, batch, table, money = SHAPES[shape]
    create_legacy(old.endpoint, 1 if fill else rows, users)
    if fill:
        fill(old.endpoint, rows, users)
    create_target(server.endpoint, users * (shape == "look-up"))
    env = server.env() | {name.replace("_DB_", "_LEGACY_"): v for name, v in old.env().items()}
    if shape == "look-up":
        run(server.endpoint, TARGET, SHARE_IN_PAIRS)
        mapping = server.folder / "look-up.toml"
        mapping.write_text(BUILTIN.read_text().replace("\nmint =", "\n# mint ="))
        env["AC15_MAPPING"] = str(mapping)

    def ac15(label: str, *arguments: str, status: int = 0) -> None:
        command = [AC15, *arguments, "--all", "--batch", batch]
        results.command(f"{shape}: {rows:,} rows, {users:,} users", label, command, env, status)

    for command in ("plan", "map", "verify", "idem", "count"):
        ac15(command, command)
    run(server.endpoint, TARGET, f"UPDATE {table} SET {money} = {money} + 0.01")
    ac15("verify, every row differs", "verify", status=1)
    run(server.endpoint, TARGET, f"UPDATE {table} SET {money} = {money} - 0.01")
    ac15("clean", "clean")
    results.await_idle()


def main() -> None:
    with mysql_server("8.4", SERVER_OPTIONS) as server, mysql_server("8.4", SERVER_OPTIONS) as old:
        results = Results(server, old)
        for shape in sys.argv[1:] or SHAPES:
            time_shape(results, shape, server, old)
    results.show(ratios=False)


if __name__ == "__main__":
    main()
