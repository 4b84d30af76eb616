"""Ways in which the driver surprises: statements, sessions and logins."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from small_tables import cannot_run, fails, migrates, one_table, section, small_chunks

from fixture import Execution, Migration, Scope

pytestmark = pytest.mark.servers


def counter(database, name):
    return int(database("SHOW GLOBAL STATUS LIKE %s", name)[0][1])


@pytest.fixture
def small_packets(any_blank):
    """New connections to the target take statements of up to 32 KiB."""
    usual = any_blank.target.value("SELECT @@global.max_allowed_packet")
    any_blank.target("SET GLOBAL max_allowed_packet = 32768")
    yield any_blank
    any_blank.target(f"SET GLOBAL max_allowed_packet = {usual}")


def test_a_thousand_rows_travel_in_a_few_statements_also_with_constants(blank):
    text = section(
        blank,
        "id INT PRIMARY KEY, note TEXT",
        "id INT PRIMARY KEY, note TEXT, origin TEXT, unused INT",
        ", ".join(f"({n}, '%s')" for n in range(1000)),
        origin=None,
        unused=None,
    )
    blank.use_mapping(
        text + 'origin = { rule = "constant", value = "old" }\nunused = { rule = "null" }'
    )
    for command in ("map", "map", "clean"):
        before = counter(blank.target, "Questions")
        blank.passes(command, "--all")
        assert counter(blank.target, "Questions") - before < 200
        blank.legacy("UPDATE t SET note = 'changed'")


def test_statements_are_sized_as_they_are_encoded(small_packets):
    site = small_packets
    one_table(site, "id VARCHAR(200) PRIMARY KEY, raw BLOB, note TEXT")
    for n in range(80):
        key = "😀" * 150 + str(n)
        site.legacy("INSERT INTO t VALUES (%s, %s, %s)", key, b"\xff" * 900, "'\\😀" * 100)
    site.legacy("INSERT INTO t VALUES ('near the limit', REPEAT(0xff, 15000), '')")
    assert migrates(site, "--all")["tables"][0]["rows"] == 81
    site.passes("idem", "--all")
    site.passes("clean", "--all")
    assert site.target.contents() == {}

    site.legacy("INSERT INTO t VALUES ('twice as long in hex', REPEAT(0xff, 17000), '')")
    outcome = site.run("map")
    assert outcome.code != 0
    assert "max_allowed_packet" in outcome.out + outcome.err
    assert site.target.contents() == {}


def test_a_note_in_the_first_of_several_statements_is_not_lost(small_packets):
    columns = "id INT PRIMARY KEY, amount INT, note TEXT"
    rows = ", ".join(f"({n}, {3 if n else 1}, REPEAT('x', 1000))" for n in range(100))
    target = f"{columns}, n INT DEFAULT (0 + 1), third DECIMAL(6,2) AS (n * amount / 3) STORED"
    one_table(small_packets, columns, target, rows, more='generated = "n"', third=None, n=None)
    assert fails(small_packets, "map") == [(None, "rejected", 0)]
    assert small_packets.target.contents() == {}


def test_a_value_longer_than_the_packet_limit_never_verifies_as_null(small_packets):
    site = small_packets
    one_table(site, "id INT PRIMARY KEY, raw LONGBLOB, note LONGTEXT")
    site.legacy("INSERT INTO t VALUES (1, REPEAT('x', 40000), REPEAT('x', 40000))")
    site.target("INSERT INTO t VALUES (1, NULL, NULL)")
    assert site.run("verify").code != 0
    site.target("UPDATE t SET raw = REPEAT('y', 40000), note = REPEAT('y', 40000)")
    assert site.run("verify").code != 0


def test_the_connections_of_workers_are_set_up_like_the_first(any_blank, monkeypatch):
    small_chunks(monkeypatch)
    pinned = (
        "@@time_zone = '+00:00' AND @@sql_mode LIKE '%NO_AUTO_VALUE_ON_ZERO%' "
        "AND @@character_set_results = 'utf8mb4' AND @@net_write_timeout > 3600"
    )
    rows = ", ".join(f"({n})" for n in range(9))
    more = f'where = "{pinned}"\ntarget_where = "{pinned}"'
    one_table(any_blank, "id INT AUTO_INCREMENT PRIMARY KEY", rows=rows, more=more)
    with ThreadPoolExecutor(2) as executor:
        migration = Migration(any_blank.folder / "mapping.toml", execution=Execution(2, executor))
        assert migration.map(Scope(all=True)).rows_written == 9
        report = migration.verify(Scope(all=True))
    assert (report.passed, report.tables[0].target_rows) == (True, 9)


def test_users_sql_cannot_write_through_a_stored_function(any_blank):
    columns = "id INT PRIMARY KEY"
    for side, key in ((any_blank.legacy, "where"), (any_blank.target, "target_where")):
        side("CREATE TABLE written (id INT)")
        side(
            "CREATE FUNCTION writes() RETURNS INT "
            "BEGIN INSERT INTO written VALUES (1); RETURN 1; END"
        )
        one_table(any_blank, columns, rows="(1)", more=f'{key} = "{side.name}.writes()"')
        any_blank.target("INSERT INTO t VALUES (1)")
        assert "READ ONLY" in cannot_run(any_blank, "verify")
        assert side("SELECT * FROM written") == []


@pytest.fixture
def account(blank):
    """`account(password)` is used by the commands from then on. Its password is not yet cached."""

    def create(password):
        blank.target("DROP USER IF EXISTS '用户'@'localhost'")
        blank.target("CREATE USER '用户'@'localhost' IDENTIFIED BY %s", password)
        blank.target("GRANT ALL ON *.* TO '用户'@'localhost'; FLUSH PRIVILEGES")
        blank.setenv(AC15_DB_USER="用户", AC15_DB_PASS=password)

    yield create
    blank.target("DROP USER IF EXISTS '用户'@'localhost'")


def test_a_cold_login_works_with_any_password_and_a_wrong_one_is_not_shown(blank, account):
    one_table(blank, "id INT PRIMARY KEY", rows="(1)")
    for password in ("密码пароль😀", "é", "p@ss:/%s '\"\\"):
        account(password)
        blank.passes("map")
    blank.setenv(AC15_DB_PASS="错误的密码")
    message = cannot_run(blank, "map")
    assert "Access denied" in message
    assert "错误" not in message
