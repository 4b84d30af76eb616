"""The verdict of `follow --final`, and what it goes on from."""

import json
import re

import pytest
from following import MAPPING, all_verifies, did, following, logging_server, with_shop
from sites import LEGACY

from fixture.commands.follow import final

pytestmark = pytest.mark.servers


def passes_made(site):
    return [each["table"] for each in all_verifies(site)["last_round"]["whole_passes"]]


def test_a_pass_gives_its_totals_and_says_what_it_rests_on(shop):
    shop.legacy("UPDATE share SET closed = 1 WHERE id = 2")
    out = shop.passes("follow", "--final", "--html", "page.html").out
    assert re.search(r"\n  cents +150\.125 +150\.13 +150\.13\n", out)
    assert "cannot see: A change that the binary log lacks" in out
    assert out.endswith("its last change: 8 rows; 1 row left out.\n")
    page = " ".join(re.sub("<[^>]*>", " ", (shop.folder / "page.html").read_text()).split())
    for text in (
        "PASS",
        "cents 150.125 150.13 150.13",
        "amount 11.00 5.00 6.00 0.00",
        "What it rests on",
    ):
        assert text in page


def test_an_amount_that_was_not_logged_fails_and_the_next_run_mends_it(shop):
    shop.passes("follow", "--final")
    shop.legacy("SET sql_log_bin = 0; UPDATE line SET price = 4.01 WHERE id = 1")
    outcome = shop.run("follow", "--final", "--json")
    assert (outcome.code, outcome.findings) == (
        1,
        [("item", "price", "total", 0), ("", None, "unlogged", 0)],
    )
    assert passes_made(shop) == ["item"]


@pytest.mark.parametrize(
    ("sql", "first", "then"),
    [
        ("UPDATE wallet SET cents = cents - 1 LIMIT 1", ("wallet", "cents", "total", 0), "changed"),
        ("INSERT INTO item VALUES (99, NULL, NULL)", ("item", None, "total", 0), "extra"),
    ],
)
def test_a_change_in_the_target_fails_and_the_next_run_names_the_row(shop, sql, first, then):
    shop.passes("follow", "--final")
    shop.target(sql)
    outcome = shop.run("follow", "--final", "--json")
    assert (outcome.code, outcome.findings[0]) == (1, first)
    outcome = shop.run("follow", "--final", "--json")
    assert (outcome.code, outcome.findings[0]) == (1, (first[0], None, then, 1))


@pytest.mark.parametrize(
    "sql", ["INSERT INTO sessions VALUES (1)", "UPDATE share SET campus = campus + 1"]
)
def test_a_write_to_legacy_meanwhile_fails_it(shop, monkeypatch, sql):
    with monkeypatch.context() as patched:
        patched.setattr(final, "check_whole", lambda *_: shop.legacy(sql))
        outcome = shop.run("follow", "--final", "--json")
    assert (outcome.code, outcome.findings, outcome.json["stood_still"]) == (
        1,
        [("", None, "moving", 0)],
        False,
    )
    assert passes_made(shop) == []


def test_sql_that_reads_the_clock_always_gets_a_whole_pass(logged):
    shop = with_shop(logged, MAPPING.replace("closed = 0", "closed < YEAR(NOW())"))
    shop.passes("follow", "--final")
    assert passes_made(shop) == ["stake"]


def test_so_does_a_virtual_column_that_reads_it(shop):
    if "MariaDB" not in shop.legacy.value("SELECT VERSION()"):
        pytest.skip("MySQL allows no such column")
    shop.legacy("ALTER TABLE share DROP closed, ADD closed int AS (NOW() < '2001-01-01') VIRTUAL")
    shop.passes("follow", "--final")
    assert passes_made(shop) == ["stake"]


def test_a_changed_mapping_or_another_command_calls_for_a_whole_pass(shop):
    everything = ["wallet", "stake", "purchase", "item"]
    shop.passes("follow", "--final")
    shop.use_mapping(MAPPING.replace("scale = 2", 'scale = 2, rounding = "half_even"'))
    assert passes_made(shop) == everything
    assert shop.target.value("SELECT MIN(cents) FROM wallet") == "5012"
    shop.passes("map", "--all")
    assert passes_made(shop) == everything


def test_clean_all_ends_it_and_takes_back_every_row(shop):
    with following(shop) as after:
        assert did(after("INSERT INTO account VALUES (3, 1); DELETE FROM line LIMIT 1")) == (
            1,
            0,
            1,
            0,
        )
        assert "Another ac15 is writing" in shop.refuses(2, "clean", "--all").err
    for batch in (2, 1):
        shop.passes("clean", "--all", "--batch", batch)
    assert shop.target.contents() == {}


def test_a_position_of_format_1_is_read_and_a_later_one_refused(shop):
    shop.passes("follow", "--final")
    stored = json.loads(shop.target.value("SELECT record FROM ac15_follow"))
    assert list(stored) == ["source", "file", "offset", "birth", "sections"]
    assert list(stored["sections"]["item"]) == ["binding", "whole_pass_at", "waiting"]
    shop.target("ALTER TABLE ac15_follow COMMENT = 'ac15 follow position, format 2'")
    assert "this release reads 'ac15 follow position, format 1'" in shop.refuses(2, "follow").err


def test_missing_grants_are_named_at_the_start(shop):
    shop.legacy("DROP USER IF EXISTS reader; CREATE USER reader IDENTIFIED BY 'reader'")
    shop.legacy(f"GRANT SELECT ON {LEGACY}.* TO reader; GRANT REPLICATION CLIENT ON *.* TO reader")
    shop.setenv(AC15_LEGACY_USER="reader", AC15_LEGACY_PASS="reader")
    assert (
        "Grant legacy's account REPLICATION SLAVE, PROCESS ON *.*." in shop.refuses(2, "follow").err
    )


def test_a_log_that_is_off_is_named_at_the_start(blank):
    assert "Legacy's binary log is off." in with_shop(blank).refuses(2, "follow").err


@pytest.mark.long
@pytest.mark.parametrize("option", ["--binlog-do-db=other", f"--binlog-ignore-db={LEGACY}"])
def test_a_log_that_leaves_legacy_out_is_named_at_the_start(make_site, option):
    with logging_server(options=[option]) as server:
        assert f"keeps {LEGACY} out of it." in with_shop(make_site(server)).refuses(2, "follow").err


@pytest.mark.long
def test_a_replica_that_does_not_log_is_named_at_the_start(make_site, logging):
    with logging_server(options=["--server-id=2", "--log-replica-updates=OFF"]) as replica:
        site, source = with_shop(make_site(replica)), logging.endpoint
        site.legacy(f"""CHANGE REPLICATION SOURCE TO SOURCE_HOST = '{source.host}',
            SOURCE_PORT = {source.port}, SOURCE_USER = 'nobody'; START REPLICA""")
        assert "a replica that logs no changes" in site.refuses(2, "follow").err
