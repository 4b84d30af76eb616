"""A checkpoint or a seal keeps ac15 away from a target that the new system may be using."""

import hashlib
import json
import stat

import pytest
from sites import LEAST_PRIVILEGES, TARGET
from small_tables import edit_mapping, one_table

from fixture import Ac15Error, Migration, Scope

pytestmark = pytest.mark.servers

COLUMNS = "id int AUTO_INCREMENT PRIMARY KEY, payee varchar(9)"


@pytest.fixture
def mapped(blank):
    one_table(blank, COLUMNS, rows="(1, 'ann'), (2, 'bob'), (3, 'cy')")
    blank.passes("map", "--all")
    return blank


def every_byte(site):
    definitions = [site.target(f"SHOW CREATE TABLE {t}") for (t,) in site.target("SHOW TABLES")]
    return definitions, site.target.contents()


def events(outcome):
    return [event["event"] for event in outcome.json["history"]]


def test_after_a_seal_no_command_or_method_changes_a_byte(mapped):
    mapped.passes("seal")
    mapped.legacy(
        "DELETE FROM t WHERE id = 1; UPDATE t SET payee = 'eve'; INSERT INTO t VALUES (9, '')"
    )
    (mapped.folder / "target.sql").write_text("CREATE TABLE more (id int)")
    before, migration, everything = (
        every_byte(mapped),
        Migration(mapped.folder / "mapping.toml"),
        Scope(all=True),
    )
    for command in (
        ["map"],
        ["map", "--all", "--prune", "--overwrite", "--max-prune", 9],
        ["idem", "--all"],
        ["clean", "--force"],
        ["clean", "--all", "--force"],
        ["follow", "--overwrite", "--new-legacy"],
        ["follow", "--final", "--switch-early", "--overwrite"],
        ["ddl"],
        [
            "init",
            "--legacy",
            mapped.legacy.name,
            "--target",
            TARGET,
            "--create-from",
            "target.sql",
            "new.toml",
        ],
    ):
        assert "its migration has ended" in mapped.refuses(2, *command).err
    for method in (
        lambda: migration.map(everything, overwrite=True, prune=True),
        lambda: migration.idem(everything),
        lambda: migration.clean(everything, force=True),
        lambda: next(migration.follow(overwrite=True)),
        lambda: migration.follow_final(overwrite=True),
        migration.ddl,
    ):
        with pytest.raises(Ac15Error, match="its migration has ended"):
            method()
    assert migration.seal().passed and migration.seal(unverified=True).passed
    assert every_byte(mapped) == before


@pytest.mark.parametrize(
    ("side", "sql", "kind"),
    [
        ("legacy", "UPDATE t SET payee = 'eve' WHERE id = 1", "differing"),
        ("target", "INSERT INTO t VALUES (7, '')", "extra"),
    ],
)
def test_a_seal_needs_a_passing_verdict_or_is_recorded_as_unverified(mapped, side, sql, kind):
    getattr(mapped, side)(sql)
    refused = mapped.refuses(1, "seal", "--json")
    assert (refused.json["sealed"], [f[2] for f in refused.findings]) == (False, [kind])
    assert events(mapped.passes("seal", "--unverified", "--json")) == ["sealed unverified"]
    assert mapped.passes("seal").out.endswith("is sealed, WITHOUT a verdict.\n")
    assert "no evidence" in mapped.refuses(2, "seal", "--evidence", "out").err
    mapped.refuses(2, "map")


def test_a_seal_verifies_every_batch(site):
    site.passes("map", "--all")
    assert {table for table, *_ in site.run("seal", "--json").findings} >= {"t_expenditure_log"}
    site.passes("map2", "--all")
    assert "1,729 rows match in every mapped column" in site.passes("seal").out


def test_unseal_lifts_the_seal_and_records_the_reason(mapped):
    assert "neither a seal nor a checkpoint" in mapped.refuses(2, "unseal", "--reason", "x").err
    mapped.passes("seal")
    assert "Give a reason" in mapped.refuses(2, "unseal", "--reason", " ").err
    mapped.target("INSERT INTO t VALUES (4, 'dee')")
    history = mapped.passes("unseal", "--reason", "went back; it's 5%\x1b", "--json").json[
        "history"
    ]
    assert [(event["event"], event["account"].partition("@")[0]) for event in history] == [
        ("sealed", "root"),
        ("unsealed", "root"),
    ]
    assert history[1]["note"] == "went back; it's 5%\x1b"
    assert mapped.passes("clean", "--all", "--json").tables("deleted") == {"t": (3,)}


@pytest.mark.parametrize(
    "source",
    [
        'from = "t"',
        'from = "shown"',
        'select = "SELECT CAST(id AS SIGNED) AS id, payee FROM t"',
        'select = "SELECT * FROM t UNION ALL SELECT 100 + id, payee FROM t WHERE FALSE"',
    ],
)
def test_after_a_seal_the_target_issues_no_id_that_legacy_has_used(mapped, source):
    mapped.legacy(
        "INSERT INTO t VALUES (40, ''); DELETE FROM t WHERE id = 40;"
        "CREATE VIEW shown AS SELECT * FROM t"
    )
    edit_mapping(mapped, 'from = "t"', source)
    mapped.use_account(LEAST_PRIVILEGES)
    assert "Run: ALTER TABLE `t` AUTO_INCREMENT = 41;" in mapped.refuses(1, "seal").out
    mapped.use_account(f"{LEAST_PRIVILEGES}, ALTER")
    mapped.passes("seal")
    assert mapped.target.value("INSERT INTO t (payee) VALUES (''); SELECT MAX(id) FROM t") == "41"


def test_a_transaction_that_holds_the_table_gets_the_statement_and_no_long_queue(
    mapped, monkeypatch
):
    monkeypatch.setattr("fixture.commands.verdict.counters.ATTEMPTS", 1)
    mapped.legacy("ALTER TABLE t AUTO_INCREMENT = 50")
    mapped.target("BEGIN; SELECT * FROM t")
    assert mapped.run("seal", "--json").findings == [("t", "id", "next_id", 0)]


def test_an_account_that_may_only_select_in_legacy_can_seal_and_sees_an_open_write(mapped):
    mapped.legacy(f"""DROP USER IF EXISTS reader; CREATE USER reader IDENTIFIED BY 'reader';
        GRANT SELECT ON {mapped.legacy.name}.* TO reader""")
    mapped.setenv(AC15_LEGACY_USER="reader", AC15_LEGACY_PASS="reader")
    mapped.legacy("BEGIN; DELETE FROM t WHERE id = 1")
    outcome = mapped.run("seal", "--json")
    mapped.legacy("ROLLBACK")
    assert outcome.findings == [("", None, "uncommitted", 0)]
    is_mysql = "MariaDB" not in mapped.legacy.value("SELECT VERSION()")
    assert ("whether legacy is a replica" in mapped.passes("seal").out) == is_mysql


def test_retire_exports_the_journal_and_keeps_the_seal(mapped):
    assert "Run `ac15 seal` first" in mapped.refuses(2, "retire", "out").err
    mapped.passes("seal")
    entries = mapped.target("SELECT HEX(row_key), HEX(digest) FROM ac15_journal")
    assert "is not empty" in mapped.refuses(2, "retire", ".").err
    assert mapped.passes("retire", "out", "--json").tables("rows") == {
        "ac15_journal": (3,),
        "ac15_scopes": (1,),
    }
    folder = mapped.folder / "out"
    manifest, rows = (
        json.loads((folder / "retired.json").read_text()),
        (folder / "ac15_journal.jsonl").read_bytes(),
    )
    assert (manifest["format"], manifest["tables"][0]["in_hex"]) == (1, ["row_key", "digest"])
    assert manifest["tables"][0]["sha256"] == hashlib.sha256(rows).hexdigest()
    assert [
        (row["row_key"], row["digest"]) for row in map(json.loads, rows.splitlines())
    ] == entries
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert mapped.target("SHOW TABLES") == [("ac15_checkpoint",), ("ac15_seal",), ("t",)]
    assert events(mapped.passes("seal", "--json")) == ["sealed", "retired"]
    mapped.refuses(2, "map")
    mapped.passes("verify", "--all")


def test_an_account_that_may_not_drop_the_journal_is_given_the_statement(mapped):
    mapped.use_account(LEAST_PRIVILEGES)
    mapped.passes("seal")
    assert (
        "or run: DROP TABLE `ac15_journal`, `ac15_scopes`;"
        in mapped.refuses(2, "retire", "out").err
    )


@pytest.mark.parametrize("table", ["seal", "checkpoint"])
def test_a_later_format_is_refused(mapped, table):
    mapped.passes("seal")
    mapped.passes("unseal", "--reason", "again")
    mapped.target(f"ALTER TABLE ac15_{table} COMMENT 'ac15 {table}, format 2'")
    assert f"this release reads 'ac15 {table}, format 1'" in mapped.refuses(2, "map").err
