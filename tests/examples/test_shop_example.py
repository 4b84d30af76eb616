"""The example in examples/shop. What it must give is worked out here, from the generated rows."""

import re
import runpy
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import pytest
from manual_pages import assert_shows, blocks
from saving import files, loaded

from fixture.dual import DualRun

pytestmark = pytest.mark.servers

EXAMPLES = Path(__file__).parents[2] / "examples"
(COMMANDS,), (SHOWN,) = (blocks("examples/shop/README.md", kind) for kind in ("sh", "text"))
ROWS = runpy.run_path(str(EXAMPLES / "shop/generate.py"))["shop"]()
PLACES = {"EUR": 2, "JPY": 0, "KWD": 3}
DISPOSITIONS = ("migrated", "left_out", "set_aside")
META = {(post, key): value for post, key, value in ROWS["postmeta"]}
READ_NAMES = {"_total", "_currency", "_customer", "_first_name", "_last_name"}
ORDERS = [post for post, kind, *_ in ROWS["posts"] if kind == "order"]


def disposition(post, is_read=True):
    if post not in ORDERS or not is_read:
        return "left_out"
    return "set_aside" if post == 7 else "migrated"


def amount(german):
    return Decimal(german.replace(".", "").replace(",", "."))


def minor_units(value, currency):
    return int(value.scaleb(PLACES[currency]).quantize(1, ROUND_HALF_UP))


def expected_reconciliation():
    """By table and currency, or "rows": the total, and then each of DISPOSITIONS."""
    sums = defaultdict(Counter)
    for post, *_ in ROWS["posts"]:
        sums["posts", "rows"][disposition(post)] += 1
    for post, key, value in ROWS["postmeta"]:
        sums["postmeta", "rows"][disposition(post, key in READ_NAMES)] += 1
        if key == "_total":
            sums["postmeta", META[post, "_currency"]][disposition(post)] += amount(value)
    for user, *_ in ROWS["users"]:
        parts = {disposition(order) for order in ORDERS if META[order, "_customer"] == str(user)}
        sums["users", "rows"][min(parts, default="left_out")] += 1
    for order, price, cancelled in ROWS["items"]:
        sums["items", "rows"][disposition(order, not cancelled)] += 1
        sums["items", META[order, "_currency"]][disposition(order, not cancelled)] += price
    for _, currency, paid in ROWS["payouts"]:
        sums["payouts", "rows"]["migrated"] += 1
        sums["payouts", currency]["migrated"] += paid
    return {
        key: [parts.total(), *(parts[part] for part in DISPOSITIONS)] for key, parts in sums.items()
    }


def reported_reconciliation(report):
    figures = {}
    for table in report["reconciliation"]:
        figures[table["table"], "rows"] = [table[field] for field in ("rows", *DISPOSITIONS)]
        for money in table["money"]:
            amounts = [Decimal(money[field]) for field in ("total", *DISPOSITIONS)]
            figures[table["table"], money["currency"]] = amounts
    return figures


def expected_orders():
    for order in (order for order in ORDERS if order != 7):
        currency = META[order, "_currency"]
        prices = [price for of, price, cancelled in ROWS["items"] if of == order and not cancelled]
        total = minor_units(amount(META[order, "_total"]), currency)
        lines = sum(minor_units(price, currency) for price in prices)
        yield tuple(map(str, (order, currency, total, len(prices), lines)))


def follow_readme(site, *names):
    """Runs the named commands in the README's order. The site stands in for the sandbox."""
    outcomes = {}
    for program, *arguments in map(shlex.split, COMMANDS.splitlines()):
        if program == "python" and program in names:
            subprocess.run([sys.executable, *arguments], check=True)
        elif program == "export":
            site.setenv(**dict(assignment.split("=") for assignment in arguments))
        elif program == "ac15" and arguments[0] in names:
            outcomes[arguments[0]] = site.passes(*arguments)
    assert {"python", *outcomes} >= set(names)
    return outcomes


@pytest.fixture
def shop(blank):
    (blank.folder / "examples").symlink_to(EXAMPLES)
    blank.legacy("DROP DATABASE IF EXISTS shop")
    follow_readme(blank, "python", "ddl")
    blank.target("USE shop")
    yield blank
    blank.target("DROP DATABASE shop")


def test_the_readme_moves_the_shop_accounts_for_the_rest_and_undoes_it(shop):
    legacy_rows = shop.target.contents()
    assert_shows(f"{SHOWN}…\n", follow_readme(shop, "map", "verify")["verify"].out)
    assert "700,00" in (shop.folder / "shop.html").read_text(encoding="utf-8")

    report = shop.passes("verify", "--all", "--json").json
    assert reported_reconciliation(report) == expected_reconciliation()
    assert (report["not_covered"]["selects"], report["not_covered"]["unread_tables"]) == ([], [])
    money = "SELECT id, currency, total_minor, line_count, lines_minor FROM orders ORDER BY id"
    assert shop.target(money) == list(expected_orders())
    assert shop.target("SELECT placed_at FROM orders WHERE id IN (8, 9) ORDER BY id") == [
        ("2025-01-05 08:08:00",),
        ("2025-01-05 08:09:00",),
    ]
    monthly = defaultdict(Decimal)
    for paid, currency, total in ROWS["payouts"]:
        monthly[f"{paid:%Y-%m-01}", currency] += total
    assert set(shop.target("SELECT * FROM monthly_payouts")) == {
        (*key, str(minor_units(total, key[1]))) for key, total in monthly.items()
    }

    follow_readme(shop, "clean")
    assert shop.target.contents() == legacy_rows


@pytest.mark.long
def test_no_mutant_survives(shop):
    mutants = shop.passes("mutate", "--all", "--json").json["mutants"]
    assert "survived" not in {mutant["outcome"] for mutant in mutants}
    assert {mutant["kind"] for mutant in mutants if mutant["outcome"] == "killed"} >= {
        "the neighbouring row",
        "another name",
        "drop a row of a sum",
        "double a row of a sum",
        "round at the other moment",
    }


@pytest.mark.long
def test_a_masked_sample_has_just_its_joined_rows_and_maps_and_verifies(shop):
    follow_readme(shop, "save")
    saved = b"".join(files("shop-sample").values()).decode()
    assert not re.search(r"example\.org|Ida|Olaf|Zoë|Ken|Berg|Sato|Neil|Mozilla", saved)
    with loaded(shop, "shop-sample") as copy:
        assert copy("SELECT DISTINCT post_id FROM postmeta ORDER BY 1") == [("5",), ("7",), ("9",)]
        assert copy.value("SELECT COUNT(*) FROM users") == "2"
        follow_readme(shop, "ddl", "map")
        report = shop.passes("verify", "--all", "--json").json
    totals = [m for m in report["tables"][0]["money"] if m["column"] == "total_minor"]
    assert {(m["currency"], m["target"]) for m in totals} == {
        ("EUR", "8111.20"),
        ("KWD", "10409.816"),
    }


DUAL = """format = 1
sample = "shop-sample"
mapping = "examples/shop/mapping.toml"
"""
LINE = "INSERT INTO items VALUES (9999, 9, 3, 0)"
NEW_LINE = (
    "INSERT INTO order_lines VALUES (9999, 9, 300);"
    "UPDATE orders SET line_count = line_count + 1, lines_minor = lines_minor + 300 WHERE id = 9"
)
NEW_TOTAL = "UPDATE orders SET total_minor = 500 WHERE id = 9"
META_ROW = "INSERT INTO postmeta VALUES (9999, 9, '{}', '1')".format
# The old side, the new side, and the table and kind of what differs.
STEPS = [
    (LINE, NEW_LINE, []),
    (LINE, NEW_LINE.replace("+ 300", "+ 301"), [("orders", "amount")]),
    (f"{LINE}; {META_ROW('_refund')}", NEW_LINE, [("postmeta", "only_old_inserted")]),
    (
        f"{LINE}; UPDATE users SET password_hash = 'x' LIMIT 1",
        NEW_LINE,
        [("users", "only_old_updated")],
    ),
    ("UPDATE postmeta SET meta_value = '5' WHERE meta_id = 47", NEW_TOTAL, []),
    (META_ROW("_total"), "DO 0", [("orders", "unmappable")]),
]


@pytest.mark.long
def test_a_dual_run_compares_what_a_join_takes_and_excuses_no_other_write(shop):
    follow_readme(shop, "save")
    text = DUAL
    for n, (old, new, _) in enumerate(STEPS):
        text += f'[operations.step{n}]\nold.sql = "{old}"\nnew.sql = "{new}"\n'
        text += f'[[scenarios]]\nname = "{n}"\nsteps = [{{ do = "step{n}", expect = "ok" }}]\n'
    (shop.folder / "dual.toml").write_text(text, encoding="utf-8")
    with DualRun(shop.folder / "dual.toml") as dual:
        found = [[(f.table, f.kind) for f in dual.run(str(n)).findings] for n in range(len(STEPS))]
    assert found == [differences for *_, differences in STEPS]
