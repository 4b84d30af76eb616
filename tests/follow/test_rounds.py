"""What a round does with legacy's changes."""

import pytest
from following import MAPPING, all_verifies, did, following, resyncs, with_shop
from small_tables import one_table, section

from fixture import Ac15Error
from fixture.db.failures import ErrorKind
from fixture.db.session import ServerWarning

pytestmark = pytest.mark.servers

A, B, C = (f"REPEAT('{letter}', 32)" for letter in "abc")
STAKES = "SELECT old, campus, amount FROM stake JOIN ids ON new = owner ORDER BY 1, 2"


def kinds(round_):
    return {(finding.table, finding.kind) for finding in round_.findings}


def test_rows_are_followed_by_their_keys(shop, subtests):
    changes = {
        "nothing": ("INSERT INTO sessions VALUES (1)", (0, 0, 0, 0)),
        "an update": ("UPDATE account SET balance = 99.985 WHERE uid = 1", (0, 1, 0, 0)),
        "a new party": ("INSERT INTO account VALUES (3, 1)", (1, 0, 0, 0)),
        "a delete": ("DELETE FROM account WHERE uid = 2", (0, 0, 1, 0)),
        "a new target key": ("UPDATE share SET campus = 201 WHERE id = 1", (1, 0, 1, 0)),
        "a new legacy key": ("UPDATE share SET id = 9 WHERE id = 1", (1, 0, 1, 0)),
        "leaving `where`": ("UPDATE share SET closed = 1 WHERE id = 2", (0, 0, 1, 0)),
        "entering it": ("UPDATE share SET closed = 0, uid = 1 WHERE id = 2", (1, 0, 0, 0)),
        "two rows swap keys": (
            "UPDATE share SET campus = 0 WHERE id = 2; UPDATE share SET campus = 7 WHERE id = 9;"
            "UPDATE share SET campus = 201 WHERE id = 2",
            (2, 0, 2, 0),
        ),
        "a rollback": ("BEGIN; DELETE FROM share; ROLLBACK", (0, 0, 0, 0)),
        "a child, then its parent": (
            f"INSERT INTO line VALUES (4, {C}, 1); INSERT INTO orders VALUES ({C}, 1, '1')",
            (2, 0, 0, 0),
        ),
        "a parent, then its children": (
            f"DELETE FROM orders WHERE no = {A}; DELETE FROM line WHERE no = {A}",
            (0, 0, 3, 0),
        ),
        "a parent's key": (
            f"UPDATE orders SET no = {A} WHERE no = {B}; UPDATE line SET no = {A} WHERE no = {B}",
            (1, 1, 1, 0),
        ),
        "a new log file": ("FLUSH LOGS; UPDATE line SET price = 2 WHERE id = 4", (0, 1, 0, 0)),
    }
    with following(shop) as after:
        assert (did(after.first), after.first.verified) == ((9, 0, 0, 0), 9)
        for name, (sql, expected) in changes.items():
            with subtests.test(name):
                round_ = after(sql)
                assert (did(round_), resyncs(round_), round_.findings) == (expected, {}, ())
    assert shop.target(STAKES) == [("1", "7", "5.00"), ("1", "201", "6.00")]
    assert shop.target("SELECT cents FROM wallet ORDER BY 1") == [("100",), ("9999",)]
    assert all_verifies(shop)["last_round"]["whole_passes"] == []


def test_a_bad_row_waits_and_stops_no_other(shop):
    shop.legacy(f"UPDATE orders SET price = 'ten' WHERE no = {A}")
    with following(shop) as after:
        assert did(after.first) == (6, 0, 0, 3)
        assert kinds(after.first) == {("purchase", "not_a_number"), ("item", "unmapped")}
        round_ = after("INSERT INTO line VALUES (7, 'no parent', 1)", "UPDATE line SET price = 3")
        assert did(round_) == (0, 1, 0, 4)
    assert ("", None, "waiting", 0) in shop.run("follow", "--final", "--json").findings
    with following(shop) as after:
        assert (did(after.first), resyncs(after.first)) == ((0, 0, 0, 4), {})
        assert did(after(f"UPDATE orders SET price = '10' WHERE no = {A}")) == (3, 0, 0, 1)
        assert did(after("DELETE FROM line WHERE id = 7")) == (0, 0, 0, 0)
    all_verifies(shop)


def test_someone_s_edit_is_kept_and_tried_again_each_round(shop):
    with following(shop) as after:
        shop.target("UPDATE wallet SET cents = 1 WHERE cents = 10000")
        round_ = after("UPDATE account SET balance = balance + 1")
        assert (did(round_), kinds(round_)) == ((0, 1, 0, 1), {("wallet", "changed")})
        assert kinds(after("DELETE FROM account WHERE uid = 1")) == {("wallet", "changed")}
        shop.target("UPDATE wallet SET cents = 10000 WHERE cents = 1")
        assert did(after()) == (0, 0, 1, 0)
        shop.target("UPDATE wallet SET cents = 1")
        assert did(after("UPDATE account SET balance = 7")) == (0, 0, 0, 1)
    assert shop.run("follow", "--final").code == 1
    assert shop.target("SELECT cents FROM wallet") == [("1",)]
    shop.passes("follow", "--final", "--overwrite")
    assert shop.target("SELECT cents FROM wallet") == [("700",)]


def test_a_row_that_is_not_ours_is_never_pruned(shop):
    shop.target("INSERT INTO item VALUES (50, NULL, 1)")
    with following(shop) as after:
        assert (did(after.first), kinds(after.first)) == ((9, 0, 0, 1), {("item", "extra")})
        assert did(after("INSERT INTO line VALUES (50, '', 1); DELETE FROM line WHERE id = 50"))[
            :3
        ] == (0, 0, 0)
    assert shop.target("SELECT price FROM item WHERE id = 50") == [("1.00",)]


def test_two_rows_with_one_target_key_wait_until_one_is_gone(shop):
    shop.legacy("ALTER TABLE share DROP KEY uid")
    with following(shop) as after:
        round_ = after("INSERT INTO share VALUES (3, 1, 200, 9, 0)")
        assert (did(round_), kinds(round_)) == ((0, 0, 0, 1), {("stake", "clash")})
        assert did(after("DELETE FROM share WHERE id = 1")) == (1, 0, 1, 0)
    assert shop.target(STAKES)[0] == ("1", "200", "9.00")
    all_verifies(shop)


@pytest.mark.parametrize(
    ("change", "sql", "expected"),
    [
        ((), "TRUNCATE share", {"stake": "legacy ran TRUNCATE on what it reads"}),
        (
            (),
            "ALTER TABLE account MODIFY balance double NOT NULL FIRST; DELETE FROM account LIMIT 1",
            {"wallet": "legacy ran ALTER on what it reads"},
        ),
        (
            (),
            "SET binlog_format = STATEMENT; UPDATE account SET balance = 3",
            {"wallet": "a change was logged as a statement. Set binlog_format = ROW"},
        ),
        (
            (
                'from = "account"',
                'select = "SELECT * FROM account WHERE uid NOT IN (SELECT n FROM sessions)"',
            ),
            "INSERT INTO sessions VALUES (1)",
            {"wallet": "sessions changed, which its SQL or view reads"},
        ),
        (
            ('from = "account"', 'from = "outer_view"'),
            "UPDATE account SET balance = 3",
            {"wallet": "account changed, which its SQL or view reads"},
        ),
        (
            ('"closed = 0"', '"closed = 0 AND uid IN (SELECT uid FROM account WHERE balance > 9)"'),
            "UPDATE account SET balance = 3 WHERE uid = 1",
            {"stake": "account changed, which its SQL or view reads"},
        ),
    ],
)
@pytest.mark.long
def test_a_change_without_keys_gets_a_full_resync(logged, change, sql, expected):
    shop = with_shop(logged, MAPPING.replace(*change) if change else MAPPING)
    shop.legacy(
        "CREATE VIEW inner_view AS SELECT * FROM account; "
        "CREATE VIEW outer_view AS SELECT * FROM inner_view"
    )
    with following(shop, max_prune=2) as after:
        round_ = after(sql)
        assert (resyncs(round_), round_.waiting) == (expected, 0)
        assert sum(did(round_)) > 0
        assert resyncs(after()) == {}
    assert all_verifies(shop)["last_round"]["whole_passes"] == []


def test_a_cascade_from_an_unmapped_table_gets_a_full_resync(shop):
    shop.legacy("""
        CREATE TABLE school (id int PRIMARY KEY, name text);
        CREATE TABLE campus (id tinyint unsigned PRIMARY KEY, school int,
          FOREIGN KEY (school) REFERENCES school (id) ON DELETE CASCADE);
        INSERT INTO school VALUES (1, ''), (2, ''); INSERT INTO campus VALUES (200, 1), (7, 2);
        ALTER TABLE share ADD FOREIGN KEY (campus) REFERENCES campus (id)
          ON DELETE CASCADE ON UPDATE CASCADE""")
    with following(shop) as after:
        assert (
            resyncs(
                after("UPDATE school SET name = 'x'; UPDATE campus SET school = 2 WHERE id = 7")
            )
            == {}
        )
        assert list(resyncs(after("UPDATE campus SET id = 8 WHERE id = 7"))) == ["stake"]
        assert list(resyncs(after("DELETE FROM school WHERE id = 1"))) == ["stake"]
    assert shop.target(STAKES) == [("2", "8", "6.00")]


def test_a_reference_that_was_dropped_is_filled_when_its_parent_comes(logged):
    shop = with_shop(
        logged, MAPPING.replace('of = "purchase"', 'of = "purchase", unmapped = "null"')
    )
    with following(shop) as after:
        assert did(after(f"INSERT INTO line VALUES (4, {C}, 1)")) == (1, 0, 0, 0)
    shop.legacy(f"INSERT INTO orders VALUES ({C}, 1, '1')")
    all_verifies(shop)
    assert (
        shop.target.value(
            "SELECT no FROM item JOIN purchase p ON p.id = purchase_id WHERE item.id = 4"
        )
        == "c" * 32
    )


def test_rows_that_are_set_aside_are_worked_out_again(logged):
    mapping = MAPPING.replace('key = ["no"]', 'key = ["no"]\nset_aside = { not_a_number = 1 }')
    shop = with_shop(
        logged, mapping.replace('key = ["id"]', 'key = ["id"]\nset_aside = { orphan = 2 }')
    )
    shop.legacy(f"UPDATE orders SET price = 'ten' WHERE no = {A}")
    assert "3 rows set aside" in shop.passes("follow", "--final").out
    shop.legacy(f"UPDATE orders SET price = IF(no = {A}, '10', 'twenty')")
    all_verifies(shop)
    assert shop.target("SELECT id FROM item ORDER BY 1") == [("1",), ("2",)]


def test_a_text_id_that_legacy_holds_equal_to_another_is_not_made_a_second_party(logged):
    logged.legacy(
        "CREATE TABLE pay (id int PRIMARY KEY, who varchar(9)); INSERT INTO pay VALUES (1, 'acme')"
    )
    logged.target(
        "CREATE TABLE pay (id int PRIMARY KEY, who char(26)); "
        "CREATE TABLE ids (old varchar(9) COLLATE utf8mb4_bin PRIMARY KEY, new char(26))"
    )
    logged.use_mapping(
        MAPPING.partition("[tables")[0]
        + 'equal_ids = "one"\n[tables.pay]\nfrom = "pay"\nkey = ["id"]\n'
        'columns = { id = "id", who = { rule = "identity", from = "who", of = "user" } }'
    )
    with following(logged) as after:
        after("INSERT INTO pay VALUES (2, 'ACME'), (3, 'other')")
    all_verifies(logged, [1])
    assert logged.target("SELECT old FROM ids ORDER BY 1") == [("acme",), ("other",)]


def test_an_alter_that_is_under_way_is_waited_out(shop, monkeypatch):
    def being_altered(*_):
        raise ServerWarning(1684, "Its definition is being modified.", ErrorKind.TRANSIENT)

    monkeypatch.setattr("fixture.commands.follow.PAUSE_SECONDS", 0)
    with following(shop) as after:
        with monkeypatch.context() as patched:
            patched.setattr("fixture.db.mysql.schema.read_table", being_altered)
            round_ = after("ALTER TABLE line COMMENT = 'x'; DELETE FROM line WHERE id = 1")
        assert [warning.kind for warning in round_.warnings] == ["interrupted"]
        assert did(after()) == (0, 0, 1, 0)


def test_a_schema_that_no_longer_fits_stops_follow(shop):
    with following(shop) as after:
        assert resyncs(after("ALTER TABLE sessions ADD more int")) == {}
        with pytest.raises(Ac15Error, match="tip"):
            after("ALTER TABLE line ADD tip int")


@pytest.mark.long
def test_in_a_cycle_a_bad_row_holds_up_only_those_that_need_it(logged):
    columns = "(id int PRIMARY KEY, next int, n int"
    logged.legacy(
        f"CREATE TABLE ring {columns}); INSERT INTO ring VALUES (1, 1, 1), (2, 3, -1), (3, 2, 1)"
    )
    logged.target(
        f"CREATE TABLE ring {columns}, CHECK (n > 0), FOREIGN KEY (next) REFERENCES ring (id))"
    )
    logged.use_mapping(
        '[tables.ring]\nfrom = "ring"\nkey = ["id"]\n'
        'columns = { id = "id", next = "next", n = "n" }'
    )
    pairs = ", ".join(f"({n}, {n ^ 1}, 1)" for n in range(100, 6100))
    with following(logged) as after:
        assert (did(after.first), kinds(after.first)) == (
            (1, 0, 0, 2),
            {("ring", "rejected"), ("ring", "orphan")},
        )
        assert did(after(f"INSERT INTO ring VALUES (4, 3, 1), {pairs}")) == (6000, 0, 0, 3)
        assert did(after("UPDATE ring SET n = 1")) == (3, 0, 0, 0)
        assert did(after("DELETE FROM ring WHERE id > 1")) == (0, 0, 6003, 0)


def test_a_decimal_with_no_whole_digit_keeps_its_last_one(logged):
    for side in (logged.legacy, logged.target):
        side("CREATE TABLE rate (k decimal(5,5) PRIMARY KEY, share decimal(3,3))")
    logged.legacy("INSERT INTO rate VALUES (-0.00012, 0.125), (0.00013, -0.999)")
    logged.use_mapping(
        '[tables.rate]\nfrom = "rate"\nkey = ["k"]\ncolumns = { k = "k", share = "share" }'
    )
    logged.passes("map", "--all")
    assert logged.target("SELECT * FROM rate") == [("-0.00012", "0.125"), ("0.00013", "-0.999")]
    with following(logged) as after:
        assert did(after("UPDATE rate SET k = 0.00014 WHERE k > 0")) == (1, 0, 1, 0)


def test_a_row_on_which_the_mapping_s_sql_warns_waits_by_itself(logged):
    more = 'where = "status = 1"'
    one_table(logged, "id int PRIMARY KEY, status varchar(8)", rows="(1, '1')", more=more)
    with following(logged) as after:
        round_ = after("INSERT INTO t VALUES (2, 'void'), (3, '1')")
    assert did(round_) == (1, 0, 0, 1)
    assert [(f.kind, f.examples[0].key) for f in round_.findings] == [("warned", {"id": "2"})]


def test_a_key_may_be_a_constant(logged):
    mapping = section(
        logged,
        "id int PRIMARY KEY, v int",
        "k char(3) PRIMARY KEY, v int",
        "(1, 1)",
        key=["k"],
        k=None,
        more='ignore = ["id"]',
    )
    logged.use_mapping(mapping + 'k = { rule = "constant", value = "fee" }')
    with following(logged) as after:
        assert did(after("DELETE FROM t; INSERT INTO t VALUES (2, 5)")) == (1, 0, 1, 0)
        assert did(after("DELETE FROM t")) == (0, 0, 1, 0)


def test_a_round_verifies_by_digests_what_it_has_just_written(logged, monkeypatch):
    one_table(logged, "id INT PRIMARY KEY, n INT", rows="(1, 1), (2, 2)")
    with following(logged) as after:
        monkeypatch.delattr("fixture.verify.row_comparer.RowComparer.run")
        round_ = after("UPDATE t SET n = 3 WHERE id = 2", "INSERT INTO t VALUES (4, 4)")
    assert (did(round_), round_.verified) == ((1, 1, 0, 0), 2)
