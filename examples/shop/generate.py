"""Creates the database `shop` with generated orders. Every run gives the same rows."""

import random
import sys
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

import pymysql

from fixture import Settings

DATABASE = "shop"
TABLES = {
    "users": "id INT PRIMARY KEY, email VARCHAR(80) NOT NULL, password_hash CHAR(8) NOT NULL",
    "posts": """id INT AUTO_INCREMENT PRIMARY KEY, type VARCHAR(20) NOT NULL,
        posted DATETIME NOT NULL, posted_gmt DATETIME NOT NULL""",
    "postmeta": """meta_id INT AUTO_INCREMENT PRIMARY KEY, post_id INT NOT NULL,
        meta_key VARCHAR(100) NOT NULL, meta_value LONGTEXT, KEY (post_id)""",
    "items": """id INT AUTO_INCREMENT PRIMARY KEY, order_id INT NOT NULL,
        price DECIMAL(12,4) NOT NULL, cancelled BOOL NOT NULL, KEY (order_id)""",
    "payouts": """id INT AUTO_INCREMENT PRIMARY KEY, paid DATETIME NOT NULL,
        currency CHAR(3) NOT NULL, amount DECIMAL(12,4) NOT NULL""",
}
PLACES = {"EUR": 2, "JPY": 0, "KWD": 3}
FIRST_NAMES, LAST_NAMES = ["Ida", "Olaf", "Zoë", "Ken"], ["Berg", "Sato", "O'Neil", None]
ORDERS, PRODUCTS, USERS = 120, 10, 20
WITH_TWO_TOTALS, DELETED_ORDER = 7, 999

Rows = dict[str, list[tuple[Any, ...]]]  # by table, without any AUTO_INCREMENT but that of posts


def in_german(amount: Decimal) -> str:
    return f"{amount:,}".translate(str.maketrans(",.", ".,"))


def shop() -> Rows:
    rng = random.Random(15)
    rows: Rows = {table: [] for table in TABLES}
    rows["users"] = [(n, f"user{n}@example.org", f"{n:08x}") for n in range(1, USERS + 1)]
    for order in range(1, ORDERS + 1):
        local = datetime(2025, 1, 1, 9) + timedelta(days=order // 2, minutes=order)
        # The shop leaves the UTC time of an unpaid order at zero. These are all in winter.
        utc = "0000-00-00 00:00:00" if order % 9 == 0 else str(local - timedelta(hours=1))
        rows["posts"].append((order, "order", local, utc))
        currency = rng.choice(list(PLACES))
        lines = [
            (order, Decimal(rng.randrange(1, 9_000_000) * 5).scaleb(-4), rng.random() < 0.1)
            for _ in range(rng.randrange(4))
        ]
        total = sum((price for _, price, cancelled in lines if not cancelled), Decimal())
        meta = {
            "_total": in_german(round(total, PLACES[currency])),
            "_currency": currency,
            "_customer": str(rng.randrange(USERS + 1)),  # 0 is a guest
            "_first_name": rng.choice(FIRST_NAMES),
            "_last_name": rng.choice(LAST_NAMES),
            "_browser": "Mozilla/5.0",
        }
        rows["items"] += lines
        rows["postmeta"] += ((order, key, value) for key, value in meta.items() if value)
        rows["payouts"].append((local, currency, total))
    for product in range(ORDERS + 1, ORDERS + PRODUCTS + 1):
        rows["posts"].append((product, "product", "2024-12-01", "2024-12-01"))
        rows["postmeta"].append((product, "_stock", str(rng.randrange(50))))
    rows["postmeta"] += [
        (WITH_TWO_TOTALS, "_total", "99,00"),
        (DELETED_ORDER, "_total", "700,00"),
        (DELETED_ORDER, "_currency", "EUR"),
    ]
    return rows


def main() -> None:
    server = Settings.from_env().legacy
    connection = pymysql.connect(
        host=server.host,
        port=server.port,
        user=server.user,
        password=server.password,
        sql_mode="STRICT_ALL_TABLES",  # without NO_ZERO_DATE
    )
    with connection, connection.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {DATABASE} CHARSET utf8mb4")
        connection.select_db(DATABASE)
        for table, rows in shop().items():
            cursor.execute(f"CREATE TABLE {table} ({TABLES[table]})")
            values = [] if table in ("users", "posts") else ["NULL"]
            values += ["%s"] * len(rows[0])
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(values)})", rows)
        connection.commit()
    print(f"Generated {ORDERS} orders in {DATABASE}.")


if __name__ == "__main__":
    try:
        main()
    except pymysql.MySQLError as error:
        sys.exit(f"Could not generate {DATABASE}: {error.args[-1]}")
