"""`follow` deletes what the log shows deleted, and beyond that only up to a limit."""

import pytest
from following import all_verifies, did, following, resyncs
from sites import LEGACY
from small_tables import edit_mapping, one_table, section

from fixture import Ac15Error
from fixture.follow import resync

pytestmark = [pytest.mark.servers, pytest.mark.long]

COUNT_ROWS = "SELECT COUNT(*) FROM t"


def filled(site, rows, more=""):
    values = ", ".join(f"({n}, 0)" for n in range(rows))
    mapping = section(site, "id int PRIMARY KEY, closed int", rows=values, more=more)
    site.use_mapping(mapping + section(site, "id int PRIMARY KEY", rows="(1)", name="other"))
    return site


def refusal(round_):
    return [(finding.table, finding.kind, finding.rows) for finding in round_.findings]


@pytest.mark.parametrize(
    ("sql", "gone"),
    [
        ("TRUNCATE t", 3000),
        (
            "CREATE TABLE u LIKE t; INSERT INTO u VALUES (-1, 0);DROP TABLE t; RENAME TABLE u TO t",
            3000,
        ),
        (
            "SET sql_log_bin = 0; DELETE FROM t WHERE id <= 1000;"
            "SET sql_log_bin = 1; ALTER TABLE t COMMENT 'x'",
            1001,
        ),
    ],
)
def test_a_full_resync_that_would_prune_too_much_stops_before_any_write(logged, sql, gone):
    with following(filled(logged, 3000)) as after:
        assert refusal(after(sql)) == [("t", "max_prune", gone)]
        with pytest.raises(StopIteration):
            after()
    assert f"allow it with --max-prune {gone}." in logged.run("follow").out
    assert logged.run("follow", "--final", "--max-prune", gone - 1).code == 1
    assert logged.target.value(COUNT_ROWS) == "3000"
    last = logged.passes("follow", "--final", "--json", "--max-prune", gone).json["last_round"]
    assert last["pruned"] == gone


def test_the_verdict_is_under_the_limit_too(logged):
    with following(filled(logged, 3)):
        logged.legacy("SET sql_log_bin = 0; DELETE FROM t")
    assert logged.run("follow", "--final", "--json").findings == [("t", None, "max_prune", 3)]
    assert logged.target.value(COUNT_ROWS) == "3"


def test_slices_that_each_lack_few_rows_are_counted_together(logged, monkeypatch):
    monkeypatch.setattr("fixture.verify.slices.SLICE_ROWS", 500)
    with following(filled(logged, 3000)) as after:
        monkeypatch.setattr("fixture.follow.follower.BUSY_SECONDS", 99)
        round_ = after("SET sql_log_bin = 0; DELETE FROM t WHERE id % 2")
    assert (refusal(round_), logged.target.value(COUNT_ROWS)) == (
        [("t", "max_prune", 1500)],
        "3000",
    )


@pytest.mark.parametrize(
    "sql",
    ["DELETE FROM t", "UPDATE t SET closed = 1", "DELETE FROM t; ALTER TABLE t COMMENT 'x'"],
)
def test_deletes_that_the_log_shows_are_exempt_from_the_limit(logged, monkeypatch, sql):
    monkeypatch.setattr("fixture.follow.changes.LARGE_TRANSACTION_ROWS", 100)
    with following(filled(logged, 1200, 'where = "closed = 0"')) as after:
        assert did(after(sql)) == (0, 0, 1200, 0)


def test_a_few_rows_that_are_gone_without_a_trace_are_pruned(logged):
    with following(filled(logged, 3)) as after:
        round_ = after("SET binlog_format = STATEMENT; DELETE FROM t WHERE id > 0")
    assert (did(round_), list(resyncs(round_))) == ((0, 0, 2, 0), ["t"])


@pytest.mark.parametrize("first", [("follow", "--final"), ("map", "--all")], ids=["follow", "map"])
def test_a_database_of_another_name_has_to_be_asked_for(logged, first):
    filled(logged, 3).passes(*first)
    logged.legacy(f"""DROP DATABASE IF EXISTS staging; CREATE DATABASE staging;
        CREATE TABLE staging.t SELECT * FROM {LEGACY}.t WHERE id > 0;
        ALTER TABLE staging.t ADD PRIMARY KEY (id); RENAME TABLE other TO staging.other""")
    logged.setenv(AC15_LEGACY_DB="staging")
    for command in (["follow"], ["follow", "--final", "--overwrite", "--max-prune", 9]):
        assert (
            f"from the database {LEGACY}, and legacy is now staging"
            in logged.refuses(2, *command).err
        )
    logged.passes("follow", "--final", "--new-legacy")
    assert all_verifies(logged, [1])["tables"][0]["target_rows"] == 2


def test_what_someone_has_put_in_a_generated_column_stops_a_delete(logged):
    columns = "id int PRIMARY KEY, n int"
    one_table(
        logged,
        columns,
        f"{columns}, note text",
        "(1, 1), (2, 2)",
        more='generated = "note"',
        note=None,
    )
    with following(logged) as after:
        logged.target("UPDATE t SET note = 'wire 77' WHERE id = 1")
        assert did(after("UPDATE t SET n = 3")) == (0, 2, 0, 0)
        round_ = after("DELETE FROM t")
    assert (did(round_), refusal(round_)) == ((0, 0, 1, 1), [("t", "changed", 1)])
    assert logged.target("SELECT * FROM t") == [("1", "3", "wire 77")]


def test_a_row_that_someone_has_deleted_comes_back_only_if_asked_or_with_all_others(logged):
    with following(filled(logged, 3)) as after:
        logged.target("DELETE FROM t WHERE id = 1")
        round_ = after("UPDATE t SET closed = 1")
        assert (did(round_), refusal(round_)) == ((0, 2, 0, 1), [("t", "deleted", 1)])
    assert logged.run("follow", "--final").code == 1
    with following(logged, overwrite=True) as after:
        assert did(after.first) == (1, 0, 0, 0)
    logged.target("TRUNCATE t")
    assert all_verifies(logged, [1])["last_round"]["inserted"] == 3


def test_a_legacy_key_of_null_is_not_taken_for_gone(logged):
    more = 'legacy_key = ["code"]'
    one_table(
        logged,
        "id int, code char(1) UNIQUE",
        "id int PRIMARY KEY, code char(1)",
        "(5, NULL)",
        more=more,
    )
    with following(logged) as after:
        assert did(after("INSERT INTO t VALUES (5, 'y')"))[:3] == (0, 0, 0)
    assert logged.target("SELECT * FROM t") == [("5", None)]


@pytest.mark.parametrize(
    ("source", "sql"),
    [
        ('select = "SELECT * FROM t"\nlegacy_key = ["id"]', "DELETE FROM t"),
        ('from = "t"', "SET binlog_format = STATEMENT; DELETE FROM t"),
        ('from = "t"', "DELETE FROM parent"),
    ],
    ids=["beneath a select", "as a statement", "by a cascade"],
)
def test_a_delete_that_the_log_shows_without_keys_is_exempt_from_the_limit(logged, source, sql):
    edit_mapping(filled(logged, 3), 'from = "t"', source)
    logged.legacy("""CREATE TABLE parent (n int PRIMARY KEY); INSERT INTO parent VALUES (0);
        ALTER TABLE t ADD FOREIGN KEY (closed) REFERENCES parent (n) ON DELETE CASCADE""")
    with following(logged) as after:
        assert did(after(sql)) == (0, 0, 3, 0)
        after("INSERT IGNORE INTO parent VALUES (0); INSERT INTO t VALUES (1, 0), (2, 0)")
        round_ = after("DELETE FROM t WHERE id = 1; TRUNCATE t")
    assert [kind for _, kind, _ in refusal(round_)] == ["max_prune"]


@pytest.mark.parametrize("action", ["CASCADE", "RESTRICT"])
def test_a_child_table_that_is_made_while_it_runs_keeps_its_parent(logged, monkeypatch, action):
    monkeypatch.setattr("fixture.commands.follow.PAUSE_SECONDS", 0)
    with following(filled(logged, 3)) as after:
        logged.target(f"""CREATE TABLE note (t int, FOREIGN KEY (t) REFERENCES t (id)
            ON DELETE {action}); INSERT INTO note VALUES (1)""")
        assert [warning.kind for warning in after("DELETE FROM t WHERE id = 1").warnings] == [
            "interrupted"
        ]
        assert refusal(after()) == [("t", "in_use", 1)]
    assert logged.target("SELECT id FROM note JOIN t ON id = note.t") == [("1",)]


def test_a_column_that_is_added_while_it_runs_keeps_its_value(logged, monkeypatch):
    monkeypatch.setattr("fixture.commands.follow.PAUSE_SECONDS", 0)
    with following(filled(logged, 3)) as after:
        logged.target("ALTER TABLE t ADD memo text; UPDATE t SET memo = 'theirs'")
        after("DELETE FROM t WHERE id = 1")
        with pytest.raises(Ac15Error, match="memo"):
            after()
    assert logged.target.value(COUNT_ROWS) == "3"


def with_parents(site, rows):
    """Each row of `t` points to the parent `closed`, and goes with it. Parent 9 has no child."""
    filled(site, rows).legacy("""UPDATE t SET closed = id % 3;
        CREATE TABLE parent (n int PRIMARY KEY); INSERT INTO parent VALUES (0), (1), (2), (9);
        ALTER TABLE t ADD FOREIGN KEY (closed) REFERENCES parent (n) ON DELETE CASCADE""")
    return site


@pytest.mark.parametrize("is_refused_first", [False, True])
def test_a_logged_cascade_does_not_excuse_rows_that_went_without_a_trace(logged, is_refused_first):
    with following(with_parents(logged, 3300)):
        kept = "closed = 0" if is_refused_first else "FALSE"
        logged.legacy(f"SET sql_log_bin = 0; DELETE FROM t WHERE NOT ({kept}); SET sql_log_bin = 1")
    if is_refused_first:
        assert logged.run("follow", "--final").code == 1
    logged.legacy("DELETE FROM parent WHERE n = 9")
    assert logged.run("follow", "--final", "--json").findings[0][2] == "max_prune"
    assert logged.target.value(COUNT_ROWS) == "3300"


def test_a_cascade_that_comes_as_a_full_resync_begins_is_exempt_from_the_limit(logged, monkeypatch):
    queue = resync.queue_rows_that_are_gone

    def queue_and_delete(*arguments):
        queue(*arguments)
        logged.legacy("DELETE FROM parent WHERE n = 1")

    with following(with_parents(logged, 3300)) as after:
        monkeypatch.setattr(resync, "queue_rows_that_are_gone", queue_and_delete)
        assert did(after("DELETE FROM parent WHERE n = 0")) == (0, 0, 2200, 0)
