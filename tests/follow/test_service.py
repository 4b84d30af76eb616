"""`follow` as a service: its log, `status`, its metrics, its unit, and the target's replicas."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.request import urlopen

import psutil
import pytest
from following import following, logging_server, with_shop
from manual_pages import ROOT, blocks, run_as_shown
from postgres_sites import connect
from prometheus_client.parser import text_string_to_metric_families
from sites import Database
from small_tables import cannot_run
from waiting import wait_until

from fixture import Execution, Migration, Scope
from fixture.cli import show_rounds, terminal
from fixture.report.findings import Finding
from fixture.report.follow import Round
from fixture.sandbox.postgres import postgres_workspace
from fixture.sandbox.process import free_port

TIME = r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\dZ"
ROUNDED = Finding("t", "v", "set_aside", 1, "it stays behind.")
ROUNDS = [
    Round(f"log:{number}", 0.5, verified=verified, rechecked=10, warnings=(ROUNDED,))
    for number, verified in enumerate([0, 0, 0, 1, 1, 0, 0])
]


@pytest.fixture
def clock(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


@pytest.mark.parametrize("printer", ["JsonLog", "RoundPrinter"])
def test_a_retry_that_changes_nothing_is_no_news(printer, clock, capsys):
    log = getattr(show_rounds, printer)()
    for number in range(3):
        log.show(Round(f"log:{number}", 0.5, verified=1, waiting=6))
    assert re.findall(r"log:(\d)", capsys.readouterr().out) == ["0"]


@pytest.mark.parametrize(
    ("printer", "positions"), [("JsonLog", [0, 3, 4, 5, 6]), ("RoundPrinter", [0, 3, 4, 6])]
)
def test_a_log_gets_a_line_with_news_and_once_a_minute(printer, positions, clock, capsys):
    log = getattr(show_rounds, printer)()
    for round_ in ROUNDS:
        log.show(round_)
    clock[0] += 60
    log.show(ROUNDS[-1])
    printed = capsys.readouterr().out
    assert list(map(int, re.findall(r"log:(\d)", printed))) == positions
    assert all(re.match(rf'({{"time": ")?{TIME}', line) for line in printed.splitlines())
    if printer == "JsonLog":
        assert [json.loads(line)["rechecked"] for line in printed.splitlines()] == [
            *(10, 30, 10, 10, 20)
        ]


def test_only_a_long_phase_logs_its_progress(clock, capsys):
    with terminal.progress_bar() as progress:
        for seconds, done in [(0, 0), (9, 1000), (1, 2000), (9, 3000), (1, 4000), (60, 0)]:
            clock[0] += seconds
            progress("map", done, 4000)
    assert re.fullmatch(rf"{TIME} map: 2,000 of 4,000\n", capsys.readouterr().err)


@pytest.fixture
def shop(make_site, logging):
    return with_shop(make_site(logging))


def status(site, *flags):
    site.setenv(AC15_LEGACY_PORT=free_port())  # it must not need legacy
    try:
        return site.run("status", "--json", *flags)
    finally:
        site.setenv(AC15_LEGACY_PORT=site.legacy_server.endpoint.port)


@pytest.mark.engines
def test_status_tells_each_stage_from_the_target_alone(shop):
    empty = status(shop, "--max-lag", 60)
    assert (empty.json["tables"], empty.findings) == ([], [("", None, "lag", 0)])
    assert status(shop).code == 0

    with following(shop) as after:
        run_as_shown(shop, blocks("docs/service.md", "console")[0])
        waiting = after("UPDATE orders SET price = 'free' WHERE uid = 1")
        report = status(shop, "--max-lag", 60).json
        assert (report["passed"], report["is_being_written"]) == (True, True)
        assert (report["position"], report["waiting"]) == (waiting.position, 1)
        assert [warning["kind"] for warning in report["warnings"]] == ["waiting"]
        assert {"table": "item", "rows": 3, "scopes": ["batch 2, all rows"]} in report["tables"]
        after("UPDATE orders SET price = 1")

    wait_until(lambda: "not running" in status(shop, "--max-lag", 0.5).out)
    assert status(shop, "--max-lag", 0.5).code == 1

    verdict = shop.passes("follow", "--final", "--json").json
    assert status(shop).json["verdict_at"] == verdict["verified_at"]
    shop.passes("seal")
    sealed = status(shop, "--max-lag", 0).json
    assert (sealed["passed"], sealed["seal"]["event"]) == (True, "sealed")
    assert [shop.run("follow", *flags).code for flags in ([], ["--until-sealed"])] == [2, 0]


@pytest.mark.parametrize("is_rehearsed", [False, True])
def test_a_fault_that_names_no_row_fails_the_health_check_until_it_is_gone(
    shop, monkeypatch, is_rehearsed
):
    if is_rehearsed:
        shop.passes("follow", "--final")
    monkeypatch.setattr("fixture.commands.follow.ROUND_SECONDS", 0)
    monkeypatch.setattr("fixture.follow.follower.BUSY_SECONDS", 99)
    monkeypatch.setattr("fixture.follow.recheck.TIME_SHARE", 1_000)
    monkeypatch.setattr("fixture.follow.tail.IDLE_SAVE_SECONDS", 0)

    def rename(old, new):
        for table in ("ids", "wallet", "stake", "purchase"):
            column = "new" if table == "ids" else "owner"
            renamed = f"CONCAT(LEFT({column}, 23), '{new}')"
            shop.target(f"UPDATE {table} SET {column} = {renamed} WHERE {column} LIKE '%{old}'")

    with following(shop) as after:
        minted = shop.target.value("SELECT RIGHT(new, 3) FROM ids WHERE old = 1")
        rename(minted, "000")
        wait_until(lambda: after().findings)
    damaged = status(shop, "--max-lag", 600)
    assert (damaged.code, damaged.json["last_full_check"]) == (1, None)
    assert damaged.json["faults"] == ["`follow` has found wrong_identity in ids"]
    rename("000", minted)
    with following(shop) as after:
        wait_until(lambda: after() and status(shop, "--max-lag", 600).code == 0)


@pytest.mark.parametrize("is_cut_off", [False, True])
def test_an_early_seal_without_a_passing_verdict_is_a_fault(shop, is_cut_off):
    def start_new_system():
        assert status(shop, "--max-lag", 0).code == 0
        if is_cut_off:
            raise KeyboardInterrupt

    with following(shop):
        shop.target("UPDATE item SET price = 10 - price WHERE id < 3")
    with suppress(KeyboardInterrupt):
        migration = Migration(shop.folder / "mapping.toml")
        assert not migration.follow_final(switch_early=True, on_ready=start_new_system).passed
    report = status(shop, "--max-lag", 0)
    assert (report.code, len(report.json["faults"])) == (1, 1 if is_cut_off else 2)
    assert (report.json["verdict_at"], report.json["last_full_check"]) == (None, None)


@pytest.mark.parametrize("flags", [[], ["--switch-early"]])
def test_what_a_verdict_has_found_is_a_fault_until_one_passes(shop, flags):
    with following(shop):
        shop.target("UPDATE item SET price = 10 - price WHERE id < 3")
    assert shop.run("follow", "--final", *flags).code == 1
    if flags:
        shop.passes("unseal", "--reason", "to look")
    report = status(shop, "--max-lag", 600)
    assert (report.code, report.json["last_full_check"]) == (1, None)
    assert "a verdict has found differing in item" in report.json["faults"]
    shop.target("UPDATE item SET price = 10 - price WHERE id < 3")
    shop.passes("seal")
    assert status(shop, "--max-lag", 600).json["faults"] == []


@pytest.mark.long
def test_an_idle_follow_keeps_its_lag_low_and_its_last_check_fresh(shop):
    with following(shop) as after:
        first = status(shop).json
        wait_until(
            lambda: after() and status(shop).json["last_full_check"] > first["last_full_check"]
        )
        stored = shop.target.value("SELECT record FROM ac15_follow")
        wait_until(
            lambda: after() and shop.target.value("SELECT record FROM ac15_follow") != stored
        )


def scrape(port):
    with urlopen(f"http://127.0.0.1:{port}/metrics") as response:
        families = text_string_to_metric_families(response.read().decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_the_metrics_are_on_loopback_for_as_long_as_it_follows(shop):
    port = free_port()
    with following(shop, metrics_port=port) as after:
        after("UPDATE orders SET price = 'free' WHERE uid = 1; UPDATE line SET price = 1")
        metrics = scrape(port)
        listening = [c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN"]
        assert ("127.0.0.1", port) in listening
        assert "cannot be served" in cannot_run(shop, "follow", "--metrics-port", port)

        shop.target("UPDATE ac15_follow SET record = 'damaged'")
        assert scrape(port)["ac15_target_up",] == 0
    assert metrics["ac15_waiting_rows",] == 1
    assert metrics["ac15_rows_total", "updated"] == 3
    assert metrics["ac15_mapped_rows", "item"] == 3
    assert metrics["ac15_lag_seconds",] < 600
    documented = set(re.findall(r"`(ac15_\w+)`", (ROOT / "docs/service.md").read_text()))
    assert {name for name, *_ in metrics if re.match("ac15_(?!.*_created)", name)} == documented
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_the_manual_s_unit_is_valid(tmp_path):
    (unit,) = blocks("docs/service.md", "ini")
    file = tmp_path / "ac15-follow.service"
    file.write_text(unit.replace("/opt/ac15/bin", str(Path(sys.executable).parent)))
    checked = subprocess.run(["systemd-analyze", "verify", file], capture_output=True, text=True)
    assert (checked.returncode, checked.stderr) == (0, "")


def held_back(site, replica_port, write_to_primary, resume):
    """Runs `map`. Returns the number of rows that it had written when it first had to wait."""
    seen = []

    def progress(phase, done, total):
        if phase == "waiting for a replica" and not seen:
            seen.append(site.target.value("SELECT COUNT(*) FROM wallet"))
            resume()

    write_to_primary()
    time.sleep(2.1)  # MySQL gives the lag in whole seconds
    execution = Execution(
        progress=progress, replicas=(f"127.0.0.1:{replica_port}",), max_replica_lag=1
    )
    assert Migration("mapping.toml", execution=execution).map(Scope(all=True)).passed
    return seen


@pytest.mark.long
def test_writes_wait_for_a_mysql_replica(shop, logging):
    if "MariaDB" in shop.target.value("SELECT VERSION()"):
        pytest.skip("it has other words for replication")
    source = logging.endpoint
    with logging_server(options=["--server-id=2", "--replicate-do-db=tick"]) as running:
        replica, port = Database(running.endpoint), running.endpoint.port
        replica(f"ALTER USER root@localhost IDENTIFIED BY '{source.password}'")
        flags = "--replica", f"127.0.0.1:{port}", "--max-replica-lag", 1
        assert "is not a replica" in cannot_run(shop, "map", "--all", *flags)

        file, offset, *_ = shop.target("SHOW BINARY LOGS")[-1]
        replica(f"""CHANGE REPLICATION SOURCE TO SOURCE_HOST = '{source.host}',
            SOURCE_PORT = {source.port}, SOURCE_USER = '{source.user}', SOURCE_DELAY = 600,
            SOURCE_PASSWORD = '{source.password}', GET_SOURCE_PUBLIC_KEY = 1,
            SOURCE_LOG_FILE = '{file}', SOURCE_LOG_POS = {offset}""")
        assert "is stopped" in cannot_run(shop, "map", "--all", *flags)
        replica("START REPLICA")
        catch_up = """STOP REPLICA SQL_THREAD; CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 0;
            START REPLICA"""
        tick = partial(shop.target, "CREATE DATABASE tick; DROP DATABASE tick")
        assert held_back(shop, port, tick, partial(replica, catch_up)) == ["0"]

        execution = Execution(replicas=(f"127.0.0.1:{port}",), max_replica_lag=60)
        with closing(Migration("mapping.toml", execution=execution).follow()) as rounds:
            next(rounds)
            replica("STOP REPLICA")
            shop.legacy("UPDATE line SET price = 1")
            assert "is stopped" in next(rounds).warnings[0].message
            assert shop.target("SELECT MIN(price) FROM item") == [("4.00",)]
            replica("START REPLICA")
            wait_until(lambda: next(rounds).updated == 3)
        replica.close()


@pytest.mark.long
def test_writes_wait_for_a_postgresql_replica(pg, postgres):
    pg.legacy("CREATE TABLE wallet (id int PRIMARY KEY); INSERT INTO wallet VALUES (1)")
    pg.target("CREATE TABLE wallet (id int PRIMARY KEY)")
    pg.use_mapping('[tables.wallet]\nfrom = "wallet"\nkey = ["id"]\ncolumns.id = "id"')
    flags = "--replica", f"127.0.0.1:{postgres.port}", "--max-replica-lag", 1
    assert "is not a replica" in cannot_run(pg, "map", "--all", *flags)

    with postgres_workspace() as space:
        data, port = space.folder / "data", free_port()
        data.mkdir(0o700)
        if space.account:
            space.folder.chmod(0o711)
            os.chown(data, space.account.pw_uid, space.account.pw_gid)
        source = postgres.url().set(drivername="postgresql").render_as_string(hide_password=False)
        space.run([postgres.programs / "pg_basebackup", "-RNcfast", f"-D{data}", f"-d{source}"])
        status_file = data / "postmaster.pid"
        space.start(
            [postgres.programs / "postgres", f"-D{data}", f"-p{port}", "-h127.0.0.1", "-k", ""],
            lambda: status_file.exists() and "ready" in status_file.read_text(),
        )
        with connect(replace(postgres, port=port), "postgres") as replica:
            replica.execute("SELECT pg_wal_replay_pause()")
            tick = partial(pg.target, "SET synchronous_commit = on; CREATE TABLE tick ()")
            resume = partial(replica.execute, "SELECT pg_wal_replay_resume()")
            assert held_back(pg, port, tick, resume) == ["0"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--replica", "localhost"], "together"),
        (["--max-replica-lag", 1], "together"),
        (["--replica", "a:b", "--max-replica-lag", 1], "HOST:PORT"),
        (["--replica", "db2.invalid", "--max-replica-lag", 1], "`hosts`"),
    ],
)
def test_a_replica_that_is_named_wrongly_stops_the_first_write(shop, flags, words):
    assert words in cannot_run(shop, "map", "--all", *flags)
    assert shop.target("SELECT * FROM wallet") == []
