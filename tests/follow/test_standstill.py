"""The verdict is FAIL unless legacy has stopped, and the target with it."""

import threading

import pytest
from following import MAPPING, logging_server, with_shop
from sites import LEGACY, Database
from waiting import wait_until

from fixture.commands import verify

pytestmark = [pytest.mark.servers, pytest.mark.long]

FINAL = ("follow", "--final", "--json")


@pytest.fixture
def meanwhile(monkeypatch):
    """`meanwhile(function)` has it called once every row has been compared."""
    account = verify.account_for_legacy

    def arrange(function):
        monkeypatch.setattr(
            verify, "account_for_legacy", lambda *given: (function(), account(*given))[1]
        )

    return arrange


@pytest.fixture
def application(shop):
    """Another connection to legacy's server."""
    database = Database(shop.legacy_server.endpoint)
    with database.connection:
        database(f"USE {LEGACY}")
        yield database


def kinds(outcome):
    return outcome.code, [kind for _, _, kind, _ in outcome.findings]


@pytest.mark.parametrize("flags", [(), ("--switch-early",)], ids=["pause", "early"])
@pytest.mark.parametrize(
    ("sql", "table"),
    [
        ("INSERT INTO sessions VALUES (1)", "sessions"),
        ("TRUNCATE sessions", "sessions"),
        ("SET sql_log_bin = 0; UPDATE share SET campus = campus + 1", "share"),
        ("SET sql_log_bin = 0; INSERT INTO sessions VALUES (1)", "sessions"),
    ],
)
def test_a_write_to_legacy_fails_the_verdict(shop, meanwhile, sql, table, flags):
    meanwhile(lambda: shop.legacy(sql))
    outcome = shop.run(*FINAL, *flags)
    outcome.out = outcome.out.removeprefix('{"ready": true}\n')
    assert (kinds(outcome), outcome.json["stood_still"]) == ((1, ["moving"]), False)
    assert f"during this run, in {table}." in outcome.json["findings"][0]["message"]


def test_a_write_beneath_a_view_in_another_database_fails_the_verdict(logged, meanwhile):
    shop = with_shop(logged, MAPPING.replace('from = "account"', 'from = "far"'))
    shop.legacy("""DROP DATABASE IF EXISTS crm; CREATE DATABASE crm;
        CREATE TABLE crm.account SELECT * FROM account;
        CREATE VIEW far AS SELECT * FROM crm.account""")
    meanwhile(lambda: shop.legacy("UPDATE crm.account SET balance = 1"))
    assert kinds(shop.run(*FINAL)) == (1, ["moving"])


def test_a_write_to_a_table_that_may_change_passes(logged, meanwhile):
    shop = with_shop(logged, MAPPING + '[follow]\nmay_change = ["sessions"]')
    meanwhile(lambda: shop.legacy("INSERT INTO sessions VALUES (1); BEGIN; DELETE FROM sessions"))
    assert kinds(shop.run(*FINAL)) == (0, [])


@pytest.mark.parametrize(
    ("table", "problem"),
    [("share", "share may not change, as tables.stake reads it"), ("session", "'sessions'?")],
)
def test_only_a_table_that_the_mapping_does_not_read_may_change(logged, table, problem):
    shop = with_shop(logged, MAPPING + f'[follow]\nmay_change = ["{table}"]')
    for command in (["check"], ["seal"], ["follow", "--final"]):
        outcome = shop.run(*command)
        assert outcome.code == 2 and problem in outcome.out + outcome.err


@pytest.mark.parametrize("command", [FINAL, ("seal", "--json")], ids=["final", "seal"])
@pytest.mark.parametrize(
    ("sql", "end"),
    [
        ("BEGIN; UPDATE line SET price = 5 WHERE id = 1", "ROLLBACK"),
        (
            "XA START 'a'; INSERT INTO sessions VALUES (1); XA END 'a'; XA PREPARE 'a'",
            "XA ROLLBACK 'a'",
        ),
    ],
    ids=["open", "prepared"],
)
def test_a_write_that_is_not_committed_fails_the_verdict(shop, application, command, sql, end):
    shop.passes(*FINAL)
    application(sql)
    outcome = shop.run(*command)
    application(end)
    assert kinds(outcome) == (1, ["uncommitted"])


def test_an_uncommitted_write_that_begins_during_the_run_fails_the_verdict(
    shop, application, meanwhile
):
    meanwhile(lambda: application("BEGIN; DELETE FROM account"))
    assert kinds(shop.run(*FINAL)) == (1, ["uncommitted"])


def test_other_databases_may_be_busy(shop, application):
    application("""DROP DATABASE IF EXISTS crm; CREATE DATABASE crm; USE crm;
        CREATE TABLE account (n int); CREATE TABLE open (n int); SET binlog_format = STATEMENT""")
    shop.passes(*FINAL)
    stop = threading.Event()

    def write():
        while not stop.wait(0.002):
            application("INSERT INTO account VALUES (1)")

    writer = threading.Thread(target=write)
    shop.legacy("BEGIN; INSERT INTO crm.open VALUES (1)")
    writer.start()
    outcome = shop.run(*FINAL)
    stop.set()
    writer.join()
    assert (kinds(outcome), outcome.json["last_round"]["whole_passes"]) == ((0, []), [])


def test_a_write_to_the_target_fails_the_verdict(shop, meanwhile):
    meanwhile(lambda: shop.target("UPDATE item SET price = 10 - price WHERE id < 3"))
    assert kinds(shop.run(*FINAL)) == (1, ["target_moving"])


@pytest.mark.long
def test_a_replica_must_be_running_and_up_to_date(make_site, logging):
    if "MariaDB" in (primary := Database(logging.endpoint)).value("SELECT VERSION()"):
        pytest.skip("it has other words for replication")
    with logging_server(options=["--server-id=2"]) as replica, primary.connection:
        shop, source = with_shop(make_site(replica)), logging.endpoint
        primary("DROP DATABASE IF EXISTS tick")
        file, offset, *_ = primary("SHOW BINARY LOGS")[-1]
        shop.legacy(f"""CHANGE REPLICATION SOURCE TO SOURCE_HOST = '{source.host}',
            SOURCE_PORT = {source.port}, SOURCE_USER = '{source.user}',
            SOURCE_PASSWORD = '{source.password}', GET_SOURCE_PUBLIC_KEY = 1,
            SOURCE_LOG_FILE = '{file}', SOURCE_LOG_POS = {offset}""")
        assert "a replica that is stopped" in shop.run(*FINAL).json["findings"][0]["message"]
        shop.legacy("START REPLICA")
        primary("CREATE DATABASE tick")
        wait_until(lambda: shop.legacy("SHOW DATABASES LIKE 'tick'"))
        assert kinds(shop.run(*FINAL)) == (0, [])
        shop.legacy("""STOP REPLICA SQL_THREAD; CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 600;
            START REPLICA""")
        primary("DROP DATABASE tick")
        assert "changes yet to apply" in shop.run(*FINAL).json["findings"][0]["message"]
