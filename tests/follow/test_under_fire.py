"""`follow` as a process, while legacy is written at random and things are killed."""

import json
import random
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pymysql
import pytest
from following import all_verifies, logging_server, with_shop
from manual_pages import assert_shows, blocks, run_as_shown
from sites import LEGACY, Database

RUNBOOK = Path(__file__).parents[2] / "docs/cut-over.md"
WITH_SMALL_BATCHES = f"""import runpy, sys, unittest.mock
sys.path.append({str(Path(__file__).parent)!r})
from following import small_batches
small_batches(lambda name, value: unittest.mock.patch(name, value).start(), 10)
runpy.run_module("fixture.cli", run_name="__main__")"""


def transaction(chance):
    uid, other, n = chance.randint(1, 300), chance.randint(1, 300), chance.randint(1, 3000)
    no, new_no = (f"MD5({chance.randint(1, 500)})" for _ in range(2))
    amount = f"{chance.randint(-99_999, 999_999) / 1000:.3f}"
    return chance.choice(
        [
            [f"INSERT INTO account VALUES ({uid}, {amount})"],
            [f"UPDATE account SET balance = {amount} WHERE uid IN ({uid}, {other}, 1)"],
            [f"UPDATE account SET uid = {other} WHERE uid = {uid}"],
            [f"DELETE FROM account WHERE uid = {uid}"],
            [f"REPLACE INTO share VALUES ({n}, {uid % 20}, {other % 256}, {amount}, 0)"],
            [f"UPDATE share SET campus = {other % 256} WHERE id >= {n} LIMIT 1"],
            [f"UPDATE share SET id = {n} WHERE uid = {uid % 20} LIMIT 1"],
            [f"UPDATE share SET closed = 1 - closed WHERE id >= {n} LIMIT 3"],
            [f"DELETE FROM share WHERE id >= {n} LIMIT 1"],
            [
                f"INSERT INTO orders VALUES ({no}, {uid}, '{amount}')",
                f"INSERT INTO line VALUES (NULL, {no}, {amount}), (NULL, {no}, 1)",
            ],
            [
                f"UPDATE orders SET no = {new_no} WHERE no = {no}",
                f"UPDATE line SET no = {new_no} WHERE no = {no}",
            ],
            [f"UPDATE orders SET uid = {uid}, price = '{amount}' WHERE no = {no}"],
            [f"DELETE FROM orders WHERE no = {no}", f"DELETE FROM line WHERE no = {no}"],
        ]
    )


@contextmanager
def written_at_random(site, seed, database=LEGACY, transaction=transaction):
    stop, committed = threading.Event(), []

    def write():
        chance, legacy = random.Random(seed), Database(site.legacy_server.endpoint)
        with legacy.connection:
            legacy(f"USE {database}")
            while not stop.wait(0.003):
                statements = [
                    sql for _ in range(chance.randint(1, 3)) for sql in transaction(chance)
                ]
                end = chance.choices(["COMMIT", "ROLLBACK"], [9, 1])[0]
                try:
                    legacy("; ".join(["BEGIN", *statements, end]))
                    committed.append(end)
                except pymysql.IntegrityError:
                    legacy("ROLLBACK")
        committed.append("to the end")

    thread = threading.Thread(target=write)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    assert committed[-1] == "to the end" and "COMMIT" in committed


@contextmanager
def running(*arguments, program=("-m", "fixture.cli")):
    with subprocess.Popen(
        [sys.executable, *program, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def next_round(process):
    return json.loads(process.stdout.readline() or process.stderr.read())


def killed_ten_times(site, seed, *flags, **how):
    chance, rounds = random.Random(seed), []
    with written_at_random(with_shop(site), seed):
        for kill in range(10):
            with running("follow", "--json", *flags, **how) as process:
                rounds += [next_round(process) for _ in range(chance.randint(0, 2) if kill else 0)]
                time.sleep(chance.uniform(0, 0.8))
                assert process.poll() is None, process.stderr.read()
    assert all(round_["position"] for round_ in rounds)
    assert sum(round_["pruned"] for round_ in rounds) > 0
    assert all_verifies(site)["last_round"]["whole_passes"] == []


@pytest.mark.long
def test_ten_kills_lose_no_row(logged):
    killed_ten_times(logged, 1)


@pytest.mark.long
@pytest.mark.parametrize("seed", [5, *(pytest.param(n, marks=pytest.mark.sweep) for n in (6, 7))])
def test_ten_kills_lose_no_row_with_batches_in_parallel(logged, seed):
    killed_ten_times(logged, seed, "--jobs", "3", program=("-c", WITH_SMALL_BATCHES))


@pytest.mark.sweep
@pytest.mark.parametrize("seed", [2, 3, 4])
def test_ten_kills_lose_no_row_across_two_servers(make_site, server, logging, seed):
    killed_ten_times(make_site(server, logging), seed)


def shop_transaction(chance):
    """A write to any table of examples/shop. It changes no row that is set aside, and adds none."""
    order, other, user = chance.randint(8, 130), chance.randint(8, 120), chance.randint(1, 25)
    n, cents, day = chance.randint(13, 200), chance.randint(0, 99), chance.randint(1, 150)
    currency, price = chance.choice(["EUR", "JPY", "KWD"]), f"{n}.{cents:02}5"
    of_customer = f"meta_key = '_customer' AND post_id = {order}"
    change = "UPDATE postmeta SET meta_value = '{}' WHERE meta_key = '{}' AND post_id = {}".format
    paid = f"'2025-01-01' + INTERVAL {day} DAY"
    return chance.choice(
        [
            [
                f"INSERT INTO posts VALUES (1000 + {n}, 'order', {paid}, {paid})",
                f"INSERT INTO postmeta VALUES (NULL, 1000 + {n}, '_total', '{n},{cents}'), "
                f"(NULL, 1000 + {n}, '_currency', '{currency}')",
                f"INSERT INTO items VALUES (NULL, 1000 + {n}, {price}, 0)",
            ],
            [
                f"DELETE FROM {table} WHERE {column} = 1000 + {n}"
                for table, column in (
                    ("posts", "id"),
                    ("postmeta", "post_id"),
                    ("items", "order_id"),
                )
            ],
            [
                f"UPDATE posts SET type = IF({cents} < 50, 'draft', 'order') WHERE id = {1000 + n}",
                f"DELETE FROM items WHERE order_id = 1000 + {n}",
            ],
            [f"UPDATE posts SET posted_gmt = {paid} WHERE id = {order}"],
            [change(f"1.{n:03},{cents}", "_total", order)],
            [change(currency, "_currency", order)],
            [change(user, "_customer", order)],
            [change(n, "_stock", order)],
            [f"DELETE FROM postmeta WHERE post_id = {order} AND meta_key = '_last_name'"],
            [f"UPDATE postmeta SET meta_key = '_was' WHERE {of_customer}"],
            [
                f"DELETE FROM postmeta WHERE meta_key = '_customer' AND post_id = {other}",
                f"UPDATE postmeta SET post_id = {other} WHERE {of_customer}",
            ],
            [f"REPLACE INTO users VALUES ({user}, 'new{n}@example.org', '')"],
            [f"DELETE FROM users WHERE id = {user}"],
            [f"INSERT INTO items VALUES (NULL, {other}, {price}, 0)"],
            [f"UPDATE items SET order_id = {other}, price = {price} WHERE id = {n}"],
            [f"UPDATE items SET cancelled = NOT cancelled WHERE id = {n}"],
            [f"DELETE FROM items WHERE id = {n}"],
            [f"INSERT INTO payouts VALUES (NULL, {paid}, '{currency}', {price})"],
            [f"UPDATE payouts SET paid = {paid}, currency = '{currency}' WHERE id = {n}"],
            [f"DELETE FROM payouts WHERE id = {n} OR (paid > '2025-04-01' AND {cents} < 30)"],
        ]
    )


@pytest.mark.long
@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.sweep) for n in (2, 3, 4))]
)
def test_five_kills_lose_no_joined_row_and_cost_no_full_resync(logged, seed):
    example, chance, rounds = RUNBOOK.parents[1] / "examples/shop", random.Random(seed), []
    logged.legacy("DROP DATABASE IF EXISTS shop")
    subprocess.run([sys.executable, example / "generate.py"], check=True)
    logged.use_mapping((example / "mapping.toml").read_text(encoding="utf-8"))
    logged.target("USE shop;" + (example / "target.sql").read_text(encoding="utf-8"))
    with running("follow", "--json") as process:
        assert len(next_round(process)["whole_passes"]) == 3
    with written_at_random(logged, seed, "shop", shop_transaction):
        for _ in range(5):
            with running("follow", "--json") as process:
                rounds += [next_round(process) for _ in range(chance.randint(1, 3))]
                time.sleep(chance.uniform(0, 0.8))
                assert process.poll() is None, process.stderr.read()
    with running("follow", "--json") as process:
        rounds.append(next_round(process))
    # Before `--final`, which would mend what the rounds have missed.
    logged.passes("verify", "--all")
    rounds.append(all_verifies(logged, [1])["last_round"])
    assert [round_["whole_passes"] for round_ in rounds] == [[]] * len(rounds)
    assert all(sum(round_[done] for round_ in rounds) for done in ("inserted", "updated", "pruned"))
    logged.legacy("DROP DATABASE shop")


@pytest.mark.sweep
def test_it_goes_on_by_itself_after_either_server_or_a_connection_is_lost(make_site):
    def caught_up(balance):
        legacy = Database(old.endpoint)
        with legacy.connection:
            legacy(f"UPDATE {LEGACY}.account SET balance = {balance}")
        rounds = [next_round(process)]
        while not rounds[-1]["updated"]:
            rounds.append(next_round(process))
        assert [r["whole_passes"] for r in rounds if r["whole_passes"]] == []
        return {warning["kind"] for round_ in rounds for warning in round_["warnings"]}

    with logging_server() as old, logging_server() as new:
        site = with_shop(make_site(new, old))
        with running("follow", "--json") as process:
            next_round(process)
            others = "SELECT id FROM information_schema.processlist WHERE user = 'root'"
            others += " AND id <> CONNECTION_ID()"
            for (number,) in site.target(others):
                site.target(f"KILL {number}")
            assert caught_up(1) == {"interrupted"}
            for balance, restarted in enumerate((old, new), 2):
                restarted.kill()
                restarted.start()
                assert caught_up(balance) == {"interrupted"}
        all_verifies(site)


@pytest.mark.long
def test_the_runbook_runs(make_site, logging):
    site = make_site(logging).with_sample()
    before, during, after, later = (
        [shlex.split(line, comments=True)[1:] for line in block.splitlines()]
        for block in re.findall("```sh\n(.*?)```", RUNBOOK.read_text(encoding="utf-8"), re.DOTALL)
    )
    for command in before:
        site.passes(*command)
    with running(*during[0]) as process:
        assert any("0 waiting" in line for line in process.stdout)
        site.legacy("UPDATE t_user_expense SET balance = 1.5 WHERE userid = 53691")
        assert "0 inserted, 1 updated, 0 pruned, 1 verified; 0 waiting" in next(
            line for line in process.stdout if "lag" in line
        )
        process.send_signal(signal.SIGINT)
        assert "The same command goes on from here." in process.communicate(timeout=60)[1]
    site.legacy("DELETE FROM t_expenditure_log LIMIT 1")
    final, *_ = (site.passes(*command).out for command in after + later)
    assert final.startswith("caught up: 0 inserted, 0 updated, 1 pruned, ")
    assert "<strong>PASS</strong>" in Path("cut-over.html").read_text(encoding="utf-8")


@pytest.fixture
def first_migration(make_site, logging):
    """The schemas and the finished mapping of docs/first-migration.md, with an empty target."""
    site, page = make_site(logging), "docs/first-migration.md"
    (sql,), (draft, price) = blocks(page, "sql"), blocks(page, "toml")
    site.target(sql)
    header = 'format = 1\n[databases]\nlegacy = "old_shop"\ntarget = "new_shop"\n'
    answered = re.sub(r"^questions = \[.*?^\]\n", "", draft, flags=re.M | re.S)
    site.use_mapping(header + re.sub(r"^price = .*\n", price, answered, flags=re.M))
    yield site
    site.target("DROP DATABASE old_shop; DROP DATABASE new_shop")


@pytest.mark.long
def test_the_shortest_path_to_a_seal_runs_as_shown(first_migration):
    (example,) = blocks("docs/cut-over.md", "console")
    run_as_shown(first_migration, example)


@pytest.mark.long
def test_the_example_of_follow_runs_as_shown(first_migration):
    (example,) = blocks("docs/follow.md", "console")
    command, _, shown = example.partition("\n")
    output = ""
    with running(*shlex.split(command)[2:]) as process:
        for line in process.stdout:
            output += line
            if "3 inserted" in line:
                first_migration.legacy("UPDATE old_shop.t_payments SET Price = 5 LIMIT 1")
            if "1 updated" in line:
                break
    assert_shows(shown, output)
