"""Rows that go wrong with no event of their own are corrected or reported."""

from types import SimpleNamespace

import pytest
from following import MAPPING as SHOP
from following import did, following, resyncs, with_shop
from sites import LEGACY

from fixture.binlog.statements import LoggedStatement
from fixture.follow import recheck
from fixture.follow.applier import Applier

pytestmark = pytest.mark.long

PARENT, CHILD = "p (id int PRIMARY KEY, code int UNIQUE)", "k (id int PRIMARY KEY, code int"
ROWS = "INSERT INTO p VALUES (1, 1); INSERT INTO k VALUES (1, 1)"
MAPPING = """
[tables.p]
from = "p"
key = ["id"]
columns = { id = "id", code = "code" }
[tables.k]
from = "k"
key = ["id"]
columns = { id = "id", code = "code" }
"""
LOOKED_UP = (
    MAPPING[: MAPPING.rindex('"code" }')]
    + """{ rule = "identity", from = "code", of = "p" } }
batch = 2
[identities.p]
table = "p"
legacy_id = "id"
canonical_id = "code"
"""
)
PLAIN = f"CREATE TABLE {PARENT}; CREATE TABLE {CHILD})"
POINTING = f"CREATE TABLE {PARENT}; "
POINTING += f"CREATE TABLE {CHILD}, FOREIGN KEY (code) REFERENCES p (code) ON UPDATE CASCADE)"
FIRING = f"{PLAIN}; CREATE TRIGGER t AFTER UPDATE ON p FOR EACH ROW UPDATE k SET code = 7"
COMPUTED = POINTING.replace("UNIQUE", ", g int AS (code) STORED UNIQUE").replace(
    "p (code)", "p (g)"
)
THROUGH_VIEW = FIRING.replace("UPDATE k", "UPDATE w") + "; CREATE VIEW w AS SELECT * FROM k"
NUMBERED = POINTING.replace("UNIQUE", "AUTO_INCREMENT UNIQUE")
FIRING_ABOVE = f"""CREATE TABLE {PARENT}; CREATE TABLE m (code int PRIMARY KEY) SELECT 1 AS code;
    CREATE TABLE {CHILD}, FOREIGN KEY (code) REFERENCES m (code) ON UPDATE CASCADE);
    CREATE TRIGGER t AFTER UPDATE ON p FOR EACH ROW UPDATE m SET code = 7"""
MERGED = f"CREATE TABLE {PARENT}; CREATE TABLE part (id int PRIMARY KEY, code int) ENGINE=MyISAM;"
MERGED += f"CREATE TABLE {CHILD}) ENGINE=MERGE UNION=(part) INSERT_METHOD=LAST"
VIEWED = f"CREATE TABLE {PARENT}; CREATE DATABASE crm;"
VIEWED += "CREATE TABLE crm.x (id int PRIMARY KEY, code int);"
VIEWED += "CREATE VIEW k AS SELECT * FROM crm.x"


@pytest.mark.parametrize(
    ("legacy", "target", "mapping", "change", "status", "code"),
    [
        (PLAIN, POINTING, MAPPING, "UPDATE p SET code = 2", 1, "2"),
        (PLAIN, NUMBERED, MAPPING, "UPDATE p SET code = 2", 1, "2"),
        (PLAIN, FIRING_ABOVE, MAPPING, "UPDATE p SET code = 2", 1, "7"),
        (PLAIN, FIRING, MAPPING, "UPDATE p SET code = 2", 1, "7"),
        (PLAIN, COMPUTED, MAPPING, "UPDATE p SET code = 2", 1, "2"),
        (PLAIN, THROUGH_VIEW, MAPPING, "UPDATE p SET code = 2", 1, "7"),
        (PLAIN, PLAIN, LOOKED_UP, "UPDATE p SET code = 2", 0, "2"),
        (MERGED, PLAIN, MAPPING, "UPDATE part SET code = 2", 0, "2"),
        (VIEWED, PLAIN, MAPPING, "UPDATE crm.x SET code = 2", 0, "2"),
        (
            POINTING,
            PLAIN,
            MAPPING,
            "UPDATE p SET code = 2; SET GLOBAL sql_quote_show_create = 0",
            0,
            "2",
        ),
    ],
    ids=[
        "the target's cascade",
        "a kept id",
        "a trigger above a cascade",
        "its trigger",
        "a computed parent",
        "a trigger's view",
        "a mapped identity",
        "MERGE",
        "a hidden database",
        "no quotes",
    ],
)
def test_the_child_is_corrected_or_fails_the_run(
    logged, legacy, target, mapping, change, status, code
):
    logged.legacy(f"DROP DATABASE IF EXISTS crm; {legacy}; {ROWS}")
    logged.legacy(f"""DROP USER IF EXISTS reader; CREATE USER reader IDENTIFIED BY 'reader';
        GRANT SELECT, SHOW VIEW ON {LEGACY}.* TO reader;
        GRANT REPLICATION SLAVE, REPLICATION CLIENT, PROCESS ON *.* TO reader""")
    logged.setenv(AC15_LEGACY_USER="reader", AC15_LEGACY_PASS="reader")
    logged.target(target)
    logged.use_mapping(mapping)
    logged.passes("follow", "--final")
    logged.legacy(change)
    statuses = [
        logged.run(*command).code
        for command in (
            ["follow", "--final"],
            ["verify", "--all", "--batch", 1 + mapping.count("batch")],
        )
    ]
    logged.legacy("SET GLOBAL sql_quote_show_create = 1")
    assert (statuses, logged.target.value("SELECT code FROM k")) == ([status, status], code)


def test_children_of_a_parent_that_came_back_under_a_new_id_are_corrected(shop):
    shop.target("ALTER TABLE item DROP FOREIGN KEY item_ibfk_1")
    with following(shop):
        shop.target("DELETE FROM purchase WHERE price = 10")
    shop.passes("follow", "--final", "--overwrite")
    assert shop.target("SELECT purchase_id FROM item ORDER BY id") == [("3",), ("3",), ("2",)]


def test_a_view_over_a_table_that_the_account_cannot_see_is_read_again(logged):
    shop = with_shop(logged, SHOP.replace('from = "account"', 'from = "shown"'))
    shop.legacy("""CREATE VIEW shown AS SELECT * FROM account;
        DROP USER IF EXISTS reader; CREATE USER reader IDENTIFIED BY 'reader';
        GRANT REPLICATION SLAVE, REPLICATION CLIENT, PROCESS ON *.* TO reader""")
    for table in ("shown", "share", "orders", "line"):
        shop.legacy(f"GRANT SELECT, SHOW VIEW ON {table} TO reader")
    shop.setenv(AC15_LEGACY_USER="reader", AC15_LEGACY_PASS="reader")
    shop.passes("follow", "--final")
    shop.legacy("UPDATE account SET balance = IF(uid = 1, 50.125, 100)")
    assert shop.passes("follow", "--final", "--json").json["last_round"]["updated"] == 2


@pytest.fixture
def with_time(monkeypatch):
    """Each round verifies every table again."""
    monkeypatch.setattr("fixture.follow.follower.BUSY_SECONDS", 99)
    monkeypatch.setattr("fixture.follow.recheck.TIME_SHARE", 10**9)
    monkeypatch.setattr("fixture.verify.slices.SLICE_ROWS", 1)


def test_what_the_log_omits_is_found_while_follow_has_time(shop, with_time):
    with following(shop) as after:
        round_ = after("SET sql_log_bin = 0; UPDATE line SET price = 10 - price WHERE id < 3")
        assert (did(round_), resyncs(round_), round_.rechecked) == ((0, 2, 0, 0), {}, 9)
        assert did(after("INSERT INTO account VALUES (3, 1); DELETE FROM line WHERE id = 3")) == (
            1,
            0,
            1,
            0,
        )
        shop.target("UPDATE wallet SET cents = 0 WHERE cents = 100")
        assert [(f.table, f.kind) for f in after().findings] == [("wallet", "changed")]
        shop.target("UPDATE ids SET new = CONCAT(LEFT(new, 25), '!') WHERE old = 2")
        assert ("ids", "wrong_identity") in [(f.table, f.kind) for f in after().findings]


def test_a_row_that_changes_twice_around_a_recheck_costs_no_full_resync(
    shop, with_time, monkeypatch
):
    def once_before(owner, method, step):
        def stepping(*arguments):
            monkeypatch.setattr(owner, method, original)
            step()
            return original(*arguments)

        original = getattr(owner, method)
        monkeypatch.setattr(owner, method, stepping)

    def leave_the_section():
        shop.legacy("UPDATE share SET closed = 1 WHERE id = 1")
        once_before(Applier, "resolve_keys", lambda: shop.legacy("DELETE FROM share WHERE id = 1"))

    with following(shop) as after:
        once_before(recheck.Recheck, "run", leave_the_section)
        round_ = after()
    assert (did(round_), resyncs(round_)) == ((0, 0, 1, 0), {})


def test_verifying_again_takes_a_tenth_of_the_time(shop, monkeypatch):
    """By a clock on which each slice takes a second."""
    clock, verify = SimpleNamespace(now=0), recheck.compare_rows

    def slowly(*arguments):
        clock.now += 1
        return verify(*arguments)

    monkeypatch.setattr("fixture.follow.follower.BUSY_SECONDS", 99)
    monkeypatch.setattr(recheck, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(recheck, "compare_rows", slowly)
    with following(shop) as after:
        for _ in range(45):
            clock.now += 1
            after()
    assert clock.now == 45 + 6  # the first slice was due at once


def test_a_statement_that_names_nothing_of_ours_costs_no_full_resync(shop):
    shop.legacy("""DROP DATABASE IF EXISTS crm; CREATE DATABASE crm;
        CREATE TABLE crm.heartbeat (id int PRIMARY KEY, n int); SET binlog_format = STATEMENT""")
    with following(shop) as after:
        round_ = after(
            "INSERT INTO crm.heartbeat VALUES (1, 1) ON DUPLICATE KEY UPDATE n = 2",
            "INSERT INTO sessions VALUES (1)",
            "USE crm; CREATE TABLE account (n int); INSERT INTO account VALUES (1)",
        )
    assert resyncs(round_) == {}


@pytest.mark.parametrize(
    ("sql", "is_harmless", "is_ddl"),
    [
        ("/* app */ begin", True, False),
        ("analyze table a", True, False),
        ("ANALYZE UPDATE a SET v = 2", False, False),
        ("/**/ update a set v = 2 /* app */", False, False),
        ("/*!50000 update a set v = 2 */", False, False),
        ("-- why\ntruncate a", False, True),
        ("create table b as select f()", False, False),
    ],
)
def test_a_statement_is_harmless_only_if_it_is_known_to_be(sql, is_harmless, is_ddl):
    statement = LoggedStatement("", sql)
    assert (statement.changes_nothing, statement.is_ddl) == (is_harmless, is_ddl)
