"""Times declared joins against hand-written SQL. With a number of orders, runs ac15 alone, once."""

import json
import sys

from ledger import numbers, run
from measure import AC15, SERVER_OPTIONS, Results

from fixture.sandbox.mysql import MySQLServer, mysql_server

ORDERS, USERS, ROUNDS = 200_000, 20_000, 3
LEGACY, TARGET = "old_shop", "new_shop"
# The SQL for each name's value in order n. The mapping reads the first six.
META = {
    "_total": "CAST(CRC32(n) % 400000 / 100 AS DECIMAL(9,2))",
    "_currency": "ELT(1 + n % 3, 'EUR', 'USD', 'CHF')",
    "_customer": f"1 + CRC32(-n) % {USERS}",
    "_first_name": "CONCAT('Zoë ', n % 977)",
    "_last_name": "CONCAT('Berg ', n % 7919)",
    "_city": "CONCAT('Malmö ', n % 211)",
    **{f"_other_{number}": f"MD5(n + {number})" for number in range(9)},
}
MAPPING = f"""format = 1
databases = {{ legacy = "{LEGACY}", target = "{TARGET}" }}
[tables.orders]
from = "posts"
key = "id"
join.meta = {{ table = "meta", on = {{ post_id = "id" }}, name = "name", value = "value" }}
join.buyer = {{ table = "users", on = {{ id = "meta._customer" }} }}
join.lines = {{ table = "items", on = {{ order_id = "id" }}, many = true }}
[tables.orders.columns]
id = "id"
placed_at = "posted"
email = "buyer.email"
first_name = "meta._first_name"
last_name = "meta._last_name"
city = "meta._city"
currency = "meta._currency"
total_cents = {{ rule = "money", from = "meta._total", scale = 2 }}
line_count = {{ rule = "integer", from = "lines.id", aggregate = "count" }}
lines_cents = {{ rule = "money", from = "lines.price", aggregate = "sum", scale = 2 }}
"""
# By target column: its type, and its value in hand-written SQL.
COLUMNS = {
    "id": ("INT PRIMARY KEY", "p.id"),
    "placed_at": ("DATETIME", "p.posted"),
    "email": ("VARCHAR(80)", "u.email"),
    "first_name": ("VARCHAR(80)", "_first_name.value"),
    "last_name": ("VARCHAR(80)", "_last_name.value"),
    "city": ("VARCHAR(80)", "_city.value"),
    "currency": ("CHAR(3)", "_currency.value"),
    "total_cents": ("BIGINT", "ROUND(CAST(_total.value AS DECIMAL(30,10)) * 100)"),
    "line_count": ("INT", "l.line_count"),
    "lines_cents": ("BIGINT", "ROUND(l.price * 100)"),
}
READ = list(META)[:6]
# Two ways to pivot by hand: the FROM clause, and what stands for a name's value. The second reads
# each row only once, but takes the highest text where a name stands twice.
PIVOTS = {
    "a join for each name": (
        " ".join(
            f"LEFT JOIN {LEGACY}.meta {name} ON {name}.post_id = p.id AND {name}.name = '{name}'"
            for name in READ
        ),
        ".value",
    ),
    "MAX(IF())": (
        "LEFT JOIN LATERAL (SELECT "
        + ", ".join(f"MAX(IF(name = '{name}', value, NULL)) AS {name}" for name in READ)
        + f" FROM {LEGACY}.meta WHERE post_id = p.id) m ON TRUE",
        "",
    ),
}


def by_hand(pivot: str) -> tuple[str, list[str]]:
    """The statement that maps, and the queries that find differences."""
    named_rows, value = PIVOTS[pivot]
    joined = f"""{LEGACY}.posts p {named_rows} LEFT JOIN {LEGACY}.users u ON u.id = _customer.value
        LEFT JOIN LATERAL (SELECT COUNT(id) AS line_count, SUM(price) AS price
            FROM {LEGACY}.items WHERE order_id = p.id) l ON TRUE"""
    is_same = " AND ".join(
        f"BINARY o.{column} <=> BINARY {sql}" if "CHAR" in kind else f"o.{column} <=> {sql}"
        for column, (kind, sql) in COLUMNS.items()
    )
    statements = (
        f"INSERT INTO orders SELECT {', '.join(sql for _, sql in COLUMNS.values())} FROM {joined}",
        f"SELECT p.id FROM {joined} LEFT JOIN orders o ON o.id = p.id WHERE NOT ({is_same})",
        f"SELECT o.id FROM orders o LEFT JOIN {LEGACY}.posts p ON p.id = o.id WHERE p.id IS NULL",
    )
    insert, *differences = (sql.replace(".value", value) for sql in statements)
    return insert, differences


def create_legacy(server: MySQLServer, orders: int) -> None:
    """An order's rows lie together, and have the one index that such a shop gives them."""
    names = " UNION ALL ".join(f"SELECT {k} k, '{name}' name" for k, name in enumerate(META, 1))
    run(server.endpoint, None, f"CREATE DATABASE {LEGACY}")
    run(
        server.endpoint,
        LEGACY,
        "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(80))",
        "CREATE TABLE posts (id INT PRIMARY KEY, posted DATETIME)",
        """CREATE TABLE meta (meta_id BIGINT PRIMARY KEY, post_id INT NOT NULL, name VARCHAR(255),
            value LONGTEXT, KEY (post_id))""",
        """CREATE TABLE items (id INT PRIMARY KEY, order_id INT, price DECIMAL(12,4),
            KEY (order_id))""",
        f"INSERT INTO users SELECT n, CONCAT('user', n, '@example.org') FROM {numbers(USERS)}",
        f"INSERT INTO posts SELECT n, '2020-01-01' + INTERVAL n MINUTE FROM {numbers(orders)}",
        f"""INSERT INTO meta SELECT n * 15 + k, n, name, ELT(k, {", ".join(META.values())})
            FROM (SELECT id AS n FROM posts) p, ({names}) names ORDER BY 1""",
        f"""INSERT INTO items SELECT n, 1 + (n - 1) DIV 3, CRC32(n) % 9000000 / 10000
            FROM {numbers(orders * 3)}""",
        "ANALYZE TABLE users, posts, meta, items",
    )


def create_target(server: MySQLServer) -> None:
    columns = ", ".join(f"{column} {kind}" for column, (kind, _) in COLUMNS.items())
    run(server.endpoint, None, f"DROP DATABASE IF EXISTS {TARGET}", f"CREATE DATABASE {TARGET}")
    run(server.endpoint, TARGET, f"CREATE TABLE orders ({columns})")


def time_round(results: Results, server: MySQLServer, orders: int, has_baseline: bool) -> None:
    mapping = server.folder / "mapping.toml"
    mapping.write_text(MAPPING)
    env = server.env() | {"AC15_MAPPING": str(mapping)}
    pivots = {pivot: by_hand(pivot) for pivot in PIVOTS if has_baseline}
    for pivot, (insert, _) in pivots.items():
        create_target(server)
        with results.timing("First map", f"INSERT … SELECT, {pivot}"):
            run(server.endpoint, TARGET, insert)
    create_target(server)
    results.command("First map", "ac15", [AC15, "map", "--all"], env)
    for pivot, (_, differences) in pivots.items():
        with results.timing("Verify", f"JOIN and anti-join, {pivot}"):
            assert not run(server.endpoint, TARGET, *differences)
    printed = results.command("Verify", "ac15", [AC15, "verify", "--all", "--json"], env)
    assert json.loads(printed)["tables"][0]["rows"] == orders


def main() -> None:
    has_baseline = len(sys.argv) == 1
    orders = ORDERS if has_baseline else int(sys.argv[1])
    with mysql_server("8.4", SERVER_OPTIONS) as server:
        results = Results(server)
        create_legacy(server, orders)
        for _ in range(ROUNDS if has_baseline else 1):
            time_round(results, server, orders, has_baseline)
    results.show(ratios=has_baseline)


if __name__ == "__main__":
    main()
