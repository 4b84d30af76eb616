"""Whatever is done to either side, the verdict is PASS only if the test's own SQL agrees."""

import hashlib
import random
import threading
from contextlib import suppress
from itertools import count

import pytest
from following import following, small_batches, with_shop
from sites import LEGACY, REFUSED
from ulid import ULID

from fixture import Migration

pytestmark = pytest.mark.engines

A, B, C = (f"REPEAT('{letter}', 32)" for letter in "abc")
IN_LEGACY = [
    "UPDATE account SET balance = balance + 0.01 WHERE uid = 1",
    "UPDATE account SET balance = balance + IF(uid = 1, 5, -5) WHERE uid < 3",
    "UPDATE account SET uid = uid + {n} WHERE uid = 2",
    "INSERT INTO account VALUES ({n}, 0)",
    "DELETE FROM account WHERE uid = 2",
    "UPDATE share SET campus = {n} WHERE id = 1",
    "UPDATE share SET uid = 3 - uid WHERE uid < 3",
    "UPDATE share SET id = {n} WHERE id = 2",
    "UPDATE share SET closed = 1 WHERE id = 2",
    "UPDATE share SET amount = NULL WHERE id = 1",
    f"UPDATE orders SET uid = {{n}} WHERE no = {A}",
    "UPDATE orders SET price = IF(price = '10.00', '20.00', '10.00')",
    f"UPDATE orders SET no = {C} WHERE no = {B}; UPDATE line SET no = {C} WHERE no = {B}",
    f"UPDATE line SET no = {A} WHERE id = 3",
    "UPDATE line SET id = {n} WHERE id = 1",
    "UPDATE line SET price = 10 - price WHERE id < 3",
    f"DELETE FROM line WHERE id = 2; INSERT INTO line VALUES ({{n}}, {A}, 6)",
]
IN_TARGET = [
    "UPDATE wallet SET cents = cents - 1 LIMIT 1",
    "UPDATE wallet SET cents = 15013 - cents",
    "UPDATE wallet SET owner = LOWER(owner) LIMIT 1",
    "DELETE FROM wallet LIMIT 1",
    "DELETE FROM wallet",
    "INSERT INTO wallet VALUES ('{n}', 0)",
    "UPDATE stake SET campus = {n} LIMIT 1",
    "UPDATE stake SET amount = 11 - amount",
    "UPDATE purchase SET owner = (SELECT MAX(new) FROM ids)",
    "UPDATE purchase SET no = UPPER(no) LIMIT 1",
    "UPDATE purchase SET id = id + {n} LIMIT 1",
    "UPDATE item SET purchase_id = 3 - purchase_id WHERE purchase_id < 3",
    "UPDATE item SET purchase_id = NULL LIMIT 1",
    "UPDATE item SET id = {n} LIMIT 1",
    "UPDATE item SET price = price + IF(id = 1, 1, -1) WHERE id < 3",
    "UPDATE ids SET new = CONCAT(LEFT(new, 23), '{n}') WHERE old = 1",
    "UPDATE ids SET new = '01ARZ3NDEKTSV4RRFFQ69G5{n}' WHERE old = 2",
    "UPDATE ids SET new = (SELECT new FROM (SELECT DISTINCT new FROM ids WHERE old = 2) b) "
    "WHERE old = 1",
    "UPDATE ids SET old = old + 2; UPDATE ids SET old = 5 - old WHERE old < 5",
    "DELETE FROM ids WHERE old = 1",
]
# Each side's rows in legacy's terms. An amount is in cents, rounded half away from zero.
CENTS = "CAST(ROUND(CAST({} AS DECIMAL(20,3)) * 100) AS SIGNED)"
PAIRS = {
    f"SELECT uid, {CENTS.format('balance')} FROM account": "SELECT owner, cents FROM wallet",
    f"SELECT uid, campus, {CENTS.format('amount')} FROM share WHERE closed = 0": (
        f"SELECT owner, campus, {CENTS.format('amount')} FROM stake"
    ),
    f"SELECT uid, no, {CENTS.format('price')} FROM orders": (
        f"SELECT owner, no, {CENTS.format('price')} FROM purchase"
    ),
    f"SELECT NULL, id, no, {CENTS.format('price')} FROM line": (
        f"SELECT NULL, i.id, no, {CENTS.format('i.price')} "
        "FROM item i LEFT JOIN purchase p ON p.id = purchase_id"
    ),
}


def minted(uid):
    entropy = hashlib.sha256(f"shop:{uid}".encode()).digest()[:10]
    return str(ULID.from_bytes((1767225600000).to_bytes(6) + entropy))


def target_is_right(shop):
    ids = dict(shop.target("SELECT old, new FROM ids"))
    for of_legacy, of_target in PAIRS.items():
        rows = shop.legacy(of_legacy)
        if any(uid and ids.get(uid) != minted(uid) for uid, *_ in rows):
            return False
        expected = [(uid and minted(uid), *rest) for uid, *rest in rows]
        if sorted(expected, key=repr) != sorted(shop.target(of_target), key=repr):
            return False
    return True


def tampered(shop, seed):
    """Returns whether only legacy was changed."""
    chance, sides = random.Random(seed), set()

    def tamper():
        side, changes = chance.choices(
            [(shop.legacy, IN_LEGACY), (shop.target, IN_TARGET)], [3, 2]
        )[0]
        sides.add(side)
        side(f"SET foreign_key_checks = 0, sql_log_bin = {chance.randint(0, 1)}")
        with suppress(*REFUSED):
            side(chance.choice(changes).format(n=chance.randint(100, 250)))

    with following(with_shop(shop), jobs=2, max_prune=100) as after:
        for _ in range(chance.randint(0, 2)):
            tamper()
            after()
    for _ in range(chance.randint(1, 2)):
        tamper()
    return sides == {shop.legacy}


def trials(usual, many):
    return [
        pytest.param(seed, marks=() if seed in usual else pytest.mark.sweep) for seed in range(many)
    ]


@pytest.fixture
def logged(logged, monkeypatch, seed):
    """In half the trials `follow` has time to verify again, and in half it uses its workers."""
    if seed % 4 in (1, 2):
        small_batches(monkeypatch.setattr, 1)
    monkeypatch.setattr("fixture.follow.follower.BUSY_SECONDS", 99 * (seed % 2))
    monkeypatch.setattr("fixture.follow.recheck.TIME_SHARE", 1_000)
    return logged


def has_no_orphan_lines(shop):
    return not shop.legacy("SELECT 1 FROM line WHERE no NOT IN (SELECT no FROM orders)")


@pytest.mark.parametrize("seed", trials([0, 1, 2, 3, 125], 200))
def test_a_pass_means_that_the_target_is_right(logged, seed):
    only_legacy = tampered(logged, seed)
    outcome = logged.run("follow", "--final", "--max-prune", 100)
    assert outcome.code in (0, 1), outcome.err
    assert outcome.code == 1 or target_is_right(logged)
    assert outcome.code == 0 or not (only_legacy and has_no_orphan_lines(logged)), outcome.out


@pytest.mark.parametrize("seed", trials([0, 1], 100))
def test_switching_early_verifies_the_target_as_it_was_at_ready(logged, seed):
    tampered(logged, 1_000 + seed)
    stop, was_right, new_system = threading.Event(), [], logged.connect_to_target()
    new_system("SET foreign_key_checks = 0")
    chance = random.Random(seed)

    def write(times):
        for _ in times:
            with suppress(*REFUSED):
                new_system(chance.choice(IN_TARGET).format(n=chance.randint(100, 250)))
            if stop.wait(0.005):
                return

    writer = threading.Thread(target=write, args=[count()])

    def start_new_system():
        was_right.append(target_is_right(logged))
        write(range(5))
        writer.start()

    try:
        migration = Migration(logged.folder / "mapping.toml")
        report = migration.follow_final(max_prune=100, switch_early=True, on_ready=start_new_system)
    finally:
        stop.set()
        if was_right:
            writer.join()
        new_system.close()
    assert (report.passed, report.sealed) == (was_right == [True], bool(was_right)), report.findings
    assert report.legacy.database == LEGACY
