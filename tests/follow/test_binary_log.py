"""`follow` reads keys of every type from the binary log, and loses no change in it."""

import threading
import time
from contextlib import contextmanager

import pytest
from following import LEGACY_SQL, all_verifies, did, following, logging_server, resyncs, with_shop
from sites import LEGACY, Database
from small_tables import one_table
from waiting import wait_until

from fixture.binlog.images import LoggedRows
from fixture.binlog.server import end_of_log
from fixture.db.mysql.session import MySQLSession
from fixture.follow.changes import ChangeCollector

pytestmark = [pytest.mark.servers, pytest.mark.long]

# A type, and two values of it. The rows have other columns that mysql-replication misreads.
KEYS = {
    "tinyint unsigned": ("200", "255"),
    "mediumint": ("-8388608", "-1"),
    "bigint unsigned": ("18446744073709551615", "9223372036854775808"),
    "int(5) zerofill": ("7", "4294967295"),
    "decimal(20,4)": ("-0.0005", "1234567890123456.0001"),
    r"enum('x','é','z\n\\n''')": ("'é'", r"'z\n\\n'''"),
    "varchar(9) CHARSET latin1": ("'Müller€'", "'it''s,'"),
    "varchar(300) CHARSET gbk": ("'賬戶錦'", "''"),
    "char(5) CHARSET utf16": ("'a'", "'中'"),
    "binary(4)": ("0xFF000000", "0x00000000"),
    "date": ("'2024-02-29'", "'1000-01-01'"),
    "datetime(3)": ("'2024-02-29 23:59:59.001'", "'2024-02-29'"),
    "timestamp(1)": ("'2024-03-31 02:30:00.5'", "'1970-01-01 00:00:01'"),
}


def is_mysql_8(site):
    return site.legacy.value("SELECT VERSION()").startswith(("8.", "9."))


@contextmanager
def setting(site, name, value):
    site.legacy(f"SET @was = @@GLOBAL.{name}; SET GLOBAL {name} = {value}")
    try:
        yield
    finally:
        site.legacy(f"SET GLOBAL {name} = @was")


def copying(site, types):
    mapping = ""
    for index, kind in enumerate(types):
        site.legacy(f"""CREATE TABLE t{index} (doc json, zero datetime DEFAULT '0000-00-00',
            raw blob, flags set('a','b'), k {kind} NOT NULL PRIMARY KEY, n int)""")
        site.target(f"CREATE TABLE t{index} (k {kind} NOT NULL PRIMARY KEY, n int)")
        mapping += f"""[tables.t{index}]\nfrom = "t{index}"\nkey = ["k"]
            columns = {{ k = "k", n = "n" }}
            ignore = ["doc", "zero", "raw", "flags"]\n"""
    site.legacy("CREATE TABLE one (k int PRIMARY KEY); INSERT INTO one VALUES (1)")
    site.target("CREATE TABLE one (k int PRIMARY KEY)")
    site.use_mapping(mapping + '[tables.one]\nfrom = "one"\nkey = ["k"]\ncolumns.k = "k"')


@pytest.mark.parametrize("metadata", ["MINIMAL", pytest.param("FULL", marks=pytest.mark.sweep)])
def test_each_type_of_key_is_read_from_the_log(logged, metadata):
    copying(logged, KEYS)
    rows = list(enumerate(KEYS.values()))
    with setting(logged, "binlog_row_metadata", metadata), following(logged) as after:
        for sql, expected in {
            "INSERT INTO t{} (k, doc, raw) VALUES ({}, JSON_ARRAY(1.5, NOW()), 0xFFFE)": (
                13,
                0,
                0,
                0,
            ),
            "UPDATE t{} SET n = 1, k = k": (0, 13, 0, 0),
            "UPDATE t{0} SET k = {2}": (13, 0, 13, 0),
            "DELETE FROM t{}": (0, 0, 13, 0),
        }.items():
            round_ = after(*(sql.format(index, *values) for index, values in rows))
            assert (did(round_), resyncs(round_)) == (expected, {})
    all_verifies(logged, [1])


def test_a_zero_date_is_a_key_like_any_other_and_a_year_gets_a_full_resync(logged):
    copying(logged, ["year"])
    logged.legacy(
        "CREATE TABLE days (d date, t datetime, s timestamp, n int, PRIMARY KEY (d, t, s))"
    )
    logged.target("CREATE TABLE days (n int PRIMARY KEY)")
    days = '\n[tables.days]\nfrom = "days"\nkey = ["n"]\nignore = ["d", "t", "s"]\ncolumns.n = "n"'
    logged.use_mapping((logged.folder / "mapping.toml").read_text() + days)
    with following(logged) as after:
        for sql, expected in {
            "INSERT INTO days VALUES (0, 0, 0, 1), ('2024-00-31', '2024-02-30', 0, 2)": (
                2,
                0,
                0,
                0,
            ),
            "DELETE FROM days": (0, 0, 2, 0),
        }.items():
            round_ = after(sql)
            assert (did(round_), resyncs(round_)) == (expected, {})
        round_ = after("INSERT INTO t0 (k) VALUES (2024)")
    assert did(round_) == (1, 0, 0, 0)
    assert resyncs(round_)["t0"].endswith("which is not read from the log")


def test_a_key_is_found_behind_a_value_of_any_type(logged):
    values = {
        **{kind: first for kind, (first, _) in KEYS.items()},
        **dict.fromkeys(["float", "double", "bit(9)", "year", "time(3)", "datetime(6)"], "0"),
        **dict.fromkeys(["char(255)", "tinytext", "mediumblob", "longtext"], "REPEAT('x', 255)"),
        "decimal(65,30)": "-1",
        "point": "POINT(1, 2)",
        "json": "JSON_ARRAY(REPEAT('x', 99))",
    }
    names = [f"c{index}" for index in range(len(values))]
    listed = ", ".join(map(" ".join, zip(names, values, strict=True)))
    logged.legacy(
        f"CREATE TABLE wide ({listed}, k int PRIMARY KEY); INSERT INTO wide (k) VALUES (1)"
    )
    logged.target("CREATE TABLE wide (k int PRIMARY KEY)")
    logged.use_mapping(
        f'[tables.wide]\nfrom = "wide"\nkey = ["k"]\nignore = {names}\ncolumns.k = "k"'
    )
    if is_mysql_8(logged):
        logged.legacy("SET binlog_row_value_options = PARTIAL_JSON")
    with following(logged) as after:
        for sql, expected in {
            f"INSERT INTO wide VALUES ({', '.join(values.values())}, 2)": (1, 0, 0, 0),
            f"UPDATE wide SET k = k + 2, {names[-1]} = JSON_SET({names[-1]}, '$[0]', 1)": (
                2,
                0,
                2,
                0,
            ),
        }.items():
            round_ = after(sql)
            assert (did(round_), resyncs(round_)) == (expected, {})


def test_a_minimal_image_serves_unless_it_lacks_a_key(shop):
    shop.legacy("SET binlog_row_image = MINIMAL")
    with following(shop) as after:
        round_ = after(
            "UPDATE share SET amount = 1; UPDATE share SET closed = 1 WHERE id = 2",
            "UPDATE account SET uid = 5 WHERE uid = 1",
        )
        assert (did(round_), resyncs(round_)) == ((1, 1, 2, 0), {})
        round_ = after("UPDATE share SET campus = 9 WHERE id = 1")
        assert did(round_) == (1, 0, 1, 0)
        assert resyncs(round_) == {"stake": "the log leaves out uid. Set binlog_row_image = FULL"}
    all_verifies(shop)


def test_a_compressed_transaction_is_not_skipped(shop):
    by_keys = is_mysql_8(shop)
    shop.legacy("ALTER TABLE account MODIFY balance double NOT NULL")  # long enough for MariaDB
    name = "binlog_transaction_compression" if by_keys else "log_bin_compress"
    with setting(shop, name, "ON"), following(shop) as after:
        shop.legacy(f"SET {name} = ON" if by_keys else "SET GLOBAL log_bin_compress_min_len = 10")
        many = ", ".join(f"({n}, 1)" for n in range(3, 3003))
        round_ = after(
            f"BEGIN; INSERT INTO account VALUES {many}; DELETE FROM line WHERE id = 1; COMMIT"
        )
        assert (did(round_), "wallet" in resyncs(round_)) == ((3000, 0, 1, 0), not by_keys)
        assert resyncs(after()) == {}
        all_events = shop.legacy(f"SHOW BINLOG EVENTS IN '{round_.position.partition(':')[0]}'")
    assert any("payload" in row[2] or "compressed" in row[2] for row in all_events)
    all_verifies(shop)


def test_an_event_that_is_not_understood_gets_a_full_resync_of_everything(shop, monkeypatch):
    if not is_mysql_8(shop):
        pytest.skip("only MySQL has this event")
    monkeypatch.setattr("fixture.binlog.connection.TRANSACTION_PAYLOAD", 255)
    monkeypatch.setattr("fixture.binlog.events._TYPES_WITHOUT_CHANGES", (34,))
    with following(shop) as after:
        round_ = after("SET binlog_transaction_compression = ON; UPDATE account SET balance = 1")
    assert did(round_) == (0, 2, 0, 0)
    assert (
        list(resyncs(round_).values())
        == ["the log has an event that is not understood: type 40"] * 4
    )


def test_an_xa_transaction_counts_when_it_commits(shop):
    def prepare(xid, balance):
        shop.legacy(
            f"XA START '{xid}'; UPDATE account SET balance = {balance}; "
            f"XA END '{xid}'; XA PREPARE '{xid}'"
        )

    with following(shop) as after:
        prepare("one", 1)
        assert did(after()) == (0, 0, 0, 0)
        round_ = after("XA COMMIT 'one'")
        assert (did(round_), resyncs(round_)) == ((0, 2, 0, 0), {})
        prepare("two", 2)
        assert did(after("XA ROLLBACK 'two'")) == (0, 0, 0, 0)
        prepare("three", 3)
        after()
    outcome = shop.run("follow", "--final", "--json")
    shop.legacy("XA COMMIT 'three'")
    assert (outcome.code, outcome.findings) == (1, [("", None, "uncommitted", 0)])
    assert all_verifies(shop)["last_round"]["updated"] == 2
    assert shop.target("SELECT cents FROM wallet") == [("300",), ("300",)]


@contextmanager
def logged_but_invisible(site, sql):
    """The log has the change, and no SELECT sees it yet."""
    writer = Database(site.legacy_server.endpoint)
    with MySQLSession("legacy", site.legacy_server.endpoint, LEGACY) as session, writer.connection:
        before, thread = end_of_log(session), threading.Thread(target=writer, args=[sql])
        with setting(site, "binlog_group_commit_sync_delay", 1_000_000):
            thread.start()
            wait_until(lambda: end_of_log(session) != before)
            time.sleep(0.1)  # the server looks at the setting only after it has written the log
        assert site.legacy.value("SELECT MAX(balance) FROM account") == "100.000"
        yield
        thread.join()


@pytest.mark.parametrize("when", ["the first resync", "a round"])
def test_a_change_that_is_logged_before_it_can_be_seen_is_not_lost(shop, when):
    if not is_mysql_8(shop):
        pytest.skip("only MySQL has this delay")
    sql = f"UPDATE {LEGACY}.account SET balance = 101 WHERE uid = 1"
    if when == "a round":
        with following(shop) as after, logged_but_invisible(shop, sql):
            assert did(after()) == (0, 1, 0, 0)
    else:
        with logged_but_invisible(shop, sql), following(shop):
            pass
    assert shop.target.value("SELECT MAX(cents) FROM wallet") == "10100"


def test_a_dump_that_ends_inside_a_transaction_is_read_again(logged, monkeypatch):
    """The rows are too wide for the socket's buffers, so the server is still sending."""
    rows = ",".join(f"({n}, 'old', REPEAT('x', 60000))" for n in range(300))
    columns, more = "id int PRIMARY KEY, payee char(3)", 'ignore = ["memo"]'
    one_table(logged, f"{columns}, memo text", columns, rows, more=more)
    dumps, collect = [], ChangeCollector.collect

    def kill_and_collect(changes, event):
        if isinstance(event, LoggedRows) and not dumps:
            asked = "SELECT id FROM information_schema.processlist WHERE command = 'Binlog Dump'"
            dumps.extend(logged.legacy(asked))
            logged.legacy(f"KILL QUERY {max(int(thread) for (thread,) in dumps)}")
        collect(changes, event)

    with following(logged) as after:
        monkeypatch.setattr(ChangeCollector, "collect", kill_and_collect)
        assert did(after("UPDATE t SET payee = 'new'")) == (0, 300, 0, 0)
    assert dumps


def test_a_large_transaction_gets_a_full_resync(shop, monkeypatch):
    monkeypatch.setattr("fixture.follow.changes.LARGE_TRANSACTION_ROWS", 3)
    with following(shop) as after:
        assert (
            resyncs(after("UPDATE account SET balance = 1", "UPDATE account SET balance = 2")) == {}
        )
        round_ = after("UPDATE line SET price = 1")
    assert (did(round_), resyncs(round_)) == (
        (0, 3, 0, 0),
        {"item": "one transaction changed a large share of its rows"},
    )


def test_a_lost_position_gets_a_full_resync_that_names_the_cause(shop):
    def reasons(*statements):
        shop.legacy("UPDATE account SET balance = balance + 1")
        for sql in statements:
            shop.legacy(sql)
        return {resync["reason"] for resync in all_verifies(shop)["last_round"]["whole_passes"]}

    assert reasons() == {"there is no stored position to resume from"}
    shop.legacy("UPDATE account SET balance = 0; FLUSH LOGS")
    purge = f"PURGE BINARY LOGS TO '{shop.legacy('SHOW BINARY LOGS')[-1][0]}'"
    wait_until(lambda: len(shop.legacy(f"{purge}; SHOW BINARY LOGS")) == 1)
    (reason,) = reasons()
    assert reason.startswith("the binary log no longer has binlog.")
    has_new_words = shop.legacy.value("SELECT VERSION()").startswith(("8.4", "9."))
    reset = "RESET BINARY LOGS AND GTIDS" if has_new_words else "RESET MASTER"
    assert len(reasons(reset)) == 1
    assert reasons("DO SLEEP(1)", reset) == {"the binary log has been reset"}


@pytest.mark.sweep
@pytest.mark.parametrize("version", ["5.7", "8.0", "8.4", "9.6", "mariadb"])
def test_any_server_can_be_followed_with_the_least_grants_and_then_replaced(
    make_site, logging, version
):
    with logging_server(version, ["--server-id=2"]) as legacy:
        site = with_shop(make_site(logging, legacy))
        site.legacy(f"""DELETE FROM mysql.user WHERE user = '';
            CREATE USER reader IDENTIFIED BY 'reader';
            GRANT SELECT ON {LEGACY}.* TO reader;
            GRANT REPLICATION SLAVE, REPLICATION CLIENT, PROCESS ON *.* TO reader;
            ALTER TABLE line ADD FOREIGN KEY (no) REFERENCES orders (no) ON DELETE CASCADE""")
        site.setenv(AC15_LEGACY_USER="reader", AC15_LEGACY_PASS="reader")
        site.passes("follow", "--final")
        site.legacy("""UPDATE share SET campus = 250; DELETE FROM orders LIMIT 1; XA START 'x';
            DELETE FROM account LIMIT 1; XA END 'x'; XA PREPARE 'x'; XA COMMIT 'x'""")
        last = all_verifies(site)["last_round"]
        assert (last["inserted"], last["pruned"], [r["table"] for r in last["whole_passes"]]) == (
            2,
            6,
            ["item"],
        )
    with logging_server(options=["--server-id=3"]) as another:
        copy = Database(another.endpoint, LEGACY)
        with copy.connection:
            copy(LEGACY_SQL)
        site.setenv(**{k.replace("_DB_", "_LEGACY_"): v for k, v in another.env().items()})
        reasons = {resync["reason"] for resync in all_verifies(site)["last_round"]["whole_passes"]}
        assert reasons == {"legacy is another server or database than before"}
