"""The verdict of `follow --final`, its checkpoint, and the position that it resumes from."""

import json
import re

import pytest
from following import MAPPING, all_verifies, did, following, logging_server, with_shop
from sites import LEGACY, TARGET
from small_tables import section

from fixture import Ac15Error, Execution, Migration

pytestmark = [pytest.mark.servers, pytest.mark.long]

NEW_ITEM = "INSERT INTO item VALUES (NULL, NULL, 1)"
WRITERS = (
    ["follow"],
    ["follow", "--final", "--overwrite"],
    ["map"],
    ["idem", "--all"],
    ["clean", "--force"],
)


def resynced_sections(site):
    return [resync["table"] for resync in all_verifies(site)["last_round"]["whole_passes"]]


def test_a_pass_gives_the_figures_of_verify_and_says_what_it_rests_on(shop):
    shop.legacy("UPDATE share SET closed = 1 WHERE id = 2")
    out = shop.passes("follow", "--final", "--html", "page.html").out
    assert re.search(r"\nwallet.cents +150\.125 +150\.13 +0\.005 +1\n", out)
    assert "8 rows match in every mapped column; 1 row left out. Run `ac15 seal`" in out
    page = " ".join(re.sub("<[^>]*>", " ", (shop.folder / "page.html").read_text()).split())
    for text in ("PASS", "cents 150.125 0.005 150.13 150.13", "What it rests on"):
        assert text in page


@pytest.mark.parametrize("flags", [(), ("--switch-early",)], ids=["pause", "early"])
def test_an_amount_that_was_not_logged_is_corrected_in_the_same_run(shop, flags):
    shop.passes("follow", "--final")
    shop.legacy("SET sql_log_bin = 0; UPDATE line SET price = 4.01 WHERE id = 1")
    out = shop.passes("follow", "--final", *flags).out
    assert "caught up: 0 inserted, 1 updated, 0 pruned" in out
    assert out.startswith("READY") == out.endswith("The target is sealed.\n") == bool(flags)
    assert shop.target.value("SELECT price FROM item WHERE id = 1") == "4.01"


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("UPDATE stake SET amount = 11 - amount", ("stake", None, "changed", 2)),
        ("UPDATE item SET id = 99 WHERE id = 1", ("item", None, "deleted", 1)),
        ("INSERT INTO item VALUES (99, NULL, NULL)", ("item", None, "extra", 1)),
    ],
)
def test_a_change_in_the_target_fails_the_verdict_and_is_kept(shop, sql, cause):
    with following(shop):
        shop.target(sql)
    before = shop.target("SELECT * FROM item"), shop.target("SELECT * FROM stake")
    outcome = shop.run("follow", "--final", "--json")
    assert (outcome.code, outcome.findings[0]) == (1, cause)
    assert (shop.target("SELECT * FROM item"), shop.target("SELECT * FROM stake")) == before


def test_a_minted_id_that_someone_has_replaced_has_to_be_accepted(shop):
    with following(shop):
        shop.target("UPDATE ids SET new = 'issued elsewhere' WHERE old = 1")
    assert shop.run("follow", "--final", "--json").findings == [("ids", "new", "changed", 1)]
    shop.passes("follow", "--final", "--overwrite")


def test_ready_comes_first_and_the_verdict_is_of_that_moment(shop):
    ready, verdict = map(
        json.loads, shop.passes("follow", "--final", "--switch-early", "--json").out.splitlines()
    )
    assert (ready, verdict["passed"], verdict["sealed"]) == ({"ready": True}, True, True)
    shop.target("DELETE FROM item")
    history = shop.passes("seal", "--json").json["history"]
    assert [event["event"] for event in history] == ["sealed early", "verdict passed"]


@pytest.mark.parametrize("apart", [False, True], ids=["one server", "two servers"])
def test_every_worker_reads_the_snapshots_of_ready(make_site, logging, server, monkeypatch, apart):
    monkeypatch.setattr("fixture.commands.verdict.snapshots.PARALLEL_FROM_ROWS", 0)
    monkeypatch.setattr("fixture.verify.slices.SLICE_ROWS", 1)
    shop = with_shop(make_site(server if apart else logging, logging))
    migration = Migration(shop.folder / "mapping.toml", execution=Execution(jobs=3))
    everything = "DELETE FROM item; DELETE FROM ids; UPDATE wallet SET cents = 0"
    report = migration.follow_final(switch_early=True, on_ready=lambda: shop.target(everything))
    assert (report.passed, [table.target_rows for table in report.tables]) == (True, [2, 2, 2, 3])


def test_a_fail_after_ready_leaves_the_target_sealed_and_says_so(shop):
    with following(shop):
        shop.legacy("SET sql_log_bin = 0; UPDATE line SET price = 10 - price WHERE id < 3")
    outcome = shop.run("follow", "--final", "--switch-early", "--evidence", "out")
    assert (outcome.code, outcome.out[:5]) == (1, "READY")
    assert outcome.out.endswith("It stays sealed.\n")
    assert "<strong>FAIL</strong>" in (shop.folder / "out/verdict.html").read_text()
    assert shop.run("seal").out.endswith("is sealed, but has no passing verdict.\n")
    shop.refuses(2, "follow")


def test_a_run_that_is_cut_off_after_ready_leaves_no_verdict(shop):
    def kill_connections():
        others = (
            "SELECT id FROM information_schema.processlist WHERE db = %s AND id <> CONNECTION_ID()"
        )
        for (number,) in shop.target(others, TARGET):
            shop.target(f"KILL {number}")

    shop.passes("follow", "--final")
    with pytest.raises(Ac15Error, match="The target is sealed, and has no verdict"):
        Migration(shop.folder / "mapping.toml").follow_final(
            switch_early=True, on_ready=kill_connections
        )
    assert shop.refuses(1, "seal", "--json").findings == [("", None, "no_verdict", 0)]


@pytest.mark.parametrize(
    "sql",
    [
        "INSERT INTO item VALUES (NULL, NULL, 1)",
        "INSERT INTO ids VALUES (9, '')",
        "INSERT INTO refund VALUES (1)",
    ],
    ids=["a mapped table", "an identity", "a child"],
)
def test_a_target_that_has_changed_since_its_verdict_is_not_written(shop, sql):
    shop.target("CREATE TABLE refund (item bigint, FOREIGN KEY (item) REFERENCES item (id))")
    shop.passes("follow", "--final")
    shop.target(sql)
    shop.legacy("DELETE FROM line WHERE id = 2")
    for command in WRITERS:
        assert "the new system may be using it" in shop.refuses(2, *command).err
    assert shop.passes("unseal", "--reason", "a rehearsal", "--json").json["lifted"] == "checkpoint"
    shop.passes("map", "--all")


def test_a_checkpoint_stands_until_a_row_is_changed(shop):
    shop.passes("follow", "--final")
    shop.passes("map", "--all")
    shop.passes("idem", "--all")
    shop.target("CREATE TRIGGER no BEFORE UPDATE ON item FOR EACH ROW SIGNAL SQLSTATE '45000'")
    with following(shop) as after:
        assert did(after("UPDATE line SET price = 1 WHERE id = 1")) == (0, 0, 0, 1)
        shop.target("INSERT INTO item VALUES (NULL, NULL, 1)")
        with pytest.raises(Ac15Error, match="the new system may be using it"):
            after("DELETE FROM line")
    assert shop.target.value("SELECT COUNT(*) FROM item") == "4"


def test_follow_goes_on_after_a_rehearsal(shop):
    shop.target("CREATE TABLE refund (item bigint, FOREIGN KEY (item) REFERENCES item (id))")
    shop.passes("follow", "--final")
    with following(shop) as after:
        round_ = after("UPDATE line SET price = 1")
    shop.target("INSERT INTO refund VALUES (2)")
    assert (did(round_), round_.warnings[0].kind) == ((0, 3, 0, 0), "checkpoint_lifted")
    shop.legacy("DELETE FROM line WHERE id = 1")
    assert shop.passes("map2", "--all", "--prune", "--json").tables("pruned")["item"] == (1,)


def test_a_seal_says_and_records_that_it_did_not_verify_later_writes(shop):
    shop.passes("follow", "--final")
    shop.target("DELETE FROM item LIMIT 1")
    last_line = shop.passes("seal").out.splitlines()[-1]
    assert last_line.endswith("The target has been written since then, and was NOT verified again.")
    note = shop.target.value("SELECT note FROM ac15_seal WHERE event = 'sealed'")
    assert "The target has been written since, in item (3 rows then, 2 now)." in note


@pytest.mark.parametrize(
    ("in_target", "in_legacy", "status", "remarks"),
    [
        ("DO 0", "DO 0", 0, []),
        ("DELETE FROM item LIMIT 1", "DO 0", 0, ["target_changed"]),
        ("DELETE FROM item", "DO 0", 1, ["missing"]),
        (NEW_ITEM, "UPDATE share SET closed = 1 WHERE id = 1", 1, ["extra", "extra"]),
        (NEW_ITEM, "DELETE FROM line", 0, ["legacy_shrunk", "target_changed"]),
        (
            NEW_ITEM,
            "DELETE FROM line LIMIT 1; UPDATE line SET price = 0",
            1,
            ["differing", "extra"],
        ),
        ("DO 0", "DELETE FROM line LIMIT 1", 1, ["extra"]),
        ("INSERT INTO ids VALUES (9, '')", "DELETE FROM line LIMIT 1", 1, ["extra"]),
        ("DO 0", "SET sql_log_bin = 0; UPDATE line SET price = 0", 1, ["differing"]),
    ],
)
def test_a_seal_takes_the_checkpoint_s_verdict_unless_legacy_went_on(
    shop, in_target, in_legacy, status, remarks
):
    verdict = shop.passes("follow", "--final", "--json").json
    shop.target(in_target)
    shop.legacy(in_legacy)
    sealed = shop.run("seal", "--json")
    assert (sealed.code, sealed.json["sealed"]) == (status, not status)
    assert bool(shop.run("status", "--json").json["faults"]) == bool(status)
    kinds = [finding["kind"] for finding in sealed.json["findings"] + sealed.json["warnings"]]
    assert [kind for kind in kinds if kind != "rounded"] == remarks
    assert status or sealed.json["verdict"]["verified_at"] == verdict["verified_at"]


def test_a_seal_reuses_no_verdict_after_a_failed_check_a_new_mapping_or_a_lost_legacy(shop):
    check = '[[checks]]\nname = "quiet"\non = "legacy"\ntables = ["wallet"]\n'
    check += 'sql = "SELECT * FROM sessions"'
    shop.use_mapping(MAPPING + check)
    shop.passes("follow", "--final")
    shop.target(NEW_ITEM)
    shop.legacy("INSERT INTO sessions VALUES (1)")
    assert ("wallet", None, "check", 1) in shop.run("seal", "--json").findings
    shop.use_mapping(MAPPING.replace("via_scale = 3", "via_scale = 3, negate = true"))
    assert ("wallet", "cents", "differing", 2) in shop.run("seal", "--json").findings
    shop.setenv(AC15_LEGACY_PASS="mistyped")
    assert "`seal --unverified` seals without a verdict." in shop.refuses(2, "seal").err


def test_each_mapping_file_has_a_checkpoint_of_its_own(shop):
    other = section(shop, "id int PRIMARY KEY", rows="(1)", name="more")
    shop.passes("follow", "--final")
    shop.use_mapping(other)
    shop.passes("follow", "--final")
    shop.passes("clean", "--all")
    shop.target(NEW_ITEM)
    assert "the new system may be using it" in shop.refuses(2, "map").err
    shop.use_mapping(MAPPING)
    assert "the new system may be using it" in shop.refuses(2, "clean2", "--all").err


def test_a_changed_mapping_or_another_command_calls_for_a_full_resync(shop):
    everything = ["wallet", "stake", "purchase", "item"]
    shop.passes("follow", "--final")
    shop.use_mapping(MAPPING.replace("scale = 2", 'scale = 2, rounding = "half_even"'))
    assert resynced_sections(shop) == everything
    assert shop.target.value("SELECT MIN(cents) FROM wallet") == "5012"
    shop.passes("map", "--all")
    assert resynced_sections(shop) == everything


def test_clean_all_undoes_every_row_once_follow_has_stopped(shop):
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
    for_status = ["in_step_at", "waiting", "faults", "rechecked_at"]  # a record may lack these
    assert list(stored) == ["source", "file", "offset", "birth", "sections", *for_status]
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


@pytest.mark.parametrize("option", ["--binlog-do-db=other", f"--binlog-ignore-db={LEGACY}"])
def test_a_log_that_leaves_legacy_out_is_named_at_the_start(make_site, option):
    with logging_server(options=[option]) as server:
        assert f"keeps {LEGACY} out of it." in with_shop(make_site(server)).refuses(2, "follow").err


def test_a_replica_that_does_not_log_is_named_at_the_start(make_site, logging):
    with logging_server(options=["--server-id=2", "--log-replica-updates=OFF"]) as replica:
        site, source = with_shop(make_site(replica)), logging.endpoint
        site.legacy(f"""CHANGE REPLICATION SOURCE TO SOURCE_HOST = '{source.host}',
            SOURCE_PORT = {source.port}, SOURCE_USER = 'nobody'; START REPLICA""")
        assert "a replica that logs no changes" in site.refuses(2, "follow").err
