"""Ids, parents, times and writers that outlast a step. The bank has a few more tables here."""

import time

import pytest
from bank import ANY_SQL, LEGACY_SQL, MAPPING, TARGET_SQL, TOP, differences, owner, save_bank, step

from fixture.dual import DualRun

pytestmark = pytest.mark.long

MORE_LEGACY = """;
ALTER TABLE account MODIFY uid int AUTO_INCREMENT;
CREATE TABLE coupon (code char(1) PRIMARY KEY);
CREATE TABLE due (no char(32) PRIMARY KEY, day date, amount decimal(12,2), currency char(3),
  coupon char(1));
INSERT INTO coupon VALUES ('x');
INSERT INTO due VALUES (MD5(1), NULL, 1, 'USD', 'x'), (MD5(2), NULL, 1, 'USD', 'y')"""
MORE_TARGET = """
CREATE TABLE party (id char(26) PRIMARY KEY, frozen int NOT NULL DEFAULT 0);
CREATE TABLE voucher (id int AUTO_INCREMENT PRIMARY KEY, code char(1) NOT NULL UNIQUE);
CREATE TABLE bill (no char(32) PRIMARY KEY, day date, minor bigint, iso int, voucher_id int);"""
MORE_MAPPING = """
[identities.user.entity]
table = "party"
id = "id"
[currencies]
USD = 2
[tables.voucher]
from = "coupon"
key = ["code"]
generated = ["id"]
columns.code = "code"
[tables.bill]
from = "due"
key = ["no"]
columns.no = { rule = "biz_no", from = "no" }
columns.day = "day"
columns.minor = { rule = "money", from = "amount", currency = "currency" }
columns.iso = { rule = "code", from = "currency", codes.USD = 840 }
columns.voucher_id = { rule = "reference", from = "coupon", of = "voucher", unmapped = "null" }
"""
FILE = f"""{TOP}unwatched = {{ audit = "dropped", beat = "a heartbeat" }}
setup = "setup.sql"
[operations.any]{ANY_SQL}
[operations.given]
old.sql = "CALL run_all(REPLACE(:old, '?', QUOTE(:given)))"
new.sql = "CALL run_all(REPLACE(:new, '?', QUOTE(:given)))"
inputs = {{ old.choice = [""], new.choice = [""], given.choice = [""] }}
[[accept]]
operation = "any"
table = "bill"
difference = "only_new_inserted"
within = "0.01"
why = "a rounding line"
"""
RUN_ALL = LEGACY_SQL[LEGACY_SQL.index("CREATE PROCEDURE run_all") : LEGACY_SQL.index("END WHILE;")]
SETUP = f"""INSERT INTO party (id) VALUES ('HOUSE');
CREATE TABLE beat (id int PRIMARY KEY, n int);
CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DO DELETE FROM wallet;
DELIMITER //
{RUN_ALL} END WHILE//
"""
NO, ORDER = "1" * 32, "INSERT INTO orders (no, uid, price) VALUES (?, 1, 5)"
BILL = "INSERT INTO bill (no, minor, iso) VALUES ({}, {}, {})"


def given(value, old, new):
    return {"do": "given", "with": {"old": old, "new": new, "given": value}, "expect": "ok"}


def set_closed(closed):
    sql = f"SET closed = {closed} WHERE price = 10"
    return step(f"UPDATE orders {sql}", f"UPDATE purchase {sql}")


def signup(party):
    new = f"INSERT IGNORE INTO party (id) VALUES ('{party}'); "
    new += f"INSERT INTO wallet (owner, cents) VALUES ('{party}', 400)"
    return given(4, "INSERT INTO account (balance) VALUES (?)", new)


ORDERED = given(NO, ORDER, f"INSERT INTO purchase (no, owner, price) VALUES (?, {owner(1)}, 5)")
BILLED = "INSERT INTO due (no, amount, currency) SELECT no, 5, 'USD' FROM orders WHERE price = 5"
STAMPED = step(
    "UPDATE account SET touched = UTC_TIMESTAMP() WHERE uid = 1",
    f"UPDATE wallet SET touched = UTC_TIMESTAMP(3) + INTERVAL 2 HOUR WHERE owner = {owner(1)}",
)
MONTHS = """WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 120)
    SELECT MD5(UUID()), '2027-01-01' + INTERVAL i MONTH, {}, NULL FROM n"""
DROPPED = "DELETE FROM coupon", "DELETE FROM voucher"
ADDED = "INSERT INTO coupon VALUES ('y')", "INSERT INTO voucher (code) VALUES ('y')"
WRONG_VOUCHER_ID = [("bill.voucher_id", "value")]
CASES = {
    "a given number is copied": ([ORDERED, step(BILLED, BILL.format(f"'{NO}'", 500, 840))], []),
    "it is made up instead": (
        [ORDERED, step(BILLED, BILL.format("MD5(UUID())", 500, 840))],
        [("bill", "only_old_inserted"), ("bill", "only_new_inserted")],
    ),
    "it is overwritten": (
        [
            ORDERED,
            step(
                "UPDATE orders SET price = 6 WHERE price = 5",
                "UPDATE purchase SET price = 6, no = MD5(UUID()) WHERE price = 5",
            ),
        ],
        [("purchase.no", "value")],
    ),
    "a cent in a currency that has a code": ([step("", BILL.format("MD5(3)", 1, 840))], []),
    "two cents": ([step("", BILL.format("MD5(3)", 2, 840))], [("bill", "only_new_inserted")]),
    "an unknown currency": (
        [step("", BILL.format("MD5(3)", 1, 1))],
        [("bill", "only_new_inserted")],
    ),
    "a new party whose number an input equals": ([signup("NEW")], []),
    "a party that was there": (
        [signup("HOUSE")],
        [("wallet", "only_old_inserted"), ("wallet", "only_new_inserted")],
    ),
    "an entity is updated": (
        [step("", "UPDATE party SET frozen = 1 WHERE id = 'HOUSE'")],
        [("party", "only_new_updated")],
    ),
    "a row leaves and comes back": ([set_closed(1), set_closed(0)], []),
    "a copy comes back": (
        [
            set_closed(1),
            step(
                "UPDATE orders SET closed = 0 WHERE id = 7",
                "UPDATE purchase SET legacy_id = NULL WHERE closed; "
                "INSERT INTO purchase (legacy_id, no, owner, price) "
                "SELECT 7, no, owner, price FROM purchase WHERE closed",
            ),
        ],
        [
            ("purchase", "only_new_inserted"),
            ("purchase.id", "value"),
            ("purchase", "only_new_updated"),
        ],
    ),
    "a new row is written over one that has left": (
        [
            set_closed(1),
            step(
                ORDER.replace("?", "MD5(UUID())"),
                "UPDATE purchase SET closed = 0, legacy_id = NULL, no = MD5(2000), price = 5 "
                "WHERE closed",
            ),
        ],
        [("purchase", "only_new_updated"), ("purchase.id", "value")],
    ),
    "a number that was an input is used for a new one": (
        [
            given(NO, "DO ?", "DO ?"),
            step(ORDER.replace("?", "MD5(UUID())"), ORDERED["with"]["new"].replace("?", f"'{NO}'")),
        ],
        [("purchase.no", "value")],
    ),
    "a parent gets another key": (
        [
            step(
                "UPDATE coupon SET code = 'z'; UPDATE due SET coupon = 'z' WHERE coupon = 'x'",
                "UPDATE voucher SET code = 'z'",
            )
        ],
        [],
    ),
    "only the new side drops a parent": (
        [step("", f"{DROPPED[1]}; UPDATE bill SET voucher_id = NULL")],
        [("voucher", "only_new_deleted"), *WRONG_VOUCHER_ID],
    ),
    "a parent is deleted, and its child is updated": (
        [step(DROPPED[0], f"{DROPPED[1]}; UPDATE bill SET voucher_id = NULL")],
        [],
    ),
    "its child is not updated": ([step(*DROPPED)], WRONG_VOUCHER_ID),
    "a parent is inserted, and its child is not updated": ([step(*ADDED)], WRONG_VOUCHER_ID),
    "rows that differ only in a date": (
        [
            step(
                f"INSERT INTO due {MONTHS.format('10, 0x555344')}",
                f"INSERT INTO bill {MONTHS.format('1000, 840')}",
            )
        ],
        [],
    ),
    "a slow step forgets a timestamp": (
        [STAMPED, step("", "", wait=1), step(STAMPED["with"]["old"], "DO SLEEP(2)")],
        [("wallet.touched", "value")],
    ),
}


@pytest.fixture(scope="module")
def folder(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bank")
    schemas = LEGACY_SQL + MORE_LEGACY, TARGET_SQL + MORE_TARGET
    save_bank(server, folder, *schemas, MAPPING + MORE_MAPPING).connection.close()
    return folder


def dual_run(folder, text):
    (folder / "setup.sql").write_text(SETUP)
    (folder / "dual.toml").write_text(text)
    return DualRun(folder / "dual.toml")


def test_a_step_is_compared_with_the_ids_rows_and_times_of_earlier_steps(folder, subtests):
    with dual_run(folder, FILE) as dual:
        for name, (steps, expected) in CASES.items():
            with subtests.test(name):
                report = dual.play(steps)
                assert (differences(report), report.steps) == (expected, len(steps))
    assert "the new side's event nightly never runs" in report.warnings[0].message


LATE = """
import asyncio, os, sys, threading, time
from contextlib import suppress

from new import run_all

tasks = []


async def in_a_task(old, new):
    tasks.append(asyncio.get_running_loop().call_later(0.1, run_all, new))


def beat():
    while True:
        with suppress(Exception):
            run_all("INSERT INTO beat VALUES (1, 1) ON DUPLICATE KEY UPDATE n = n + 1")


if __name__ != "__main__":
    run_all(open("at_start.sql").read())
    threading.Thread(target=beat, daemon=True).start()
elif not os.fork():
    time.sleep(0.1)
    run_all(sys.argv[1])
"""
LATE_OPERATIONS = "".join(
    f"""[operations.{name}]
    old.sql = "CALL run_all(:old)"
    new.{how}
    inputs = {{ old.choice = [""], new.choice = [""] }}\n"""
    for name, how in (
        ("task", 'python = "late.py:in_a_task"'),
        ("child", 'command = "python late.py :new"'),
    )
)


def test_settle_waits_for_late_writes_and_a_restart_reloads_the_new_code(folder, monkeypatch):
    pauses, sleep = [], time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: pauses.append(seconds) or sleep(seconds))
    (folder / "late.py").write_text(LATE)
    (folder / "at_start.sql").write_text("")
    old, new = (f"UPDATE {table} SET debt = 1" for table in ("account", "wallet"))
    stealing = (
        "CREATE TRIGGER IF NOT EXISTS t BEFORE UPDATE ON wallet FOR EACH ROW SET NEW.debt = 2"
    )
    with dual_run(folder, f"settle = 1\n{FILE}{LATE_OPERATIONS}") as dual:
        for kind in ("task", "child"):
            assert dual.play([step(old, new, do=kind)]).findings == ()
        assert pauses.count(1) == 1  # for the task. A command waits by itself, and only once.
        (folder / "at_start.sql").write_text(stealing)
        dual.restart()
        assert not dual.play([step(old, new)]).passed
        (folder / "at_start.sql").write_text("")
        dual.restart()
        assert dual.play([step(old, new)]).passed
