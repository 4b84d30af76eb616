"""The example in examples/ledger. What it must give is worked out here, from the generated rows."""

import csv
import os
import re
import runpy
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

import pytest

from fixture.sandbox.mysql import mysql_server

pytestmark = pytest.mark.servers

EXAMPLES = Path(__file__).parents[2] / "examples"
README = (EXAMPLES / "ledger/README.md").read_text(encoding="utf-8")
COMMANDS, SHOWN = re.findall(r"```\w+\n(.*?)```", README, re.DOTALL)
VOUCHERS, POSTINGS = runpy.run_path(str(EXAMPLES / "ledger/generate.py"))["ledger"]()

MINOR_UNIT = {"USD": Decimal("0.01"), "JPY": Decimal(1), "KWD": Decimal("0.001")}
DISPOSITIONS = ("migrated", "left_out", "set_aside")
DATED = {v.id for v in VOUCHERS if not v.voided and not v.booked.startswith("0000")}


class Rounding(NamedTuple):
    voucher_id: bytes
    currency: str
    amount: Decimal


def disposition(voucher_id, voided=False):
    if voided:
        return "left_out"
    return "migrated" if voucher_id in DATED else "set_aside"


def rounded(posting):
    size = posting.amount.quantize(MINOR_UNIT[posting.currency], ROUND_HALF_UP)
    return size if posting.side == "D" else -size


def roundings():
    """The amount that each voucher needs to balance, once its postings are rounded."""
    missing = defaultdict(Decimal)
    for posting in POSTINGS:
        if not posting.voided:
            missing[posting.voucher_id, posting.currency] -= rounded(posting)
    return [Rounding(*key, amount) for key, amount in missing.items() if amount]


def expected_reconciliation():
    """By table and currency, or "rows": the total, and then each of DISPOSITIONS."""
    sums = defaultdict(Counter)
    for voucher in VOUCHERS:
        sums["voucher", "rows"][disposition(voucher.id, voucher.voided)] += 1
    for posting in POSTINGS:
        part = disposition(posting.voucher_id, posting.voided)
        sums["posting", "rows"][part] += 1
        sums["posting", posting.currency][part] += posting.amount
    for rounding in roundings():
        part = disposition(rounding.voucher_id)
        sums["rounding_line", "rows"][part] += 1
        sums["rounding_line", rounding.currency][part] += rounding.amount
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


def expected_lines():
    lines = [
        (posting, posting.position, posting.account, rounded(posting))
        for posting in POSTINGS
        if not posting.voided
    ]
    lines += [(rounding, 0, "rounding", rounding.amount) for rounding in roundings()]
    return {
        (
            str(UUID(bytes=row.voucher_id)),
            str(number),
            account,
            row.currency,
            str(int(amount / MINOR_UNIT[row.currency])),
        )
        for row, number, account, amount in lines
        if row.voucher_id in DATED
    }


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
def make_ledger(make_site):
    """`make_ledger(target_server, legacy_server)` gives the generated rows and empty tables."""
    sites = []

    def make(*servers):
        sites.append(site := make_site(*servers))
        (site.folder / "examples").symlink_to(EXAMPLES)
        site.legacy("DROP DATABASE IF EXISTS old_ledger")
        site.target("DROP DATABASE IF EXISTS new_ledger")
        follow_readme(site, "python", "ddl")
        site.legacy("USE old_ledger")
        site.target("USE new_ledger")
        return site

    yield make
    for site in sites:
        site.legacy("DROP DATABASE old_ledger")
        site.target("DROP DATABASE new_ledger")


@pytest.fixture
def old_server():
    with mysql_server("5.7") as running:
        yield running


def migrates_and_reconciles(site):
    outcomes = follow_readme(site, "plan", "map", "verify")
    for command in ("plan", "verify"):
        assert SHOWN in outcomes[command].out
    assert "every entry balances" in (site.folder / "ledger.html").read_text(encoding="utf-8")
    with open(site.folder / "set-aside.csv", encoding="utf-8") as listed:
        assert Counter((row["table"], row["case"]) for row in csv.DictReader(listed)) == {
            ("entry", "bad_date"): 3,
            ("line", "orphan"): 15,
            ("rounding_line", "orphan"): 3,
        }

    report = site.passes("verify", "--all", "--json").json
    assert reported_reconciliation(report) == expected_reconciliation()
    trusted = [(select["table"], *select["trusted"]) for select in report["not_covered"]["selects"]]
    assert trusted == [("rounding_line", "difference")]

    assert set(site.target("SELECT * FROM line")) == expected_lines()
    assert site.target(
        "SELECT memo, booked_at, currency, GROUP_CONCAT(amount_minor ORDER BY line_no) "
        "FROM entry JOIN line ON entry_id = id WHERE memo REGEXP 'clocks|hour' "
        "GROUP BY memo, booked_at, currency ORDER BY booked_at"
    ) == [
        ("Before the clocks go forward", "2025-03-30 00:59:59", "USD", "11900,-10000,-1900"),
        ("After the clocks go forward", "2025-03-30 01:00:00", "JPY", "1358,-1235,-123"),
        ("In the skipped hour", "2025-03-30 01:30:00", "USD", "1,120,-101,-20"),
        ("Before the repeated hour", "2025-10-25 23:59:59", "JPY", "-1,1105,-1004,-100"),
        ("In the repeated hour", "2025-10-26 00:30:00", "KWD", "12963,-12346,-617"),
        ("After the repeated hour", "2025-10-26 02:00:00", "KWD", "1,7351,-7001,-351"),
    ]
    assert site.target(
        "SELECT line.* FROM line JOIN entry ON id = entry_id "
        "WHERE memo = 'In the skipped hour' AND line_no = 0"
    ) == [("53406f6e-75b3-42df-9ff9-014aecd1dee6", "0", "rounding", "USD", "1")]
    return report


def test_the_readme_moves_the_ledger_accounts_for_the_rest_and_undoes_it(make_ledger, server):
    site = make_ledger(server)
    migrates_and_reconciles(site)
    follow_readme(site, "clean")
    assert site.target.contents() == {}


def test_the_rounding_line_does_not_hide_a_cent_that_is_wrong_in_legacy(make_ledger, server):
    site = make_ledger(server)
    site.legacy("UPDATE posting SET amount = 1.21 WHERE amount = 1.2")
    follow_readme(site, "map")
    failed = site.run("verify", "--all", "--json")
    assert (failed.code, [finding[2:] for finding in failed.findings]) == (1, [("check", 1)])


@pytest.mark.sweep
@pytest.mark.parametrize(("legacy", "version"), [("second_server", ""), ("old_server", "5.7")])
def test_the_result_is_the_same_with_legacy_on_another_server(request, server, legacy, version):
    # Asked for in this order, the server is still there when its database is dropped.
    legacy_server = request.getfixturevalue(legacy)
    site = request.getfixturevalue("make_ledger")(server, legacy_server)
    assert migrates_and_reconciles(site)["legacy"]["version"].startswith(version)
    assert " 0 survived" in follow_readme(site, "mutate")["mutate"].out


@pytest.mark.sweep
def test_the_readme_runs_in_a_shell_on_the_sandbox_and_no_mutant_survives(tmp_path):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("AC15_") or name == "AC15_MYSQLD"
    }
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    env["XDG_STATE_HOME"] = str(tmp_path / "state")
    # `eval` hides a sandbox that did not start, and the rest would then go to the default port.
    first, rest = COMMANDS.split("\n", 1)
    script = f"trap 'ac15 sandbox down' EXIT\n{first}\ntest -n \"$AC15_DB_PORT\"\n{rest}"
    ran = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert (
        "845 rows match in every mapped column; 37 rows left out; 21 rows set aside." in ran.stdout
    )
    killed = re.search(r"(\d+) killed, 0 survived", ran.stdout)
    assert killed and int(killed[1]) >= 25
