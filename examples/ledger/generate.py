"""Creates the database `old_ledger`, and fills it with a generated double-entry ledger.

It is seeded, so every run gives the same rows. It connects where ac15 looks for legacy.
"""

import os
import random
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

import pymysql

DATABASE = "old_ledger"
TABLES = [
    """CREATE TABLE voucher (
        id BINARY(16) PRIMARY KEY,
        booked DATETIME NOT NULL COMMENT 'Berlin local time',
        memo VARCHAR(100) NOT NULL,
        voided TINYINT NOT NULL)""",
    """CREATE TABLE posting (
        voucher_id BINARY(16) NOT NULL,
        position SMALLINT NOT NULL,
        account VARCHAR(20) NOT NULL,
        side CHAR(1) NOT NULL COMMENT 'D for debit, C for credit',
        amount DOUBLE NOT NULL COMMENT 'never rounded to the currency',
        currency CHAR(3) NOT NULL,
        voided TINYINT NOT NULL,
        PRIMARY KEY (voucher_id, position))""",
]

ZERO_DATE = "0000-00-00 00:00:00"
SALES = 200
# Legacy kept two places more than each currency has.
LEGACY_PLACES = {"USD": 4, "JPY": 2, "KWD": 5}


class Voucher(NamedTuple):
    id: bytes
    booked: str
    memo: str
    voided: bool


class Posting(NamedTuple):
    voucher_id: bytes
    position: int
    account: str
    side: str
    amount: Decimal
    currency: str
    voided: bool


class Sale(NamedTuple):
    memo: str
    booked: str
    currency: str
    net: str
    tax: str
    voided: bool = False
    deleted: bool = False  # the voucher is gone, and its postings are still there
    mistyped_tax: str | None = None  # becomes a voided posting in a voucher that is not voided


HARD_CASES = [
    Sale("Before the clocks go forward", "2025-03-30 01:59:59", "USD", "100", "19"),
    Sale("In the skipped hour", "2025-03-30 02:30:00", "USD", "1.005", "0.195"),
    Sale("After the clocks go forward", "2025-03-30 03:00:00", "JPY", "1234.5", "123.45"),
    Sale("Before the repeated hour", "2025-10-26 01:59:59", "JPY", "1004.4", "100.44"),
    Sale("In the repeated hour", "2025-10-26 02:30:00", "KWD", "12.3455", "0.61728"),
    Sale("After the repeated hour", "2025-10-26 03:00:00", "KWD", "7.0005", "0.3505"),
    Sale("Tax entered twice", "2025-06-02 09:00:00", "USD", "50", "9.5", mistyped_tax="95.005"),
    Sale("Voided, with no date", ZERO_DATE, "USD", "20.005", "3.805", voided=True),
    Sale("No date", ZERO_DATE, "USD", "10.005", "1.905"),
    Sale("No date", ZERO_DATE, "JPY", "5000", "500"),
    Sale("No date", ZERO_DATE, "KWD", "3.1234", "0.1564"),
    Sale("Deleted", "2025-07-01 12:00:00", "JPY", "800.5", "80.5", deleted=True),
    Sale("Deleted", "2025-07-02 12:00:00", "USD", "30", "5.7", deleted=True),
]


def ordinary_sales(rng: random.Random) -> Iterator[Sale]:
    for number in range(1, SALES + 1):
        currency = rng.choice(list(LEGACY_PLACES))
        opening = datetime(2025, 1, 1, 8) + timedelta(days=rng.randrange(365))
        booked = opening + timedelta(seconds=rng.randrange(10 * 3600))
        net = rng.randrange(10_000, 50_000_000)
        tax = net * 19 // 100
        places = LEGACY_PLACES[currency]
        yield Sale(
            f"Sale {number}",
            str(booked),
            currency,
            net=str(Decimal(net).scaleb(-places)),
            tax=str(Decimal(tax).scaleb(-places)),
            voided=number % 25 == 0,
        )


def ledger() -> tuple[list[Voucher], list[Posting]]:
    """Each voucher's debits equal its credits, before any rounding."""
    rng = random.Random(15)
    vouchers, postings = [], []
    for sale in [*HARD_CASES, *ordinary_sales(rng)]:
        key = UUID(int=rng.getrandbits(128), version=4).bytes
        if not sale.deleted:
            vouchers.append(Voucher(key, sale.booked, sale.memo, sale.voided))
        net, tax = Decimal(sale.net), Decimal(sale.tax)
        postings += [
            Posting(key, 1, "receivable", "D", net + tax, sale.currency, sale.voided),
            Posting(key, 2, "revenue", "C", net, sale.currency, sale.voided),
            Posting(key, 3, "tax", "C", tax, sale.currency, sale.voided),
        ]
        if sale.mistyped_tax:
            mistyped = Decimal(sale.mistyped_tax)
            postings.append(Posting(key, 4, "tax", "C", mistyped, sale.currency, voided=True))
    return vouchers, postings


def setting(name: str, default: str) -> str:
    return os.environ.get(f"AC15_LEGACY_{name}", os.environ.get(f"AC15_DB_{name}", default))


def main() -> None:
    vouchers, postings = ledger()
    connection = pymysql.connect(
        host=setting("HOST", "127.0.0.1"),
        port=int(setting("PORT", "3306")),
        user=setting("USER", "root"),
        password=setting("PASS", ""),
        sql_mode="STRICT_ALL_TABLES",  # without NO_ZERO_DATE
    )
    with connection, connection.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {DATABASE} CHARSET utf8mb4")
        connection.select_db(DATABASE)
        for table in TABLES:
            cursor.execute(table)
        cursor.executemany("INSERT INTO voucher VALUES (%s, %s, %s, %s)", vouchers)
        cursor.executemany("INSERT INTO posting VALUES (%s, %s, %s, %s, %s, %s, %s)", postings)
        connection.commit()
    print(f"Generated {len(vouchers)} vouchers and {len(postings)} postings in {DATABASE}.")


if __name__ == "__main__":
    try:
        main()
    except pymysql.MySQLError as error:
        sys.exit(f"Could not generate {DATABASE}: {error.args[-1]}")
